"""Name a model in a way that another process can follow."""

import os
from functools import lru_cache
from typing import Any, NamedTuple

from qgfast.model.loading import load
from qgfast.storage import StrPath


class ModelChoice(NamedTuple):
    """The arguments of `qgfast.load`, and the user's terms as they were when first read."""

    path: str | None
    annotator: Any
    careful: Any
    clean: bool | None
    terms: Any

    @classmethod
    def of(
        cls, path: StrPath | None, annotator: Any, careful: Any, clean: Any, terms: StrPath | None
    ) -> "ModelChoice":
        return cls(None if path is None else os.fspath(path), annotator, careful, clean, terms)

    @property
    def is_here(self) -> bool:
        """A driver need not see the file that its workers do."""
        return self.path is None or os.path.isfile(self.path)

    def load(self) -> Any:
        stat = os.stat(self.path) if self.path and self.is_here else None
        return _load_once(self, stat and (stat.st_ino, stat.st_size, stat.st_mtime_ns))


@lru_cache(maxsize=4)
def _load_once(choice: ModelChoice, version: Any) -> Any:
    """Spark and Dask unpickle a function for every task, so the model is kept by the process."""
    return load(choice.path, annotator=choice.annotator, careful=choice.careful, clean=choice.clean)
