"""What an unfinished job keeps on disk, so that it can go on where it stopped."""

import json
import shutil
import sqlite3
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from qgfast.errors import InputError
from qgfast.jobs.batches import Position, Result
from qgfast.jobs.summary import Tally


@dataclass
class Progress:
    """The work that is safely done. `size` is the length of the output that it produced."""

    piece: int = 0
    row: int = 0
    size: int = 0
    rows: int = 0
    failed: int = 0
    first_error: str | None = None
    tally: Tally = field(default_factory=Tally)

    @property
    def position(self) -> Position:
        return Position(self.piece, self.row)

    def advance(self, result: Result) -> None:
        follows = result.start == self.position
        if not follows and not (result.start.piece > self.piece and result.start.row == 0):
            raise RuntimeError(f"the batch at {result.start} arrived after {self.position}")
        self.piece, self.row = result.start.piece, result.start.row + result.rows
        self.rows += result.rows
        self.failed += result.failed
        self.first_error = self.first_error or result.first_error
        if result.tally:
            self.tally.add(result.tally)


class Journal:
    """A folder of work files, and a database whose lock keeps a second job out of it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.output = folder / "output"
        self.converted = folder / "converted"
        self.parts = folder / "parts"
        self.replaced = folder / "replaced"
        self.spool = folder / "spool"
        self._file = folder / "journal"
        folder.mkdir(exist_ok=True)
        try:
            self._lock()
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            raise InputError(
                f"another job is working in {folder}; wait for it, or choose another output"
            ) from None
        except sqlite3.DatabaseError as error:
            raise InputError(f"{folder} is damaged ({error}); remove it to start again") from error

    def _lock(self) -> None:
        self.database = sqlite3.connect(self._file, timeout=0)
        try:
            self.database.executescript(
                "PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE;"
                "CREATE TABLE IF NOT EXISTS job (identity TEXT, progress TEXT); COMMIT;"
            )
        except sqlite3.Error:
            self.database.close()
            raise

    def recover(self, identity: dict[str, Any]) -> Progress | None:
        """Return the progress of an earlier run of the same job, or None if none is left."""
        saved = self.database.execute("SELECT identity, progress FROM job").fetchone()
        if saved is None:
            return None
        before, done = map(json.loads, saved)
        if changed := [part for part, value in identity.items() if before.get(part) != value]:
            raise InputError(
                f"cannot resume: the {' and the '.join(changed)} changed since the job in "
                f"{self.folder} began; undo that, or leave out --resume to start again"
            )
        progress = Progress(**done | {"tally": Tally(**done.get("tally", {}))})
        intact = self.output.exists() and self.output.stat().st_size >= progress.size
        return progress if intact else None

    def restart(self, identity: dict[str, Any]) -> Progress:
        """Forget any earlier run. The record goes first, so that it never outlives its files."""
        self.database.executescript("DELETE FROM job; DROP TABLE IF EXISTS results;")
        self._remove_files()
        self.database.execute("INSERT INTO job VALUES (?, '{}')", [json.dumps(identity)])
        self.database.commit()
        return Progress()

    def save(self, progress: Progress) -> None:
        """Commit `progress` together with whatever was added to the database."""
        self.database.execute("UPDATE job SET progress = ?", [json.dumps(asdict(progress))])
        self.database.commit()

    def close(self) -> None:
        self.database.close()

    def remove(self) -> None:
        self.close()
        self._remove_files()
        for path in (self._file, self._file.with_name("journal-journal")):  # SQLite's own log
            path.unlink(missing_ok=True)
        with suppress(OSError):  # files that are not ours stay
            self.folder.rmdir()

    def _remove_files(self) -> None:
        for path in (self.output, self.converted, self.spool, self.parts, self.replaced):
            if path.is_dir():
                shutil.rmtree(path)
            path.unlink(missing_ok=True)
