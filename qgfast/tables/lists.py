"""Unfold a list of candidates in each row into one row for each candidate."""

from collections.abc import Iterator
from typing import Any

from qgfast.errors import InputError
from qgfast.tables.columns import candidates, listed, plain_name
from qgfast.tables.jsonl import survey
from qgfast.tables.table import Row, Table, unused_name

# Lists under these names have one item for each candidate. Other lists are passed on whole.
_PARALLEL = {"label", "labels", "score", "scores"}


def holds_lists(table: Table, column: str) -> bool:
    values = table.values(column)
    return sum(isinstance(value, list) for value in values) > len(values) / 2


def unfold(table: Table) -> Table:
    """Replace the right-hand column, of strings or of objects with a text, by `candidate`."""
    column = table.roles["right"]
    parallel = [n for n in table.columns if plain_name(n) in _PARALLEL and holds_lists(table, n)]
    outer = [name for name in table.columns if name != column]
    text = unused_name("candidate", outer)
    items = [item for cell in table.values(column) if isinstance(cell, list) for item in cell]
    keys = list(dict.fromkeys(key for item in items if isinstance(item, dict) for key in item))
    inner = {key: f"candidate_{key}" if key in outer else key for key in keys}
    if keys:
        found = candidates(keys) or [key for key in keys if key in ("text", "sentence")] or keys
        if len(found) > 1:
            raise InputError(
                f"{table.name}: the objects in {column!r} have the keys {listed(keys)}; "
                "call the one with the candidate 'text'"
            )
        inner[found[0]] = text

    def unfolded(row: Row) -> Iterator[Row]:
        cells = dict(row.cells)
        items = cells.pop(column, None)
        error = row.error
        if items == []:
            error = error or f"the list in {column!r} is empty; give at least one candidate"
        if not isinstance(items, list) or not items:
            items = [items or None]
        lists = {name: cells[name] for name in parallel if isinstance(cells.get(name), list)}
        for index, item in enumerate(items):
            own = {n: values[index] for n, values in lists.items() if len(values) == len(items)}
            if isinstance(item, dict):
                own |= {inner.get(key, str(key)): value for key, value in item.items()}
            else:
                own[text] = item
            yield Row(row.line, cells | own, error)

    columns, types = survey(new for row in table.sample for new in unfolded(row))
    types |= {n: kind for n, kind in table.types.items() if n in outer and n not in parallel}
    rows = (new for row in table.rows for new in unfolded(row))
    description = f"{table.description}, a list of candidates in {column!r}"
    roles: dict[str, Any] = table.roles | {"right": text}
    return Table(
        table.name, description, columns, rows, types, roles, unit=table.unit, open_ended=True
    )
