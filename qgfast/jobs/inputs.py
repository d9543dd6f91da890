"""The files that a job reads: their columns, their fingerprint, and their rows as items."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import xxhash

from qgfast.errors import InputError
from qgfast.jobs.batches import Item, Piece
from qgfast.storage import StrPath
from qgfast.tables.columns import find_column
from qgfast.tables.jsonl import survey
from qgfast.tables.reading import describe, open_table
from qgfast.tables.streams import is_stream
from qgfast.tables.table import ReadOptions, Report, Table, row_size

_TABLE_SUFFIXES = {".tsv", ".csv", ".txt", ".jsonl", ".ndjson", ".json", ".parquet", ".pq"}


class Inputs:
    """One file or stream, or the files of a folder in the order of their paths.

    `columns` and `types` cover all the files. With `exact`, files whose rows may differ in their
    keys are read through once to make sure of that.
    """

    def __init__(
        self,
        path: StrPath,
        options: ReadOptions,
        extra: Sequence[str],
        stack: ExitStack,
        report: Report,
        *,
        exact: bool,
    ) -> None:
        self._options, self._extra, self._report = options, extra, report
        self._paths = _list_folder(path, options, report) if os.path.isdir(path) else [path]
        self.files = [*self._paths, *filter(None, [options.source])]
        self.rereadable = not any(map(is_stream, self.files))
        if len(self._paths) > 1 and not self.rereadable:
            raise InputError("with a folder, --source must be a file rather than a pipe")
        self._first = stack.enter_context(open_table(self._paths[0], options, report))
        self.name = self._first.name
        self.columns: list[str] = []
        self.types: dict[str, Any] = {}
        self.open_ended = False
        self._add(self._paths[0], self._first, exact)
        report(describe(self._first))
        for other in self._paths[1:]:
            with open_table(other, options) as table:
                self._add(other, table, exact)
                if (table.description, table.roles) != (self._first.description, self._first.roles):
                    report(describe(table))

    def _add(self, path: StrPath, table: Table, exact: bool) -> None:
        for name in self._extra:
            find_column(table.columns, name, table.name)
        columns, types = table.columns, table.types
        if table.open_ended and exact and self.rereadable:
            with open_table(path, self._options) as again:
                columns, types = survey(again.rows)
            # Arrow's own types are exact; the named ones were guessed from the sample.
            types |= {n: kind for n, kind in table.types.items() if not isinstance(kind, str)}
        self.open_ended |= table.open_ended and exact and not self.rereadable
        for name in columns:
            if name not in self.columns:
                self.columns.append(name)
                self.types[name] = types.get(name, "string")
            elif self.types[name] != types.get(name, "string"):
                self.types[name] = "string"

    def pieces(self, *, portable: bool) -> list[Piece]:
        """Return a piece for each file. Portable ones can be read by another process."""
        if not portable:
            rest = [
                partial(_read, p, self._options, self._extra, self._report) for p in self._paths[1:]
            ]
            return [partial(_items, self._first, self._extra), *rest]
        source = self._options.source
        options = replace(self._options, source=source and os.path.abspath(source))
        return [
            partial(_read, os.path.abspath(p), options, self._extra, _ignore) for p in self._paths
        ]

    def digest(self) -> str:
        """Hash the content of every file."""
        state = xxhash.xxh3_128()
        for path in self.files:
            with open(path, "rb") as file:
                state.update(b"%d:" % os.fstat(file.fileno()).st_size)
                while chunk := file.read(1 << 20):
                    state.update(chunk)
        return state.hexdigest()


def _ignore(note: str) -> None:
    """Pass over a note that only a remote worker would see."""


def _list_folder(folder: StrPath, options: ReadOptions, report: Report) -> list[StrPath]:
    """List the tables under a folder, but not hidden files or markers such as `_SUCCESS`."""
    tables: list[StrPath] = []
    others: list[StrPath] = []
    for path in sorted(Path(folder).rglob("*")):
        hidden = any(part.startswith((".", "_")) for part in path.relative_to(folder).parts)
        if hidden or not path.is_file() or path.stat().st_size == 0:
            continue
        if options.source and os.path.isfile(options.source) and path.samefile(options.source):
            continue
        name = path.name.lower().removesuffix(".gz")
        is_table = Path(name).suffix in _TABLE_SUFFIXES or name.startswith("part-")
        (tables if is_table or options.format else others).append(path)
    if not tables:
        raise InputError(
            f"the folder {folder} has no file ending in {', '.join(sorted(_TABLE_SUFFIXES))}; "
            "pass --input-format to read all its files"
        )
    report(f"{folder}: reading {len(tables):,} files")
    if others:
        report(f"{folder}: passing over {len(others):,} with other endings, such as {others[0]}")
    return tables


def _read(
    path: StrPath, options: ReadOptions, extra: Sequence[str], report: Report
) -> Iterator[Item]:
    with open_table(path, options, report) as table:
        yield from _items(table, extra)


def _items(table: Table, extra: Sequence[str]) -> Iterator[Item]:
    origin = f"{table.name}, {table.unit}"
    left, right = table.roles["left"], table.roles["right"]
    group = table.roles.get("group")
    extra = [find_column(table.columns, name, table.name) for name in extra]
    only_text = not (table.types or table.open_ended)
    for row in table.rows:
        line, cells, error = row
        size = sum(map(len, cells.values())) if only_text else row_size(row)
        get = cells.get
        numbers = [get(name) for name in extra] if extra else ()
        key = None if group is None else [get(group)]
        yield Item(origin, line, size, get(left), get(right), numbers, key, cells, error)
