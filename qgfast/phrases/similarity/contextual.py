"""Compare phrases by the features in their snippets."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from qgfast.phrases.corpus import _index
from qgfast.phrases.corpus.features import describe
from qgfast.phrases.corpus.index import KINDS, Index

MEASURES = ("model", "lin", "skew")


class Feature(NamedTuple):
    """A feature that two phrases share. Its `weight` is P(f|t) P(f|s) / P(f)."""

    kind: str
    relation: str
    expression: str
    weight: float


@dataclass(frozen=True, eq=False)
class Occurrences:
    """Where a batch of phrases stands in an index, and how common each feature there is.

    Phrase i starts at each of `places[spans[i, 0]:spans[i, 1]]` and has `spans[i, 2]` tokens.
    """

    index: Index
    places: np.ndarray
    spans: np.ndarray
    hits: np.ndarray
    priors: Mapping[str, np.ndarray]
    cap: int

    def compare(
        self, measure: str, kind: str, sources: np.ndarray, targets: np.ndarray
    ) -> np.ndarray:
        """Give one of `MEASURES` for pairs of phrases, from BOW, MOD or HAR features."""
        if kind == "har":
            return harmonic_mean(*(self.compare(measure, k, sources, targets) for k in KINDS))
        return self._run(kind, sources, targets, measure == "skew")[0][:, MEASURES.index(measure)]

    def shared(self, kind: str, source: int, target: int, most: int) -> list[Feature]:
        """List the largest terms of one pair's similarity factor."""
        _, counts = self._run(kind, np.array([source]), np.array([target]))
        ids = np.flatnonzero(counts.all(axis=0))
        weights = (counts[:, ids] / counts.sum(axis=1, keepdims=True)).prod(axis=0)
        weights /= self.priors[kind][ids]
        features = []
        for at in np.argsort(-weights, kind="stable")[:most]:
            name = self.index.frequencies[kind].vocabulary.strings[ids[at]]
            relation, expression = describe(name) if kind == "mod" else ("same sentence", name)
            features.append(Feature(kind, relation, expression, float(weights[at])))
        return features

    def _run(
        self, kind: str, sources: np.ndarray, targets: np.ndarray, skew: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        index, priors = self.index, self.priors[kind]
        seen, up = (index.bag, None) if kind == "bow" else (index.down, index.up)
        scratch = np.zeros((4, len(priors) + 1), np.int32)
        out = np.zeros((len(sources), len(MEASURES)))
        if len(self.places):
            corpus = (seen, up, index.parents, self.places, self.spans)
            _index.similarities(*corpus, sources, targets, self.cap, priors, skew, scratch, out)
        return out, scratch[:2]


def harmonic_mean(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    total = first + second
    return np.divide(2 * first * second, total, out=np.zeros_like(total), where=total > 0)
