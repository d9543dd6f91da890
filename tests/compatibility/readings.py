"""What is recorded of a frozen model: one function of the public API for each reading."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

Texts = Sequence[str]


def _extra(model: Any, count: int) -> Any:
    size = model.extra_columns
    return np.sin(np.arange(count * size)).reshape(count, size) if size else None


def _scores(model: Any, left: Texts, right: Texts, **options: Any) -> list[float]:
    return model.score(left, right, extra=_extra(model, len(left)), **options).tolist()


def _changes(model: Any, left: Texts, right: Texts) -> list[str]:
    return [
        " ".join("{}:{}-{}:{}-{}".format(c.kind, *c.left, *c.right) for c in why.changes)
        for why in model.explain_all(left, right, extra=_extra(model, len(left)))
    ]


def _phrase_explanations(model: Any, left: Texts, right: Texts) -> list[list[float]]:
    explanations = map(model.explain, left, right)
    return [[e.score, e.grammaticality, e.similarity, e.product, *e.hits] for e in explanations]


def _experts(model: Any, left: Texts, right: Texts) -> list[list[float]]:
    return np.column_stack(list(model.expert_log_odds(left, right).values())).tolist()


def _search(index: Any, _: Texts, queries: Texts) -> list[list[float]]:
    return [[found[0].index, found[0].score] for found in index.search(queries, top_k=1)]


READINGS: dict[str, Callable[[Any, Any, Any], list[Any]]] = {
    "score": _scores,
    "fluent score": lambda model, a, b: _scores(model, a, b, fluency_weight=0.25),
    "threshold": lambda model, a, b: [model.threshold],
    "experts": _experts,
    "changes": _changes,
    "log likelihood": lambda model, a, b: model.log_likelihood(a, b).tolist(),
    "base log likelihood": lambda model, a, b: model.base_log_likelihood(b).tolist(),
    "entails": lambda model, a, b: model.entails(a, b).tolist(),
    "search": _search,
    "grammaticality": lambda model, a, b: np.log(model.grammaticality(b)).tolist(),
    "hits": lambda model, a, b: model.hits(b).tolist(),
    "phrase explanation": _phrase_explanations,
}


def read(model: Any, reading: str, pairs: Sequence[Sequence[str]]) -> list[Any]:
    left, right = map(list, zip(*pairs, strict=True))
    return READINGS[reading](model, left, right)


def drifted(found: list[Any], expected: list[Any], tolerance: float = 1e-6) -> list[int]:
    """List the rows that differ. Values above 1, such as log-odds, get a relative tolerance."""
    assert np.shape(found) == np.shape(expected)
    if isinstance(expected[0], str):
        same = np.equal(found, expected, dtype=object).astype(bool)
    else:
        same = np.abs(np.subtract(found, expected)) <= tolerance * np.maximum(1, np.abs(expected))
    return np.flatnonzero(~same.reshape(len(expected), -1).all(axis=1)).tolist()
