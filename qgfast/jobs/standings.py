"""Order each group's scored rows, however many batches the group spans."""

import math
import pickle
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

from qgfast.jobs.batches import Item
from qgfast.jobs.journal import Journal, Progress
from qgfast.jobs.spool import item_of

# The group's first row, the negated score, the row's number, its item and its new cells.
# These sort best first within a group, with ties in input order and unscored rows last.
Scored = tuple[int, float, int, Item, dict[str, Any]]


class Placed(NamedTuple):
    """An item with its new cells. Groups, ranks and input rows are numbered from 1."""

    group: int
    rank: int
    number: int
    item: Item
    added: dict[str, Any]


def pack_results(items: list[Item], added: list[dict[str, Any]]) -> list[Scored]:
    costs = (math.inf if cells["error"] else -cells["score"] for cells in added)
    return sorted(
        (item.numbers[0], cost, item.numbers[1], item, cells)
        for item, cost, cells in zip(items, costs, added, strict=True)
    )


class Standings:
    """A batch's first and last groups may reach into other batches, so they go by the journal."""

    def __init__(self, journal: Journal, progress: Progress, top_k: int | None) -> None:
        self._database, self._progress, self._top_k = journal.database, progress, top_k
        self._database.execute("ATTACH ? AS spool", [str(journal.spool)])
        self._database.execute(
            "CREATE TABLE IF NOT EXISTS results (first INTEGER, cost REAL, number INTEGER, "
            "added BLOB, PRIMARY KEY (first, cost, number)) WITHOUT ROWID"
        )

    def add(self, results: list[Scored]) -> Iterator[Placed]:
        """Take the next batch, and give up the groups that it closes."""
        ends = results[0][0], results[-1][0]
        self._database.executemany(
            "INSERT INTO results VALUES (?, ?, ?, ?)",
            [(*row[:3], pickle.dumps(row[4])) for row in results if row[0] in ends],
        )
        whole = (row for row in results if row[0] not in ends)
        return self._place(chain(self._take(before=ends[1]), whole))

    def finish(self) -> Iterator[Placed]:
        return self._place(self._take(before=math.inf))

    def _take(self, before: float) -> Iterator[Scored]:
        query = (
            "SELECT first, cost, number, item, added FROM results CROSS JOIN spool.items "
            "USING (number) WHERE first < ? ORDER BY first, cost, number"
        )
        for first, cost, number, item, added in self._database.execute(query, [before]):
            yield first, cost, number, item_of(item, first, number), pickle.loads(added)
        self._database.execute("DELETE FROM results WHERE first < ?", [before])

    def _place(self, rows: Iterable[Scored]) -> Iterator[Placed]:
        """Yield each group's best rows, and all that could not be scored."""
        current, rank = None, 0
        for first, cost, number, item, added in rows:
            if first != current:
                current, rank = first, 0
                self._progress.groups += 1
            rank += 1
            if self._top_k is None or rank <= self._top_k or cost == math.inf:
                yield Placed(self._progress.groups, rank, number, item, added)
