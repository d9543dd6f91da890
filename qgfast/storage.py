"""The container behind every stored file: safetensors arrays, JSON, a version and a checksum."""

import json
import mmap
import os
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
import xxhash

from qgfast.errors import Error, FormatError, MissingFileError

LIBRARY_VERSION = "0.1.0"
FORMAT_VERSION = 1
SHIPPED = Path(__file__).parent / "data"

StrPath = str | os.PathLike[str]
T = TypeVar("T")

_DTYPES = {
    f"{letter}{bits}": np.dtype(f"<{letter.lower()}{bits // 8}")
    for letter in "UIF"
    for bits in (8, 16, 32, 64)
    if (letter, bits) != ("F", 8)
}


@dataclass
class Record:
    """What an object stores: JSON values, arrays, and the records of its parts."""

    meta: dict[str, Any] = field(default_factory=dict)
    arrays: dict[str, np.ndarray] = field(default_factory=dict)
    parts: dict[str, "Record"] = field(default_factory=dict)

    def array(self, name: str, dtype: Any, *shape: int | None) -> np.ndarray:
        """Return an array after checking its type and shape (one axis of any size by default)."""
        array = self.arrays[name]
        shape = shape or (None,)
        require(
            array.dtype == dtype
            and array.ndim == len(shape)
            and all(want in (None, got) for want, got in zip(shape, array.shape, strict=True)),
            f"array {name!r} has the wrong type or shape",
        )
        if array.dtype.kind == "f":
            require(np.isfinite(array).all(), f"array {name!r} is not finite")
        return array

    def digest(self) -> str:
        """Hash the whole content."""
        state = xxhash.xxh3_128(json.dumps(self._outline(), sort_keys=True).encode())
        for name, array in sorted(self._flat_arrays().items()):
            state.update(f"{name}{array.dtype.str}{array.shape}".encode())
            state.update(array.reshape(-1).view(np.uint8).data)
        return state.hexdigest()

    def _outline(self) -> dict[str, Any]:
        return {"meta": self.meta, "parts": {k: v._outline() for k, v in self.parts.items()}}

    def _flat_arrays(self) -> dict[str, np.ndarray]:
        flat = {name: np.ascontiguousarray(array) for name, array in self.arrays.items()}
        for prefix, part in self.parts.items():
            flat.update({f"{prefix}/{name}": a for name, a in part._flat_arrays().items()})
        return flat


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


def require(condition: Any, problem: str) -> None:
    """Refuse stored content that a kernel could not safely read."""
    if not condition:
        raise FormatError(problem)


def require_offsets(offsets: np.ndarray, total: int, name: str) -> None:
    """Check that `offsets` cuts `total` items into consecutive runs."""
    require(
        len(offsets) > 0
        and offsets[0] == 0
        and offsets[-1] == total
        and (offsets[1:] >= offsets[:-1]).all(),
        f"the offsets of {name} are out of order or out of range",
    )


def require_below(ids: np.ndarray, limit: int, name: str) -> None:
    """Check that every id can index a table of `limit` entries."""
    require(ids.size == 0 or 0 <= ids.min() <= ids.max() < limit, f"{name} are out of range")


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
    metadata = {"qgfast": json.dumps(header | record._outline(), sort_keys=True)}
    with replacing(path) as temporary:
        try:
            save_file(record._flat_arrays(), temporary, metadata)
        except SafetensorError as error:
            raise OSError(f"cannot write {path}: {error}") from error


def load(path: StrPath, readers: Mapping[str, Callable[[Record], T]]) -> T:
    """Map a file into memory and hand its record to the reader for its kind."""
    try:
        header, arrays = _map(Path(path))
        if header["format"] > FORMAT_VERSION:
            raise _Refusal(
                f"has format version {header['format']}, and this release reads up to "
                f"{FORMAT_VERSION}; upgrade qgfast"
            )
        if header["kind"] not in readers:
            raise _Refusal(f"is a {header['kind']} file, not a {' or '.join(readers)} file")
        record = _assemble(header, arrays)
        require(header["format"] == FORMAT_VERSION, "its format version never existed")
        require(record.digest() == header["digest"], "its checksum does not match")
        return readers[header["kind"]](record)
    except _Refusal as refusal:
        raise FormatError(f"{path} {refusal}") from None
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError) as error:
        if isinstance(error, Error) and not isinstance(error, ValueError):
            raise
        cause = error if isinstance(error, Error) else f"{type(error).__name__}: {error}"
        raise FormatError(f"{path} is damaged ({cause}); copy or build it again") from error


class _Refusal(Exception):
    """The file may be intact, but it is not for this reader."""


def _map(path: Path) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    # safetensors' own NumPy reader copies each array, so the header is read here instead.
    if not path.is_file():
        raise MissingFileError(f"there is no file at {path}")
    with path.open("rb") as file:
        start = file.read(9)
        if start[8:] != b"{":
            raise _Refusal("is not a qgfast file, or is damaged")
        memory = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    base = 8 + int.from_bytes(start[:8], "little")
    require(base <= len(memory), "it is cut short")
    entries = json.loads(memory[8:base])
    metadata = entries.pop("__metadata__", {})
    if "qgfast" not in metadata:
        raise _Refusal("is not a qgfast file, or is damaged")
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
