"""Read TSV and CSV: find the delimiter and the header, then name each row's cells."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from qgfast.errors import InputError
from qgfast.tables.columns import is_usual_name, names_texts
from qgfast.tables.records import Dialect, RawRow, RawRows
from qgfast.tables.table import ReadOptions, Row, Table, peek, unused_name
from qgfast.tables.values import to_label, to_number

_DELIMITERS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars"}
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_QUOTED = re.compile(r'"[^"]*"')
_MOST_TITLE_ROWS = 30
_SNIFFED_LINES = 200


def read_delimited(lines: Iterator[str], name: str, options: ReadOptions) -> Table:
    head, lines = peek(lines, len)
    first_line = options.skip + 1
    delimiter = options.delimiter or ("\t" if options.format == "tsv" else None)
    if head and (hint := _EXCEL_HINT.fullmatch(head[0])):
        delimiter = delimiter or hint[1]
        head, lines, first_line = head[1:], islice(lines, 1, None), first_line + 1
    dialect = _sniff(head[:_SNIFFED_LINES], delimiter, options)
    records = list(RawRows(iter(head), dialect, first_line))
    if not records:
        raise InputError(f"{name} is empty")
    if all(record.error for record in records):
        raise InputError(f"{name}, line {records[0].line}: {records[0].error}")

    start, named = _find_start(records, options)
    body = records[start + named :]
    if not named and not delimiter and options.format is None and _is_prose(dialect, body):
        raise InputError(
            f"{name} seems to hold one text a line; name the file of its source texts with "
            f"--source, or pass --delimiter '{dialect.delimiter}' if that separates columns"
        )
    width = len(records[start].cells) if named else _usual_width(body)
    names = records[start].cells if named else [""] * width
    filled = [sum(_has(record, index) for record in body) for index in range(width)]
    dialect = dialect._replace(width=width)
    while named and len(names) > 1 and not names[-1].strip() and not filled[len(names) - 1]:
        names = names[:-1]  # a separator at the end of every line
    columns: list[str] = []
    for index, title in enumerate(names, 1):
        columns.append(unused_name(title.strip() if named else f"column{index}", columns))
    # Editors strip the tabs of empty cells from the end of a line.
    required = max((i + 1 for i, count in enumerate(filled) if count > len(body) / 2), default=1)

    top = records[start].line
    rest = iter(RawRows(islice(lines, top - first_line, None), dialect, top))
    description = [
        f"separated by {_DELIMITERS.get(dialect.delimiter, repr(dialect.delimiter))}",
        *["no header"] * (not named),
        *[f"starting at line {top}"] * (start > 0),
    ]
    rows = _rows(islice(rest, named, None), columns, min(required, len(columns)), dialect.delimiter)
    return Table(name, ", ".join(description), columns, rows, named=named)


def _sniff(lines: list[str], delimiter: str | None, options: ReadOptions) -> Dialect:
    """Choose the delimiter that reveals a known header, or else gives the most even rows."""

    def merit(delimiter: str) -> tuple[bool, float]:
        records = list(RawRows(iter(lines), Dialect(delimiter, options.quoting, padded=False)))
        known = any(
            len(record.cells) > 1 and names_texts(record.cells, options)
            for record in records[:_MOST_TITLE_ROWS]
        )
        widths = Counter(len(record.cells) for record in records if len(record.cells) > 1)
        share = max(widths.values(), default=0) / max(len(records), 1)
        # Sentences hold commas, but hardly ever tabs.
        return known, 2 * share if delimiter == "\t" else share

    if delimiter is None:
        choices = [d for d in _DELIMITERS if any(d in line for line in lines)]
        if options.format == "csv" and len(choices) > 1 and "\t" in choices:
            choices.remove("\t")
        delimiter = max(choices, key=merit, default="\t")
    bare = [_QUOTED.sub('""', line).rstrip() for line in lines if delimiter in line]
    spaced = [line.count(delimiter) == line.count(f"{delimiter} ") for line in bare]
    return Dialect(
        delimiter, options.quoting, delimiter != " " and 0 < sum(spaced) > 0.9 * len(bare)
    )


def _is_prose(dialect: Dialect, records: list[RawRow]) -> bool:
    """Tell commas that punctuate sentences from commas between cells."""
    ends = [cell for record in records for cell in (record.cells[0], record.cells[-1])]
    return (
        dialect.padded and dialect.delimiter != "\t" and sum(map(_is_value, ends)) < len(ends) / 4
    )


def _find_start(records: list[RawRow], options: ReadOptions) -> tuple[int, bool]:
    """Return the index of the table's first record, and whether that is a header."""
    if options.header is False:
        return 0, False
    width = _usual_width(records)
    first_full = None
    for index, record in enumerate(records[:_MOST_TITLE_ROWS]):
        set_apart = index > 0 and record.line > records[index - 1].line + 1
        if (
            (first_full is None or set_apart)
            and names_texts(record.cells, options)
            and (index == 0 or not any(_is_value(cell) for cell in record.cells))
        ):
            return index, True
        filled = sum(bool(cell.strip()) for cell in record.cells)
        if (
            first_full is None
            and len(record.cells) >= width
            and filled >= min(width, max(2, width - 1))
        ):
            first_full = index
    start = first_full or 0
    if options.header or _looks_like_header(records[start].cells, records[start + 1 :]):
        return start, True
    # With no header, a short first row is a title only if a blank line sets it apart.
    apart = start > 0 and records[start].line > records[start - 1].line + 1
    return start * apart, False


def _looks_like_header(cells: list[str], body: list[RawRow]) -> bool:
    if any(to_number(cell) is not None for cell in cells):
        return False
    sentences = sum(
        len(cell.split()) > 3 or cell.rstrip().endswith(tuple(".?!。")) for cell in cells
    )
    if sentences >= 2:
        return False
    columns = [[r.cells[i] for r in body if _has(r, i)] for i in range(len(cells))]
    for cell, values in zip(cells, columns, strict=True):
        if sum(map(_is_value, values)) > 0.8 * len(values) and cell.strip():
            return not _is_value(cell)
    if sentences:
        return False
    if any(map(is_usual_name, cells)):
        return True
    # Single words above columns of sentences.
    wordy = [
        values for values in columns if sum(" " in v.strip() for v in values) > 0.9 * len(values)
    ]
    return len(wordy) >= 2 and all(len(cell.split()) <= 1 for cell in cells)


def _is_value(cell: str) -> bool:
    return to_number(cell) is not None or (to_label(cell) is not None and not is_usual_name(cell))


def _has(record: RawRow, index: int) -> bool:
    return index < len(record.cells) and bool(record.cells[index].strip())


def _usual_width(records: list[RawRow]) -> int:
    counts = Counter(len(record.cells) for record in records)
    if len(counts) > 1 and counts[1] <= max(_MOST_TITLE_ROWS, len(records) / 2):
        del counts[1]
    return max(counts, key=counts.__getitem__, default=1)


def _rows(
    records: Iterator[RawRow], columns: list[str], required: int, delimiter: str
) -> Iterator[Row]:
    width = len(columns)
    for line, cells, error in records:
        if len(cells) != width:
            spare = cells[width:]
            if len(cells) < required or any(map(str.strip, spare)):
                error = error or (
                    f"the row has {len(cells)} cells where the table has {width}; "
                    "fix it, or check --delimiter, --quoting and --skip"
                )
                cells[width - 1 :] = [delimiter.join(cells[width - 1 :])]
            cells = (cells + [""] * width)[:width]
        yield Row(line, dict(zip(columns, cells)), error)  # noqa: B905
