"""Messages on standard error."""

import sys

from qgfast.explanations.terminal import printable
from qgfast.tables.table import Doubt


def say(note: str) -> None:
    """Print a note, which may quote a file, so that no terminal obeys any of it."""
    print("warning: " * isinstance(note, Doubt) + printable(note), file=sys.stderr)
