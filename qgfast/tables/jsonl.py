"""Read JSON Lines."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from qgfast.errors import InputError
from qgfast.tables.streams import cause_of
from qgfast.tables.table import Row, Table, peek, row_size

_TYPE_NAMES = {bool: "bool", int: "int64", float: "float64"}


def read_jsonl(lines: Iterator[str], name: str, first_line: int) -> Table:
    head, rows = peek(_rows(lines, first_line), row_size)
    if not head:
        raise InputError(f"{name} is empty")
    if all(row.error for row in head):
        raise InputError(
            f"{name}, line {head[0].line}: {head[0].error}; JSON Lines has one whole object on "
            "each line, which `jq -c '.[]'` makes from an array"
        )
    columns, types = survey(head)
    return Table(name, "JSON Lines", columns, rows, types, open_ended=True)


def survey(rows: Iterable[Row]) -> tuple[list[str], dict[str, Any]]:
    """List every key, and the type of those that hold only numbers or only booleans."""
    seen: dict[str, set[type]] = {}
    for row in rows:
        for key, value in row.cells.items():
            kind = type(value)
            seen.setdefault(key, set()).add(str if kind is int and abs(value) >= 2**63 else kind)
    types = {}
    for key, kinds in seen.items():
        kinds = {float} if (kinds := kinds - {type(None)}) == {int, float} else kinds
        if len(kinds) == 1 and (kind := kinds.pop()) in _TYPE_NAMES:
            types[key] = _TYPE_NAMES[kind]
    return list(seen), types


def _rows(lines: Iterator[str], first_line: int) -> Iterator[Row]:
    decode = json.JSONDecoder(strict=False).decode
    for number, line in enumerate(lines, first_line):
        error = cause_of(line)
        if not line.strip():
            if error:
                yield Row(number, {}, error)
            continue
        try:
            cells = decode(line)
        except (ValueError, RecursionError) as problem:
            cells = {}
            error = f"the line is not valid JSON ({getattr(problem, 'msg', problem)}): {line[:60]}"
        if not isinstance(cells, dict):
            cells, error = {}, f"the line is not a JSON object: {line[:60]}"
        yield Row(number, cells, error)
