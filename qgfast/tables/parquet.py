"""Read and write Parquet with pyarrow."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, Any

from qgfast.errors import InputError, MissingPackageError
from qgfast.tables.table import Row, Table
from qgfast.tables.values import cell_text

_READ_ROWS = 1024
_ROW_GROUP_BYTES = 16 << 20


def arrow() -> Any:
    """Import pyarrow, which takes too long to load for files that do not need it."""
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError as error:
        raise MissingPackageError("Parquet needs pyarrow; run: pip install pyarrow") from error
    return pyarrow


def read_parquet(file: IO[bytes], name: str) -> Table:
    pa = arrow()

    def damaged(error: Exception) -> InputError:
        return InputError(f"{name} cannot be read as Parquet ({error}); copy or export it again")

    try:
        reader = pa.parquet.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
        schema = reader.schema_arrow
    except (pa.ArrowException, OSError, ValueError) as error:
        raise damaged(error) from error
    carried = pa.schema([field.with_type(_carrier(field.type)) for field in schema])

    def rows() -> Iterator[Row]:
        number = 0
        try:
            for batch in reader.iter_batches(_READ_ROWS, use_threads=False):
                for cells in (batch if carried == schema else batch.cast(carried)).to_pylist():
                    number += 1
                    yield Row(number, cells)
        except (pa.ArrowException, OSError, ValueError) as error:
            raise damaged(error) from error

    types = {field.name: field.type for field in schema}
    return Table(name, "Parquet", schema.names, rows(), types, unit="row")


def _carrier(kind: Any) -> Any:
    """Return a type whose Python values lose nothing: `datetime` has no nanoseconds."""
    pa = arrow()
    if pa.types.is_dictionary(kind):
        return kind.value_type
    if getattr(kind, "unit", None) == "ns":
        return pa.string() if pa.types.is_timestamp(kind) else pa.int64()
    return kind


class ArrowEncoder:
    """Encodes rows as parts of an Arrow stream, which unlike Parquet can be appended to."""

    def __init__(self, columns: Sequence[str], types: dict[str, Any]) -> None:
        pa = arrow()
        kinds = [types.get(name, "string") for name in columns]
        kinds = [pa.type_for_alias(kind) if isinstance(kind, str) else kind for kind in kinds]
        kinds = [kind.value_type if pa.types.is_dictionary(kind) else kind for kind in kinds]
        self._columns = list(columns)
        self._schema = pa.schema(list(zip(map(_utf8, columns), kinds, strict=True)))

    def header(self) -> bytes:
        return self._schema.serialize().to_pybytes()

    def encode(self, rows: Sequence[dict[str, Any]]) -> bytes:
        arrays = [
            _array([row.get(name) for row in rows], field)
            for name, field in zip(self._columns, self._schema, strict=True)
        ]
        return arrow().record_batch(arrays, schema=self._schema).serialize().to_pybytes()


def _array(values: list[Any], field: Any) -> Any:
    pa = arrow()
    try:
        if pa.types.is_integer(field.type) and float in map(type, values):
            raise TypeError("a fraction among whole numbers")  # pyarrow would cut it off
        array = pa.array(values, _carrier(field.type))
        return array if array.type == field.type else array.cast(field.type)
    except (pa.ArrowException, ValueError, TypeError, OverflowError) as error:
        if not pa.types.is_string(field.type):
            raise InputError(
                f"column {field.name!r} changes its type part-way ({error}); "
                "read from a file rather than a pipe, or pass --format jsonl"
            ) from error
    texts = [None if v is None else _utf8(cell_text(v)) for v in values]
    return pa.array(texts, field.type)


def _utf8(text: str) -> bytes:
    """Escape half a surrogate pair, which JSON can carry and Arrow cannot."""
    return text.encode(errors="backslashreplace")


def write_parquet(stream: Path, output: IO[bytes]) -> None:
    """Turn a file of `ArrowEncoder` parts into Parquet, one row group in memory at a time."""
    pa = arrow()
    with (
        pa.OSFile(str(stream)) as file,
        pa.ipc.open_stream(file) as parts,
        pa.parquet.ParquetWriter(output, parts.schema) as writer,
    ):
        group, size = [], 0
        for part in parts:
            group.append(part)
            size += part.nbytes
            if size >= _ROW_GROUP_BYTES:
                writer.write_table(pa.Table.from_batches(group))
                group, size = [], 0
        if group:
            writer.write_table(pa.Table.from_batches(group))
