"""What every reader produces, and the options that steer the readers."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, NamedTuple, TypeVar

from qgfast.errors import InputError
from qgfast.storage import StrPath

INPUT_FORMATS = ("tsv", "csv", "jsonl", "parquet", "lines", "nbest", "blocks")
QUOTINGS = ("csv", "none")
SAMPLE_ROWS = 1000
SAMPLE_CHARACTERS = 2_000_000

T = TypeVar("T")
Report = Callable[[str], None]


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """How to read a file. Whatever is None is worked out from the content."""

    left: str | int | None = None
    right: str | int | None = None
    label: str | int | bool | None = None
    group: str | int | None = None
    source: StrPath | None = None
    key: str | None = None
    format: str | None = None
    delimiter: str | None = None
    quoting: str | None = None
    encoding: str | None = None
    header: bool | None = None
    skip: int = 0

    def __post_init__(self) -> None:
        for name, choices in (("format", INPUT_FORMATS), ("quoting", QUOTINGS)):
            if (value := getattr(self, name)) not in (None, *choices):
                raise InputError(f"{name} is {value!r}; give one of {', '.join(choices)}")
        if self.delimiter is not None and (len(self.delimiter) != 1 or self.delimiter in '"\r\n'):
            raise InputError(f"the delimiter is {self.delimiter!r}; give one character, such as ;")
        if self.skip < 0:
            raise InputError(f"skip is {self.skip}; give a number of lines from 0 up")
        if self.key is not None and self.source is None:
            raise InputError("--key joins two tables; name the table of sources with --source")


class Row(NamedTuple):
    """One record. `line` counts from 1, and `error` says why the record cannot be used."""

    line: int
    cells: dict[str, Any]
    error: str | None = None


@dataclass
class Table:
    """A file being read. `rows` can be consumed once, and starts with the rows of `sample`.

    `types` holds the Arrow type, or its name, of each column that is not plain text. `roles` maps
    "left", "right", "label" and "group" to columns. `open_ended` says that rows after the sample
    may have further columns.
    """

    name: str
    description: str
    columns: list[str]
    rows: Iterator[Row]
    types: dict[str, Any] = field(default_factory=dict)
    roles: dict[str, str] = field(default_factory=dict)
    named: bool = True
    unit: str = "line"
    open_ended: bool = False
    sample: list[Row] = field(init=False)

    def __post_init__(self) -> None:
        self.sample, self.rows = peek(self.rows, row_size)

    def place(self, line: int) -> str:
        return f"{self.name}, {self.unit} {line}"

    def values(self, column: str) -> list[Any]:
        """Return a column's values in the sample, without the empty ones."""
        cells = (row.cells.get(column) for row in self.sample if not row.error)
        return [cell for cell in cells if not is_empty(cell)]


def peek(items: Iterator[T], size: Callable[[T], int]) -> tuple[list[T], Iterator[T]]:
    """Return the first items, and an iterator that still yields all of them."""
    head: list[T] = []
    room = SAMPLE_CHARACTERS
    for item in items:
        head.append(item)
        room -= size(item)
        if room < 0 or len(head) == SAMPLE_ROWS:
            break
    return head, chain(head, items)


def row_size(row: Row) -> int:
    """Estimate the memory that a row takes, in characters."""
    return sum([len(cell) if type(cell) is str else _size(cell) for cell in row.cells.values()])


def _size(value: Any) -> int:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return sum(map(_size, value)) + 32
    return len(value) + 32 if isinstance(value, str | bytes) else 32


def is_empty(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def unused_name(name: str, taken: Any) -> str:
    """Return `name`, numbered if it is among `taken`."""
    number, result = 1, name
    while result in taken:
        number += 1
        result = f"{name}_{number}"
    return result
