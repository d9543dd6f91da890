"""Fit the changes expert's boosted trees."""

import re

import numpy as np

from qgfast.experts.changes.expert import feature_names
from qgfast.experts.changes.forest.trees import Forest

# In a monotone forest, more of these can only count against a paraphrase. That keeps it sensible
# on text unlike any it was trained on, but fits any one corpus less closely.
_HARMFUL = re.compile(
    r"findings|uncovered|lost_|missing|unplaced|gap|substitut|number_distance|loose_swaps"
    r"|(clean|nominal)_exchanges|new_name|recast"
)


def fit_forest(
    features: np.ndarray, labels: np.ndarray, weights: np.ndarray, seed: int, monotone: bool
) -> Forest:
    from sklearn.ensemble import HistGradientBoostingClassifier

    large = len(labels) > 20_000
    classifier = HistGradientBoostingClassifier(
        learning_rate=0.08 if large else 0.03,
        max_iter=300,
        max_depth=6 if large else 4,
        min_samples_leaf=int(np.clip(len(labels) // 20, 1, 30)),
        l2_regularization=5,
        max_features=0.3,
        monotonic_cst=[-1 if monotone and _HARMFUL.search(name) else 0 for name in feature_names()],
        early_stopping=False,
        random_state=seed,
    )
    # A label between 0 and 1 is given as two rows that share its weight.
    shares = np.concatenate([weights * labels, weights * (1 - labels)])
    rows = np.flatnonzero(shares)
    classifier.fit(features[rows % len(labels)], rows < len(labels), sample_weight=shares[rows])
    return Forest.from_classifier(classifier)
