"""The `qgfast` command."""

import os
import sys
from argparse import ArgumentParser
from collections.abc import Sequence

import qgfast
from qgfast.cli import build, diff, models, reproduce, scoring, texts

USER_ERROR, INTERRUPTED, CLOSED_PIPE = 2, 130, 141


def main(arguments: Sequence[str] | None = None) -> int:
    parser = ArgumentParser(prog="qgfast", description=qgfast.__doc__)
    parser.add_argument("--version", action="version", version=f"qgfast {qgfast.__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (scoring, texts, diff, models, build, reproduce):
        module.register(commands)
    args = parser.parse_args(arguments)
    try:
        status = args.run(args)
        sys.stdout.flush()
    except BrokenPipeError:
        # Python flushes standard output once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return CLOSED_PIPE
    except (qgfast.Error, OSError) as error:
        print(f"qgfast: {error}", file=sys.stderr)
        return USER_ERROR
    except KeyboardInterrupt:
        print("qgfast: interrupted", file=sys.stderr)
        return INTERRUPTED
    return int(status or 0)
