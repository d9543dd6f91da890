"""Order candidates by score."""

from collections.abc import Sequence
from numbers import Integral
from typing import NamedTuple

import numpy as np

from qgfast.errors import InputError


class Ranked(NamedTuple):
    """A candidate, with its position in the input."""

    index: int  # type: ignore[assignment]
    score: float
    text: str


def ranked(scores: np.ndarray, texts: Sequence[str], top_k: int | None) -> list[Ranked]:
    """List candidates best first, ties in input order and unscored ones last."""
    if top_k is not None and (not isinstance(top_k, Integral) or top_k < 0):
        raise InputError(f"top_k is {top_k!r}; give a whole number from 0 up, or None for all")
    order = np.argsort(-scores, kind="stable")[:top_k].tolist()
    return [Ranked(index, float(scores[index]), texts[index]) for index in order]
