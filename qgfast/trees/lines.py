"""Read plain or gzipped text line by line."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from pathlib import Path

from qgfast.errors import InputError, MissingFileError
from qgfast.storage import StrPath


def read_lines(path: StrPath) -> Iterator[str]:
    """Yield lines without their endings, from UTF-8 or from UTF-16 with a byte order mark."""
    if not Path(path).exists() or Path(path).is_dir():
        raise MissingFileError(f"there is no file at {path}")
    try:
        with open(path, "rb") as raw:
            file = gzip.GzipFile(fileobj=raw) if raw.peek(2)[:2] == b"\x1f\x8b" else raw
            wide = file.peek(2)[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
            with io.TextIOWrapper(file, "utf-16" if wide else "utf-8-sig") as text:
                yield from (line.rstrip("\n") for line in text)
    except UnicodeError as error:
        raise InputError(f"{path} is not UTF-8 text ({error}); save it as UTF-8") from error
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise InputError(f"{path} is a damaged gzip file ({error}); copy it again") from error


def read_corpus(path: StrPath) -> Iterator[str]:
    """Yield the lines that hold text, passing over blank ones and `<doc>` wrappers."""
    for line in read_lines(path):
        if line.strip() and not line.startswith(("<doc ", "<doc>", "</doc>")):
            yield line
