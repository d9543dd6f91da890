"""A picklable function from columns to columns, for any engine that maps over batches."""

import math
import os
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from qgfast.errors import InputError, InputTypeError, RowError
from qgfast.model.loading import load
from qgfast.storage import StrPath
from qgfast.tables.columns import listed
from qgfast.tables.values import shown, to_number


class Scorer:
    """Adds `score` and `error` to a batch: a dict of columns, a pandas frame or an Arrow table.

    Only the model's path is pickled, and each process loads the model once. A row that cannot be
    scored gets NaN and a cause; `error` is None elsewhere.
    """

    def __init__(
        self,
        model: StrPath | None = None,
        *,
        left: str = "source",
        right: str = "candidate",
        extra: Sequence[str] = (),
        explain: bool = False,
        fluency_weight: float = 0,
        annotator: str | None = None,
    ) -> None:
        if not isinstance(model, str | os.PathLike | None):
            raise InputTypeError("model must be a path, or None for the shipped one; save it first")
        if not (math.isfinite(fluency_weight) and fluency_weight >= 0):
            raise InputError(f"the fluency weight is {fluency_weight}; give a number from 0 up")
        self._path = None if model is None else os.fspath(model)
        self._annotator = annotator
        self._left, self._right = left, right
        self._extra = [extra] if isinstance(extra, str) else list(extra)
        self._explain = explain
        self._options = {"fluency_weight": fluency_weight} if fluency_weight else {}
        self._loaded: Any = None

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_loaded": None}

    @property
    def columns(self) -> list[str]:
        """The names of the added columns."""
        return ["score", *(["changes", "alignment"] if self._explain else []), "error"]

    @property
    def model(self) -> Any:
        if self._loaded is None:
            path = self._path
            stat = os.stat(path) if path and os.path.isfile(path) else None
            version = stat and (stat.st_ino, stat.st_size, stat.st_mtime_ns)
            self._loaded = self._suited(_load_once(path, self._annotator, version))
        return self._loaded

    def __call__(self, batch: Any) -> Any:
        left, right, *extra = (_values(batch, n) for n in [self._left, self._right, *self._extra])
        added = self.score_columns(left, right, extra)
        if isinstance(batch, Mapping):
            return {**batch, **added}
        if hasattr(batch, "assign"):
            return batch.assign(**added)
        batch = batch.select([name for name in batch.column_names if name not in added])
        for name, values in added.items():
            batch = batch.append_column(name, _arrow_array(values))
        return batch

    def score_columns(
        self, left: Sequence[Any], right: Sequence[Any], extra: Sequence[Sequence[Any]]
    ) -> dict[str, np.ndarray]:
        """Return only the added columns."""
        errors = np.full(len(left), None, object)

        def note(error: RowError) -> None:
            errors[error.row] = errors[error.row] or error.cause

        options: dict[str, Any] = {"on_error": note}
        if extra:
            options["extra"] = self._numbers(extra, errors)
        added = {}
        if self._explain:
            added = _explanations(self.model.explain_all(left, right, **options), errors)
        if not self._explain or self._options:
            added["score"] = self.model.score(left, right, **options, **self._options)
        added["score"][errors.astype(bool)] = np.nan
        return added | {"error": errors}

    def _numbers(self, extra: Sequence[Sequence[Any]], errors: np.ndarray) -> np.ndarray:
        numbers = np.array([[to_number(cell) for cell in column] for column in extra], float).T
        for row, column in np.argwhere(np.isnan(numbers)).tolist():
            cell = shown(extra[column][row])
            errors[row] = f"{cell} in column {self._extra[column]!r} is not a finite number"
        return np.nan_to_num(numbers)

    def _suited(self, model: Any) -> Any:
        wanted = getattr(model, "extra_columns", 0)
        if wanted != len(self._extra):
            raise InputError(
                f"the model was calibrated with {wanted} extra score columns, and "
                f"{len(self._extra)} were given; name each with --extra, in the same order"
            )
        if self._explain and not hasattr(model, "explain_all"):
            raise InputError("a phrase model has no changes or alignment; leave out --explain")
        return model


@lru_cache(maxsize=4)
def _load_once(path: str | None, annotator: str | None, version: Any) -> Any:
    """Spark and Dask unpickle a function for every task, so the model is kept by the process."""
    return load(path, annotator=annotator)


def _values(batch: Any, name: str) -> list[Any]:
    names = list(getattr(batch, "column_names", batch))
    if name not in names:
        raise InputError(
            f"the batch has no column {name!r}, only {listed(list(map(str, names)))}; "
            "check left=, right= and extra="
        )
    column = batch[name]
    if isinstance(column, str):
        raise InputTypeError(f"{name!r} is one string; give whole columns, as map_batches does")
    return column.to_pylist() if hasattr(column, "to_pylist") else list(column)


def _arrow_array(values: np.ndarray) -> Any:
    import pyarrow as pa

    return pa.array(values, pa.string() if values.dtype == object else None, from_pandas=True)


def _explanations(explanations: list[Any], errors: np.ndarray) -> dict[str, np.ndarray]:
    scores = np.full(len(errors), np.nan)
    changes, alignment = np.full((2, len(errors)), None, object)
    for row, explanation in enumerate(explanations):
        if explanation is not None and not errors[row]:
            scores[row] = explanation.score
            changes[row] = " ".join(dict.fromkeys(change.kind for change in explanation.changes))
            alignment[row] = explanation.pharaoh()
    return {"score": scores, "changes": changes, "alignment": alignment}
