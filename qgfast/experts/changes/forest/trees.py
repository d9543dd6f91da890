"""Boosted trees: fitted by scikit-learn, then kept and evaluated as flat arrays."""

from typing import Any

import numpy as np

from qgfast.experts.changes.forest import _forest
from qgfast.storage import Record, Stored, require, require_below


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
        trees, inner = (
            [stage[0].nodes for stage in classifier._predictors],
            2**classifier.max_depth - 1,
        )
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
        meta = {"width": classifier.n_features_in_, "bias": classifier._baseline_prediction.item()}
        return cls(Record(meta, {"features": features, "thresholds": rounded, "leaves": leaves}))

    def log_odds(self, values: np.ndarray) -> np.ndarray:
        if values.shape[1] != self.width:
            raise ValueError(f"{values.shape[1]} features for a forest of {self.width}")
        out = np.empty(len(values))
        _forest.predict(np.ascontiguousarray(values), *self._arrays, self._bias, out)
        return out
