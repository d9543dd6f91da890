"""Cut rows into batches at points that depend on the input alone, and score one batch."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

from qgfast.jobs.scorer import Scorer

BATCH_ROWS = 1000
_MOST_ROWS = 4 * BATCH_ROWS
BATCH_CHARACTERS = 2_000_000


class Item(NamedTuple):
    """A row on its way through a job. `origin` and `line` together name its place.

    `group` is None, or holds the cell of the group column as its first element. In ranking,
    `numbers` holds the input numbers of its group's first row and of itself.
    """

    origin: str
    line: int
    size: int
    left: Any
    right: Any
    extra: Sequence[Any]
    group: Any
    cells: dict[str, Any]
    error: str | None
    numbers: tuple[int, int] = (0, 0)


# A part of the input that can be read on its own, such as one file.
Piece = Callable[[], Iterator[Item]]


class Position(NamedTuple):
    piece: int = 0
    row: int = 0


class Batch(NamedTuple):
    start: Position
    items: list[Item]


class Result(NamedTuple):
    """`first_error` gives the place and cause of the first of the `failed` rows."""

    start: Position
    rows: int
    failed: int
    first_error: str | None
    payload: Any


def cut(piece: Piece, start: Position) -> Iterator[Batch]:
    """Batch a piece from `start` on. A source's run of rows stays whole, to be parsed once."""
    items: list[Item] = []
    size = 0
    for item in islice(piece(), start.row, None):
        full = len(items) >= BATCH_ROWS and (
            item.left != items[-1].left or len(items) == _MOST_ROWS
        )
        if full or size > BATCH_CHARACTERS:
            yield Batch(start, items)
            start, items, size = Position(start.piece, start.row + len(items)), [], 0
        items.append(item)
        size += item.size
    if items:
        yield Batch(start, items)


def remaining(pieces: Sequence[Piece], start: Position) -> list[tuple[Piece, Position]]:
    """Pair each unfinished piece with the position from which to read it."""
    return [(pieces[i], max(start, Position(i))) for i in range(start.piece, len(pieces))]


@dataclass(frozen=True)
class Work:
    """Scores a batch, then lets `pack` turn the items and their new cells into a payload."""

    scorer: Scorer
    pack: Callable[[list[Item], list[dict[str, Any]]], Any]

    def __call__(self, batch: Batch) -> Result:
        items = batch.items
        good = [item for item in items if not item.error]
        columns = (
            self.scorer.score_columns(
                [item.left for item in good],
                [item.right for item in good],
                list(zip(*(item.extra for item in good), strict=True)),
            )
            if good
            else {}
        )
        rows = zip(*(column.tolist() for column in columns.values()), strict=True)
        blank = dict.fromkeys(self.scorer.columns)
        added, errors = [], []
        for item in items:
            cells = blank | {"error": item.error} if item.error else dict(zip(blank, next(rows)))  # noqa: B905
            if cells["error"]:
                cells["score"] = None
                errors.append(f"{item.origin} {item.line}: {cells['error']}")
            added.append(cells)
        first = errors[0] if errors else None
        return Result(batch.start, len(items), len(errors), first, self.pack(items, added))
