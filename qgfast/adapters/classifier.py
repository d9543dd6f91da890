"""A scikit-learn classifier over pairs of texts."""

import os
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from qgfast.adapters.rows import to_columns
from qgfast.errors import InputError
from qgfast.model.loading import load
from qgfast.training.plans import train

_METHODS = ("calibrate", "train", "frozen")


class ParaphraseClassifier(ClassifierMixin, BaseEstimator):
    """Classifies rows of (text, text). Of the two labels, the greater means "paraphrase".

    `method` says what `fit` does: "calibrate" refits `model` (a path, an object, or None for the
    shipped one), "train" fits a new model by `recipe`, and "frozen" takes `model` as it is. Columns
    after the first two are the user's own scores. `threshold` overrides the model's.
    """

    def __init__(
        self,
        model: Any = None,
        *,
        method: str = "calibrate",
        recipe: str = "default",
        annotator: str | None = None,
        precision: float | None = None,
        threshold: float | None = None,
        random_state: int = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.model = model
        self.method = method
        self.recipe = recipe
        self.annotator = annotator
        self.precision = precision
        self.threshold = threshold
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any) -> Self:
        left, right, *extra = to_columns(X)
        y = column_or_1d(y)
        check_classification_targets(y)
        classes, labels = np.unique(y, return_inverse=True)
        self._check(classes, len(left), len(y), bool(extra))
        if self.method == "train":
            model = train(
                left,
                right,
                labels,
                recipe=self.recipe,
                annotator=self.annotator or "builtin",
                seed=self.random_state,
                n_jobs=self.n_jobs or 1,
            )
        elif isinstance(self.model, str | os.PathLike | None):
            model = load(self.model, annotator=self.annotator)
        else:
            model = self.model
        if self.method == "calibrate":
            model = model.calibrate(
                left,
                right,
                labels,
                precision=self.precision,
                extra=_matrix(extra),
                n_jobs=self.n_jobs or 1,
            )
        self.model_, self.classes_, self.n_features_in_ = model, classes, 2 + len(extra)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        left, right, *extra = to_columns(X, self.n_features_in_)
        scores = self.model_.score(left, right, extra=_matrix(extra), n_jobs=self.n_jobs or 1)
        return np.column_stack([1 - scores, scores])

    def predict(self, X: Any) -> np.ndarray:
        scores = self.predict_proba(X)[:, 1]
        threshold = self.model_.threshold if self.threshold is None else self.threshold
        return self.classes_[(scores >= threshold).astype(int)]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.classifier_tags.multi_class = False
        return tags

    def _check(self, classes: np.ndarray, rows: int, labels: int, extra: bool) -> None:
        if self.method not in _METHODS:
            raise InputError(f"method is {self.method!r}; give one of {', '.join(_METHODS)}")
        if rows != labels:
            raise InputError(f"X has {rows} rows and y has {labels}; give one label for each row")
        if len(classes) != 2:
            raise InputError(f"y has {len(classes)} distinct labels; give exactly two")
        if self.threshold is not None and not 0 <= self.threshold <= 1:
            raise InputError(f"threshold is {self.threshold}; give a probability, or None")
        if self.precision is not None and self.method != "calibrate":
            raise InputError("precision is reached by calibration; set method='calibrate'")
        if extra and self.method == "train":
            raise InputError("X has more than two columns; own scores need method='calibrate'")


def _matrix(columns: list[list[Any]]) -> np.ndarray | None:
    try:
        return np.array(columns, float).T if columns else None
    except (TypeError, ValueError) as error:
        raise InputError(f"the columns after the two texts must be numbers ({error})") from error
