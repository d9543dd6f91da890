"""A release's saved files, kept byte for byte without a second copy of any array.

A saved model is about 30 MB, nearly all of it arrays that the package also ships. So an archive
holds each file's header, and only the arrays that no shipped file has. None of qgfast's own
storage code takes part, since that is what the files test.
"""

import json
import mmap
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any
from zipfile import ZIP_LZMA, ZipFile, ZipInfo

from xxhash import xxh3_128, xxh3_128_hexdigest

import qgfast

SHIPPED = Path(qgfast.__file__).parent / "data"
_ARCHIVE = "frozen.zip"


def pieces(path: Path) -> Iterator[tuple[str, memoryview]]:
    """Cut a safetensors file into its header and its arrays, each with its hash."""
    with path.open("rb") as file:
        whole = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
    base = 8 + int.from_bytes(whole[:8], "little")
    entries = json.loads(bytes(whole[8:base]))
    del entries["__metadata__"]
    for start, end in [(-base, 0), *sorted(entry["data_offsets"] for entry in entries.values())]:
        piece = whole[base + start : base + end]
        yield xxh3_128_hexdigest(piece), piece


class ArchiveWriter:
    def __init__(self, folder: Path, lenders: Iterable[Path]) -> None:
        self._zip = ZipFile(folder / _ARCHIVE, "x")
        self._lenders = {key: path.name for path in lenders for key, _ in pieces(path)}

    def add_json(self, name: str, value: Any) -> None:
        self._add(f"{name}.json", json.dumps(value, separators=(",", ":")).encode())

    def add_file(self, name: str, path: Path) -> None:
        listed = []
        for key, piece in pieces(path):
            lender = self._lenders.get(key) if len(piece) > 256 else None
            if not lender and f"pieces/{key}" not in self._zip.namelist():
                self._add(f"pieces/{key}", bytes(piece))
            listed.append([key, lender])
        whole = xxh3_128_hexdigest(path.read_bytes())
        self.add_json(f"files/{name}", {"hash": whole, "pieces": listed})

    def close(self) -> None:
        self._zip.close()

    def _add(self, name: str, content: bytes) -> None:
        self._zip.writestr(ZipInfo(name), content, ZIP_LZMA)


class Archive:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def json(self, name: str) -> Any:
        with ZipFile(self.folder / _ARCHIVE) as archive:
            return json.loads(archive.read(f"{name}.json"))

    def restore(self, name: str, path: Path) -> Path:
        """Write the very file that the release saved."""
        listed, state = self.json(f"files/{name}"), xxh3_128()
        with ZipFile(self.folder / _ARCHIVE) as archive, path.open("wb") as file:
            for key, lender in listed["pieces"]:
                piece = self._borrow(key, lender) if lender else archive.read(f"pieces/{key}")
                file.write(piece)
                state.update(piece)
        assert state.hexdigest() == listed["hash"], f"{name} is not the file that was frozen"
        return path

    def _borrow(self, key: str, lender: str) -> memoryview:
        if key not in self._borrowable:
            raise LookupError(f"{lender} has changed; copy the release's own into {self.folder}")
        return self._borrowable[key]

    @cached_property
    def _borrowable(self) -> dict[str, memoryview]:
        paths = [*self.folder.glob("*.qg"), *SHIPPED.glob("*.qg")]
        return {key: piece for path in paths for key, piece in pieces(path)}
