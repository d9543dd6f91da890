"""Open any supported file as a table of pairs."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any

from qgfast.errors import InputError
from qgfast.storage import StrPath
from qgfast.tables import aligned
from qgfast.tables.columns import choose_texts, find_column, plain_name
from qgfast.tables.delimited import read_delimited
from qgfast.tables.jsonl import read_jsonl
from qgfast.tables.lists import holds_lists, unfold
from qgfast.tables.parquet import read_parquet
from qgfast.tables.streams import decode, display_name, is_stream, read_chunks, split_lines
from qgfast.tables.table import ReadOptions, Report, Table, peek


@contextmanager
def open_table(
    path: StrPath, options: ReadOptions, report: Report = lambda note: None
) -> Iterator[Table]:
    """Open a file, or standard input for "-", and choose its text columns."""
    if path == "-" and options.source == "-":
        raise InputError("only one of the two inputs can be standard input")
    with ExitStack() as stack:
        file = _File(path, options, report, stack)
        table = file.table() if options.source is None else _with_sources(file, stack)
        if options.source is None or not table.roles.keys() >= {"left", "right"}:
            table.roles["left"], table.roles["right"] = choose_texts(table, options)
        if holds_lists(table, table.roles["right"]):
            table = unfold(table)
        if options.group is not None:
            table.roles["group"] = find_column(table.columns, options.group, table.name)
        elif queries := [name for name in table.columns if plain_name(name) in ("qid", "queryid")]:
            table.roles.setdefault("group", queries[0])
        yield table


def describe(table: Table) -> str:
    """Say how a file was read, so that a wrong guess is seen."""
    roles = ", ".join(f"{role} = {column!r}" for role, column in table.roles.items())
    return f"{table.name} ({table.description}): {roles}"


class _File:
    """An open file whose format is known, and whose first lines can be tried as a table."""

    def __init__(self, path: StrPath, options: ReadOptions, report: Report, stack: ExitStack):
        self.name, self.options, self.report = display_name(path), options, report
        start, chunks = read_chunks(path, stack)
        self.head: list[str] = []
        self.lines: Iterator[str] = iter(())
        self.format = options.format or ("parquet" if start.startswith(b"PAR1") else None)
        if self.format != "parquet":
            lines = split_lines(decode(chunks, self.name, options.encoding, report))
            self.head, self.lines = peek(islice(lines, options.skip, None), len)
            self.format = self.format or _text_format(self.head, Path(path).suffixes, options)
            return
        self._bytes: Any = stack.enter_context(
            tempfile.TemporaryFile() if is_stream(path) else open(path, "rb")  # noqa: SIM115
        )
        if is_stream(path) or self._bytes.read(4) != start[:4]:  # Parquet is read from its end
            self._bytes = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            self._bytes.writelines(chunks)

    def table(self, *, trial: bool = False) -> Table:
        """Read the file as a table. A trial reads only its first lines, and uses none up."""
        lines = iter(self.head) if trial else self.lines
        first_line = self.options.skip + 1
        if self.format == "parquet":
            return read_parquet(self._bytes, self.name)
        if self.format == "jsonl":
            return read_jsonl(lines, self.name, first_line)
        if self.format == "blocks":
            return aligned.read_blocks(lines, self.name, first_line)
        if self.format in ("lines", "nbest"):
            kind = "an n-best list" if self.format == "nbest" else "one text a line"
            raise InputError(f"{self.name} is {kind}; name its file of source texts with --source")
        return read_delimited(lines, self.name, self.options)


def _text_format(head: list[str], suffixes: list[str], options: ReadOptions) -> str | None:
    """Recognise a format by its content. None stands for delimited text."""
    if options.delimiter is not None:
        return None
    lines = [line for line in map(str.strip, head) if line]
    objects = sum(line[0] == "{" and line[1:].lstrip().startswith('"') for line in lines)
    named_json = {".json", ".jsonl", ".ndjson"} & {suffix.lower() for suffix in suffixes}
    document = bool(lines) and (lines[0] in ("[", "{") or lines[0].startswith('[{"'))
    if objects > len(lines) / 2 or document or (named_json and objects):
        return "jsonl"
    if aligned.is_nbest(head):
        return "nbest"
    return "blocks" if aligned.is_blocks(head) else None


def _with_sources(file: _File, stack: ExitStack) -> Table:
    """Combine a file with its sources: by n-best id, by a shared column, or line by line."""
    options = file.options
    assert options.source is not None
    own = ReadOptions(encoding=options.encoding, left=options.left or options.key)
    sources = _File(options.source, own, file.report, stack)
    first_line = options.skip + 1
    if file.format == "nbest":
        return aligned.read_nbest(file.lines, file.name, sources.lines, first_line, stack)
    if options.key or (file.format != "lines" and _are_tables(file, sources)):
        return aligned.join_sources(file.table(), sources.table(), options, stack)
    return aligned.read_aligned(file.lines, file.name, sources.lines, sources.name, first_line)


def _are_tables(file: _File, sources: _File) -> bool:
    with suppress(InputError):  # lines of prose make no table
        if aligned.shared_columns(file.table(trial=True), sources.table(trial=True)):
            return True
    tabular = file.format in ("jsonl", "parquet", "tsv", "csv") or (
        sum("\t" in line for line in file.head) > 0.9 * len(file.head)
    )
    if tabular or sources.format in ("jsonl", "parquet"):
        raise InputError(
            f"{file.name} and {sources.name} have no column in common to be joined on; give both "
            "a header with the key, or pass --input-format lines to pair them line by line"
        )
    return False
