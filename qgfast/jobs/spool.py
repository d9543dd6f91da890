"""Bring each source's rows together on disk."""

import pickle
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

import xxhash

from qgfast.jobs.batches import Item, Piece
from qgfast.tables.values import cell_text
from qgfast.trees.text import normalise_spacing

_PIECE_ROWS = 50_000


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
        yield key, pickle.dumps(item[:-1])


def item_of(stored: bytes, first: int, number: int) -> Item:
    return Item._make((*pickle.loads(stored), (first, number)))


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
    query = (
        "SELECT item, first, number FROM grouped CROSS JOIN items USING (number) "
        "WHERE grouped.rowid > ? ORDER BY grouped.rowid LIMIT ?"
    )
    with closing(_open(path)) as spool:
        for row in spool.execute(query, [start, _PIECE_ROWS]):
            yield item_of(*row)
