"""Refit a model's products to a user's labels."""

from dataclasses import replace

import numpy as np

from qgfast.experts.calibration import refit, threshold_for
from qgfast.experts.protocol import SAME
from qgfast.model.opinions import Opinions, product
from qgfast.model.parts import Parts


def calibrated(
    parts: Parts,
    opinions: Opinions,
    extra: np.ndarray,
    names: tuple[str, ...],
    labels: np.ndarray,
    precision: float | None,
) -> Parts:
    """Refit the fast product and the cascade's, each on every pair that it could be asked about."""
    count, cascade = len(parts.experts), parts.cascade
    rows = _fittable(~opinions.vetoes.any(axis=1), labels)
    weights = refit(opinions.values[rows], extra[rows], labels[rows], parts.weights[:count])
    if cascade:
        values = np.column_stack([opinions.values, np.nan_to_num(opinions.verified[:, SAME])])
        rows = _fittable(rows & opinions.was_verified, labels)
        verified = refit(values[rows], extra[rows], labels[rows], cascade.weights[: count + 1])
        cascade = replace(cascade, weights=verified)
    parts = replace(parts, weights=weights, extra=names, cascade=cascade, threshold=0.5)
    if precision is None:
        return parts
    scores = routed_scores(parts, opinions, extra) * ~opinions.vetoes.any(axis=1)
    return replace(parts, threshold=threshold_for(precision, scores, labels))


def routed_scores(parts: Parts, opinions: Opinions, extra: np.ndarray) -> np.ndarray:
    """Score pairs that were all verified as `score` would, which verifies only some."""
    if parts.cascade:
        asked = parts.cascade.is_unsure(opinions.values) & ~opinions.vetoes.any(axis=1)
        opinions = replace(opinions, verified=np.where(asked[:, None], opinions.verified, np.nan))
    return product(parts, opinions, extra)


def _fittable(rows: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Keep a choice of rows only if it leaves both labels."""
    return rows if len(set(labels[rows].tolist())) == 2 else np.ones(len(labels), bool)
