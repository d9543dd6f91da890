"""The container behind every stored file: safetensors arrays, JSON, a version and a checksum."""

import json
import mmap
import os
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache, cached_property
from pathlib import Path
from typing import Any, ClassVar, Self, TypeVar

import numpy as np

from qgfast.errors import Error, FormatError, MissingFileError
from qgfast.storage.records import Record, Refusal, require

LIBRARY_VERSION = "0.2.0"
FORMAT_VERSION = 2
SHIPPED = Path(__file__).parents[1] / "data"

StrPath = str | os.PathLike[str]
T = TypeVar("T")

_DTYPES = {
    f"{letter}{bits}": np.dtype(f"<{letter.lower()}{bits // 8}")
    for letter in "UIF"
    for bits in (8, 16, 32, 64)
    if (letter, bits) != ("F", 8)
}


class Stored:
    """An immutable object that is a checked view of one record."""

    kind: ClassVar[str]

    def __init__(self, record: Record) -> None:
        self._record = record

    def to_record(self) -> Record:
        return self._record

    @classmethod
    def from_record(cls, record: Record) -> Self:
        return cls(record)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        return load(path, {cls.kind: cls})

    @classmethod
    @cache
    def shipped(cls) -> Self:
        """Open the one that comes with the package, once per process."""
        return cls.load(SHIPPED / f"{cls.kind}.qg")

    def save(self, path: StrPath) -> None:
        save(path, self.kind, self.to_record())

    @cached_property
    def digest(self) -> str:
        return self._record.digest()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._record,)


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """Yield a temporary path that takes the place of `path` only if the block succeeds."""
    path = Path(path)
    if not path.parent.is_dir():
        raise MissingFileError(f"cannot write {path}: the folder {path.parent} does not exist")
    temporary = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        temporary.touch()
        mode = temporary.stat().st_mode
        yield temporary
        temporary.chmod(mode)  # some writers make their file private whatever the umask
        with temporary.open("r+b") as file:
            os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def save(path: StrPath, kind: str, record: Record) -> None:
    """Write a record atomically."""
    from safetensors import SafetensorError
    from safetensors.numpy import save_file

    header = {"kind": kind, "format": FORMAT_VERSION, "digest": record.digest()}
    metadata = {"qgfast": json.dumps(header | record.outline(), sort_keys=True)}
    with replacing(path) as temporary:
        try:
            save_file(record.flat_arrays(), temporary, metadata)
        except SafetensorError as error:
            raise OSError(f"cannot write {path}: {error}") from error


def load(path: StrPath, readers: Mapping[str, Callable[[Record], T]]) -> T:
    """Map a file into memory and hand its record to the reader for its kind."""
    try:
        header, arrays = _map(Path(path))
        if header["format"] > FORMAT_VERSION:
            raise Refusal(
                f"has format version {header['format']}, and this release reads up to "
                f"{FORMAT_VERSION}; upgrade qgfast"
            )
        if header["kind"] not in readers:
            raise Refusal(f"is a {header['kind']} file, not a {' or '.join(readers)} file")
        record = _assemble(header, arrays)
        require(
            header["format"] in range(1, FORMAT_VERSION + 1), "its format version never existed"
        )
        require(record.digest() == header["digest"], "its checksum does not match")
        return readers[header["kind"]](record)
    except Refusal as refusal:
        raise FormatError(f"{path} {refusal}") from None
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError) as error:
        if isinstance(error, Error) and not isinstance(error, ValueError):
            raise
        cause = error if isinstance(error, Error) else f"{type(error).__name__}: {error}"
        raise FormatError(f"{path} is damaged ({cause}); copy or build it again") from error


def _map(path: Path) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    # safetensors' own NumPy reader copies each array, so the header is read here instead.
    if not path.is_file():
        raise MissingFileError(f"there is no file at {path}")
    with path.open("rb") as file:
        start = file.read(9)
        if start[8:] != b"{":
            raise Refusal("is not a qgfast file, or is damaged")
        memory = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    base = 8 + int.from_bytes(start[:8], "little")
    require(base <= len(memory), "it is cut short")
    entries = json.loads(memory[8:base])
    metadata = entries.pop("__metadata__", {})
    if "qgfast" not in metadata:
        raise Refusal("is not a qgfast file, or is damaged")
    arrays, size = {}, base
    for name, entry in entries.items():
        dtype = _DTYPES[entry["dtype"]]
        begin, end = (base + offset for offset in entry["data_offsets"])
        require(base <= begin <= end <= len(memory), "it is cut short")
        require(begin % dtype.itemsize == 0, f"array {name!r} is misaligned")
        array = np.frombuffer(memory, dtype, (end - begin) // dtype.itemsize, begin)
        arrays[name] = array.reshape(entry["shape"])
        size += end - begin
    require(size == len(memory), "its length is wrong")
    return json.loads(metadata["qgfast"]), arrays


def _assemble(outline: dict[str, Any], arrays: dict[str, np.ndarray]) -> Record:
    record = Record(outline["meta"], {k: v for k, v in arrays.items() if "/" not in k})
    for name, part in outline["parts"].items():
        prefix = f"{name}/"
        inner = {k.removeprefix(prefix): v for k, v in arrays.items() if k.startswith(prefix)}
        record.parts[name] = _assemble(part, inner)
    return record
