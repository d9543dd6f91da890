"""Boosted trees: fitted by scikit-learn, then kept and evaluated as flat arrays."""

from typing import Any

import numpy as np

from qgfast.errors import MissingPackageError
from qgfast.experts.changes.forest import _forest
from qgfast.storage import Record, Stored, require, require_below

_NODE_FIELDS = {"feature_idx", "num_threshold", "left", "right", "is_leaf", "value"}
_PROBES = 32


class Forest(Stored):
    def __init__(self, record: Record) -> None:
        super().__init__(record)
        self.width, self._bias = int(record.meta["width"]), float(record.meta["bias"])
        features = record.array("features", np.uint16, None, None)
        trees, inner = features.shape
        require(inner > 0 and inner & (inner + 1) == 0, "its trees are not complete")
        require_below(features, self.width, "features")
        self._arrays = (
            features,
            record.array("thresholds", np.float32, trees, inner),
            record.array("leaves", np.float64, trees, inner + 1),
        )

    @classmethod
    def from_classifier(cls, classifier: Any) -> "Forest":
        """Flatten a fitted `HistGradientBoostingClassifier` whose depth is limited."""
        trees, bias = _private_parts(classifier)
        inner = 2**classifier.max_depth - 1
        features = np.zeros((len(trees), inner), np.uint16)
        thresholds, leaves = np.zeros((len(trees), inner)), np.zeros((len(trees), inner + 1))
        for tree, nodes in enumerate(trees):
            at = np.zeros(1, np.int64)
            while len(at) <= inner:  # a leaf above the last level is copied to both children
                level, slots = nodes[at], slice(len(at) - 1, 2 * len(at) - 1)
                features[tree, slots] = level["feature_idx"]
                thresholds[tree, slots] = level["num_threshold"]
                children = np.column_stack([level["left"], level["right"]])
                at = np.where(level["is_leaf"][:, None], at[:, None], children).ravel()
            leaves[tree] = nodes[at]["value"]
        # Rounding down keeps every float32 value on the side of a threshold where it was.
        rounded = thresholds.astype(np.float32)
        rounded = np.where(rounded > thresholds, np.nextafter(rounded, np.float32("-inf")), rounded)
        meta = {"width": classifier.n_features_in_, "bias": bias}
        forest = cls(Record(meta, {"features": features, "thresholds": rounded, "leaves": leaves}))
        # Rows made of the thresholds themselves reach both sides of most nodes.
        probe = np.zeros((_PROBES, forest.width), np.float32)
        for row, values in enumerate(probe):
            values[features[row::_PROBES]] = rounded[row::_PROBES] + row % 2
        if not np.allclose(forest.log_odds(probe), classifier.decision_function(probe), atol=1e-9):
            raise _unsupported("its trees give other results once they are copied")
        return forest

    def log_odds(self, values: np.ndarray) -> np.ndarray:
        if values.shape[1] != self.width:
            raise ValueError(f"{values.shape[1]} features for a forest of {self.width}")
        out = np.empty(len(values))
        _forest.predict(np.ascontiguousarray(values), *self._arrays, self._bias, out)
        return out


def _private_parts(classifier: Any) -> tuple[list[np.ndarray], float]:
    """Return each tree's nodes and the bias, which scikit-learn has no public way to give."""
    try:
        trees = [stage[0].nodes for stage in classifier._predictors]
        bias, missing = (
            classifier._baseline_prediction.item(),
            _NODE_FIELDS - {*trees[0].dtype.names},
        )
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise _unsupported(f"{type(error).__name__}: {error}") from error
    if missing:
        raise _unsupported(f"its nodes have no {min(missing)!r}")
    return trees, bias


def _unsupported(problem: str) -> MissingPackageError:
    from sklearn import __version__

    return MissingPackageError(
        f"cannot read the boosted trees of scikit-learn {__version__} ({problem}); "
        "upgrade qgfast, or install a scikit-learn from 1.6 to 1.9 to train"
    )
