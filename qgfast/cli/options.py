"""Options that several commands share."""

from argparse import ArgumentParser, Namespace
from typing import Any

import qgfast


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
