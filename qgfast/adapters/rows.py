"""Take pairs in the row-wise shapes that other libraries use."""

from collections.abc import Iterable, Mapping
from typing import Any

from qgfast.errors import InputError, InputTypeError, RowError, RowTypeError


def to_columns(rows: Any, width: int | None = None) -> list[list[Any]]:
    """Turn a list of rows, a 2-D array or a data frame into columns, the two texts first."""
    if hasattr(rows, "to_numpy"):
        rows = rows.to_numpy()
    if isinstance(rows, str | bytes | Mapping) or not isinstance(rows, Iterable):
        raise InputTypeError(f"the pairs are a {type(rows).__name__}; give rows of (text, text)")
    table = []
    for index, row in enumerate(rows):
        if isinstance(row, str | bytes | Mapping) or not isinstance(row, Iterable):
            raise RowTypeError(index, f"it is a {type(row).__name__}; give a pair (text, text)")
        table.append(list(row))
        width = width or len(table[0])
        if len(table[-1]) != width:
            raise RowError(index, f"it has {len(table[-1])} values; give {width}, the texts first")
    if table and len(table[0]) < 2:
        raise InputError(f"the rows have {len(table[0])} values; give two texts in each")
    return [[row[index] for row in table] for index in range(width or 2)]
