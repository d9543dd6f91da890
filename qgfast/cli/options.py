"""Options that several commands share."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

import qgfast
from qgfast.errors import InputError


def add_model(parser: ArgumentParser) -> None:
    parser.add_argument("--model", metavar="PATH", help="a saved model (default: the shipped one)")
    parser.add_argument(
        "--annotator", help="replace the model's annotator: builtin, spacy:NAME, or a saved one"
    )


def add_jobs(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-j", "--jobs", type=int, default=-1, metavar="N", help="cores to use (default: all)"
    )


def load_model(args: Namespace) -> Any:
    return qgfast.load(args.model, annotator=args.annotator)


def add_output(parser: ArgumentParser) -> None:
    parser.add_argument("-o", "--output", required=True, metavar="OUT", help="the file to write")


def check_output(output: str, *inputs: str | None) -> None:
    """Refuse, before any long work, a path that cannot be written or that is an input."""
    path = Path(output)
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"cannot write {output}; name a file in a folder that exists")
    if path.exists() and any(
        name and Path(name).exists() and path.samefile(name) for name in inputs
    ):
        raise InputError(f"{output} is also an input; write the result to another file")
