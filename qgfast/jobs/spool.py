"""Bring each source's rows together on disk, and later order them by score."""

import math
import pickle
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import xxhash

from qgfast.jobs.batches import Item, Piece
from qgfast.jobs.journal import Journal, Progress
from qgfast.tables.values import cell_text
from qgfast.trees.text import normalise_spacing

_PIECE_ROWS = 50_000


class Placed(NamedTuple):
    """An item with its new cells. Groups, ranks and input rows are numbered from 1."""

    group: int
    rank: int
    number: int
    item: Item
    added: dict[str, Any]


def fill(path: Path, items: Iterable[Item]) -> None:
    """Store items by input number, and list those numbers with each group's rows together.

    A group is known by the number of its first row.
    """
    path.unlink(missing_ok=True)
    with closing(sqlite3.connect(path)) as spool:
        spool.executescript(
            "PRAGMA journal_mode = OFF;"
            "CREATE TABLE items (number INTEGER PRIMARY KEY, key BLOB, item BLOB);"
        )
        spool.executemany("INSERT INTO items VALUES (NULL, ?, ?)", _entries(items))
        spool.executescript(
            "CREATE TABLE grouped AS SELECT min(number) OVER (PARTITION BY key) AS first, number "
            "FROM items ORDER BY first, number;"
        )


def _entries(items: Iterable[Item]) -> Iterator[tuple[bytes, bytes]]:
    previous, key = None, b""
    for item in items:
        value = cell_text(item.group[0] if item.group else item.left)
        if value != previous:
            # Spellings that score alike are one source.
            plain = " ".join(value.split()) if value.isascii() else normalise_spacing(value).text
            previous, key = value, xxhash.xxh3_128_digest(plain.encode(errors="surrogatepass"))
        yield key, pickle.dumps(tuple(item))


def pieces(path: Path) -> list[Piece]:
    with closing(_open(path)) as spool:
        (count,) = spool.execute("SELECT coalesce(max(rowid), 0) FROM grouped").fetchone()
    return [partial(_read, path, start) for start in range(0, count, _PIECE_ROWS)]


def _open(path: Path) -> sqlite3.Connection:
    # Without locks, which shared file systems handle badly.
    return sqlite3.connect(
        f"{path.absolute().as_uri()}?immutable=1", uri=True, check_same_thread=False
    )


def _read(path: Path, start: int) -> Iterator[Item]:
    """Yield items without their cells, and with their group and input numbers as `group`."""
    query = (
        "SELECT first, number, item FROM grouped CROSS JOIN items USING (number) "
        "WHERE grouped.rowid > ? ORDER BY grouped.rowid LIMIT ?"
    )
    with closing(_open(path)) as spool:
        for first, number, blob in spool.execute(query, [start, _PIECE_ROWS]):
            origin, line, size, left, right, extra, _, _, error = pickle.loads(blob)
            yield Item(origin, line, size, left, right, extra, (first, number), {}, error)


def pack_results(items: list[Item], added: list[dict[str, Any]]) -> list[tuple[Any, ...]]:
    """Key each result so that a group sorts best first, ties in input order, unscored last."""
    return [
        (
            item.group[0],
            math.inf if cells["error"] else -cells["score"],
            item.group[1],
            pickle.dumps(cells),
        )
        for item, cells in zip(items, added, strict=True)
    ]


class Standings:
    """Holds results in the journal until their group is complete, however large it is."""

    def __init__(self, journal: Journal, progress: Progress, top_k: int | None) -> None:
        self._database, self._progress, self._top_k = journal.database, progress, top_k
        self._database.execute("ATTACH ? AS spool", [str(journal.spool)])
        self._database.execute(
            "CREATE TABLE IF NOT EXISTS results (first INTEGER, cost REAL, number INTEGER, "
            "added BLOB, PRIMARY KEY (first, cost, number)) WITHOUT ROWID"
        )

    def add(self, results: list[tuple[Any, ...]]) -> Iterator[Placed]:
        """Take the next results, and give up the groups that they close."""
        self._database.executemany("INSERT INTO results VALUES (?, ?, ?, ?)", results)
        return self.take(before=results[-1][0])

    def take(self, before: float = math.inf) -> Iterator[Placed]:
        """Yield each group's best rows, and all that could not be scored, then forget them."""
        query = (
            "SELECT first, cost, number, item, added FROM results CROSS JOIN spool.items "
            "USING (number) WHERE first < ? ORDER BY first, cost, number"
        )
        current, rank = None, 0
        for first, cost, number, item, added in self._database.execute(query, [before]):
            if first != current:
                current, rank = first, 0
                self._progress.groups += 1
            rank += 1
            if self._top_k is None or rank <= self._top_k or cost == math.inf:
                stored = Item._make(pickle.loads(item))
                yield Placed(self._progress.groups, rank, number, stored, pickle.loads(added))
        self._database.execute("DELETE FROM results WHERE first < ?", [before])
