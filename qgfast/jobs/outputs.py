"""Where a job's bytes go. A file gets its name only when it is complete."""

import gzip
import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from qgfast.errors import InputError, MissingFileError
from qgfast.jobs.journal import Journal, Progress
from qgfast.storage import StrPath
from qgfast.tables.parquet import write_parquet
from qgfast.tables.streams import is_stream
from qgfast.tables.table import Report
from qgfast.tables.writing import WriteOptions


def is_file_output(path: StrPath | None) -> bool:
    return path is not None and not is_stream(path) and Path(path).parent != Path("/dev")


def check_output(path: StrPath | None, protected: Sequence[StrPath]) -> None:
    """Refuse an output that cannot be written, or that would spoil something being read."""
    name = "standard output" if path in (None, "-") else path
    target = _status(sys.stdout if path in (None, "-") else path)
    for other in protected:
        status = _status(sys.stdin if other == "-" else other)
        if target and status and stat.S_ISREG(target.st_mode) and os.path.samestat(target, status):
            raise InputError(f"{name} is also an input of this job; choose another output")
    if path is None or not is_file_output(path):
        return
    final = Path(path).resolve()
    if final.is_dir() or os.fspath(path).endswith(("/", os.sep)):
        raise InputError(f"{path} is a folder; give -o the name of a file")
    if not final.parent.is_dir():
        raise MissingFileError(f"cannot write {path}: the folder {final.parent} does not exist")
    for other in protected:
        if os.path.isdir(other) and final.is_relative_to(Path(other).resolve()):
            raise InputError(f"{path} is inside the input folder {other}; choose another output")
        if Path(other).resolve().is_relative_to(_work_folder(final)):
            raise InputError(f"{other} is among the work files of {path}; choose another output")


def _status(file: Any) -> os.stat_result | None:
    try:
        return os.fstat(file.fileno()) if hasattr(file, "fileno") else os.stat(file)
    except (OSError, ValueError, TypeError):
        return None


def _work_folder(final: Path) -> Path:
    return final.with_name(final.name + ".partial")


def _convert(stream: Path, file: IO[bytes], options: WriteOptions) -> None:
    if options.gzipped:
        with gzip.GzipFile("", "wb", 1, file, mtime=0) as packed:
            write_parquet(stream, packed)  # type: ignore[arg-type]
    else:
        write_parquet(stream, file)


class FileOutput:
    """Writes into `NAME.partial/`, which outlives a failed run for `--resume` to pick up."""

    def __init__(
        self,
        path: StrPath,
        options: WriteOptions,
        identity: dict[str, Any],
        stack: ExitStack,
        report: Report,
        *,
        resume: bool,
    ) -> None:
        self._final, self._options, self._report = Path(path).resolve(), options, report
        folder = _work_folder(self._final)
        if folder.exists() and not resume:
            report(f"starting again: {folder} held an unfinished run, and --resume was not given")
        self.journal = Journal(folder)
        stack.callback(self.journal.close)
        recovered = self.journal.recover(identity) if resume else None
        if recovered:
            report(f"resuming after {recovered.rows:,} rows")
        self.progress = recovered or self.journal.restart(identity)
        self._saved_rows = self.progress.rows
        self._resumable = identity["input"] is not None
        self._finished = False
        self._file = self.journal.output.open("ab")
        stack.callback(self._leave)
        self._file.truncate(self.progress.size)

    def write(self, data: bytes) -> None:
        self._file.write(data)

    def checkpoint(self) -> None:
        """Record the progress, once the bytes that it stands for are on the disk."""
        self._sync(self._file)
        self.progress.size = os.fstat(self._file.fileno()).st_size
        self.journal.save(self.progress)
        self._saved_rows = self.progress.rows

    def finish(self) -> None:
        self._sync(self._file)
        self._file.close()
        complete = self.journal.output
        if self._options.format == "parquet":
            complete = self.journal.converted
            with complete.open("wb") as file:
                _convert(self.journal.output, file, self._options)
                self._sync(file)
        if self._final.exists():
            shutil.copymode(self._final, complete)
        complete.replace(self._final)
        self._finished = True

    def _leave(self) -> None:
        with suppress(OSError):  # a full disk refuses the last bytes again
            self._file.close()
        if self._finished or not (self._saved_rows and self._resumable):
            self.journal.remove()
        else:
            self._report(f"unfinished after {self._saved_rows:,} rows; add --resume to go on")

    @staticmethod
    def _sync(file: IO[bytes]) -> None:
        file.flush()
        os.fsync(file.fileno())


class StreamOutput:
    """Writes to standard output, a pipe or a device. Work files, if needed, are temporary."""

    def __init__(self, path: StrPath | None, options: WriteOptions, stack: ExitStack) -> None:
        self.progress = Progress()
        self._options, self._stack = options, stack
        self._stream: IO[bytes] = sys.stdout.buffer
        if path is not None and path != "-":
            self._stream = stack.enter_context(open(path, "ab"))  # noqa: SIM115
        if self._stream.isatty() and options.format == "parquet":
            raise InputError("Parquet is binary; give -o FILE, or redirect standard output")
        self._file = self._stream
        if options.format == "parquet":
            self._file = stack.enter_context(self.journal.output.open("wb"))

    @cached_property
    def journal(self) -> Journal:
        folder = self._stack.enter_context(tempfile.TemporaryDirectory(prefix="qgfast-"))
        journal = Journal(Path(folder))
        self._stack.callback(journal.close)
        return journal

    def write(self, data: bytes) -> None:
        self._file.write(data)
        self._file.flush()

    def checkpoint(self) -> None:
        """Do nothing: a stream cannot be resumed."""

    def finish(self) -> None:
        if self._file is not self._stream:
            _convert(self.journal.output, self._stream, self._options)
        self._stream.flush()
