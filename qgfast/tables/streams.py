"""Read a file, a pipe or standard input once, as lines of bounded length."""

import codecs
import gzip
import io
import os
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain
from typing import Any

from qgfast.errors import InputError, MissingFileError
from qgfast.storage import StrPath
from qgfast.tables.encodings import declared_encoding, guess_encoding
from qgfast.tables.table import Report

LINE_LIMIT = 1 << 20
CHUNK = 1 << 16

_OTHER_FILES = {
    re.compile(rb"PK\x03\x04"): "a zip archive or a workbook; unpack it, or save it as CSV",
    re.compile(rb"\xd0\xcf\x11\xe0"): "an old Office file; save it as CSV",
    re.compile(rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd"): "compressed, but not by gzip; unpack it",
    re.compile(rb"%PDF|\x89PNG|\xff\xd8\xff|\x7fELF|ARROW1"): "not a table of text; export one",
}
# Like "surrogateescape", which cannot stand for the low bytes of a broken UTF-16 character.
codecs.register_error("qgfast.mark", lambda error: ("\udcff", error.end))


class BadLine(str):
    """What could be kept of a line that cannot be used."""

    cause: str


def is_stream(path: StrPath) -> bool:
    """Tell whether `path` is standard input, a pipe or a device, which has no second reading."""
    return path == "-" or (
        os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path))
    )


def display_name(path: StrPath) -> str:
    return "standard input" if path == "-" else os.fspath(path)


def read_chunks(path: StrPath, stack: ExitStack) -> tuple[bytes, Iterator[bytes]]:
    """Return the first chunk of a file's content, gunzipped, and an iterator over all chunks."""
    if path != "-" and (not os.path.exists(path) or os.path.isdir(path)):
        raise MissingFileError(f"there is no file at {path}")
    name = display_name(path)
    file: Any = sys.stdin.buffer if path == "-" else stack.enter_context(open(path, "rb"))  # noqa: SIM115
    start = file.read(CHUNK)
    if start.startswith(b"\x1f\x8b"):
        chunks = _gunzip(_Rejoined(start, file), name)
        start = next(chunks, b"")
    else:
        chunks = iter(lambda: file.read(CHUNK), b"") if len(start) == CHUNK else iter(())
    for magic, advice in _OTHER_FILES.items():
        if magic.match(start):
            raise InputError(f"{name} is {advice}")
    return start, chain([start], chunks)


class _Rejoined(io.RawIOBase):
    """A stream with its first bytes put back."""

    def __init__(self, start: bytes, rest: Any) -> None:
        self._start, self._rest = io.BytesIO(start), rest

    def read(self, size: int = -1) -> bytes:
        return self._start.read(size) or self._rest.read(size)


def _gunzip(file: Any, name: str) -> Iterator[bytes]:
    try:
        with gzip.GzipFile(fileobj=file) as unpacked:
            yield from iter(lambda: unpacked.read(CHUNK), b"")
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise InputError(f"{name} is a damaged gzip file ({error}); copy it again") from error


def split_lines(
    chunks: Iterator[bytes], name: str, encoding: str | None, report: Report
) -> Iterator[str]:
    """Yield lines without their line feed. A carriage return stays, since a cell may own it."""
    carry, overlong, ending = "", False, None
    for text in _decode(chunks, name, encoding, report):
        if ending is None and ("\n" in text or "\r" in text[:-1]):
            ending = "\n" if "\n" in text and text.count("\r") < 3 * text.count("\n") + 3 else "\r"
        if ending == "\r":
            text = text.replace("\r", "\n")
        lines = (carry + text).split("\n")
        if overlong or _too_long(lines[0]):
            overlong = len(lines) == 1
            lines[0] = "" if overlong else _overlong()
        carry = lines.pop()
        if "\udcff" in text or (lines and "\udcff" in lines[0]):
            lines = list(map(_checked, lines))
        yield from lines
    if overlong or carry:
        yield _overlong() if overlong else _checked(carry)


def _decode(
    chunks: Iterator[bytes], name: str, encoding: str | None, report: Report
) -> Iterator[str]:
    """Decode chunks, leaving the choice of encoding until a byte beyond ASCII calls for it."""
    decoder = None
    for index, chunk in enumerate(chunks):
        if index == 0:
            encoding = declared_encoding(chunk, encoding)
        if decoder is None and encoding is None and not chunk.isascii():
            chunk += next(chunks, b"")
            encoding = guess_encoding(chunk, name)
            if encoding != "utf-8":
                report(f"{name} is not UTF-8: reading it as {encoding} (--encoding changes that)")
        if decoder is None and encoding is not None:
            decoder = codecs.getincrementaldecoder(encoding)("qgfast.mark")
        try:
            text = decoder.decode(chunk) if decoder else chunk.decode("ascii")
        except UnicodeError as error:
            raise InputError(f"{name} is not {encoding} ({error}); check --encoding") from error
        yield text.lstrip("\ufeff") if index == 0 else text
    if decoder:
        yield decoder.decode(b"", final=True)


def _too_long(line: str) -> bool:
    return len(line) > LINE_LIMIT // 4 and len(line.encode(errors="replace")) > LINE_LIMIT


def _overlong() -> BadLine:
    line = BadLine()
    line.cause = "the line is longer than the limit of 1 MB; split it, or check the line ends"
    return line


def _checked(line: str) -> str:
    if "\udcff" not in line:
        return line
    bad = BadLine(line.replace("\udcff", "\ufffd"))
    bad.cause = "the line has bytes that are invalid in the file's encoding; check --encoding"
    return bad


def cause_of(line: str | None) -> str | None:
    return line.cause if isinstance(line, BadLine) else None
