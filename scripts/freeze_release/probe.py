"""A model whose score moves with every feature of the changes expert.

A trained forest ignores some features, and a user's forest may use just those.
"""

import sys
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

import qgfast
from qgfast import storage
from qgfast.batches.inputs import Side
from qgfast.batches.paired import Paired
from qgfast.experts.changes.expert import Changes
from qgfast.experts.changes.features import feature_columns
from scripts.freeze_release.pairs import Pair

_STEPS = 7  # for each feature
_LEAST_GAP = 1e-3  # keeps a threshold clear of another platform's rounding


def probe_of(model: Any, pairs: list[Pair], path: Path) -> Any:
    """Replace the model's trees by steps at each feature's quantiles on these pairs."""
    model.save(path)
    record = storage.load(path, {"model": lambda record: record})
    changes, stumps = record.parts["changes"], []
    for feature, column in enumerate(_features(model, pairs).T):
        values = np.unique(column).tolist()
        cuts = [(low + high) / 2 for low, high in pairwise(values) if high - low > _LEAST_GAP]
        if not cuts:
            print(f"no pair reaches {changes.meta['features'][feature]}; add some", file=sys.stderr)
            continue
        chosen = np.unique(np.linspace(0, len(cuts) - 1, _STEPS).astype(int))
        stumps += [(feature, cuts[i]) for i in chosen]
    features, thresholds = np.array(stumps).T[:, :, None]
    changes.parts["forest"].arrays = {
        "features": features.astype(np.uint16),
        "thresholds": thresholds.astype(np.float32),
        "leaves": np.random.default_rng(0).normal(0, 0.05, (len(stumps), 2)),
    }
    storage.save(path, "model", record)
    return qgfast.load(path)


def _features(model: Any, pairs: list[Pair]) -> np.ndarray:
    rows = np.arange(len(pairs), dtype=np.int64)
    left, right = (Side(model.parse(list(texts)), rows) for texts in zip(*pairs, strict=True))
    paired = Paired(left, right, rows, model._parts.lexicon, model._parts.base)
    (changes,) = (expert for expert in model._parts.experts if isinstance(expert, Changes))
    return paired.gather(changes.features, 1)[:, feature_columns(changes.inputs)]
