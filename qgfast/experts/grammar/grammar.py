"""`Grammar`: G_p and G_n at one setting of their parameters."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from qgfast.experts.grammar._grammar import Inference
from qgfast.experts.grammar.base import BaseGrammar
from qgfast.experts.grammar.parameters import Layout, Tables, check_ablations
from qgfast.lexicon._pairs import Pairs
from qgfast.storage import Record

_FULL_WEIGHT_TOKENS = 100  # two long sentences


class Alignment(NamedTuple):
    """For each right word: its left word in the best alignment (0 for the wall), and more."""

    sources: np.ndarray
    configurations: np.ndarray
    masks: np.ndarray
    posteriors: np.ndarray  # [right word, left word or the wall], over all alignments


class Grammar:
    def __init__(self, layout: Layout, theta: np.ndarray) -> None:
        self.layout, self.theta = layout, theta
        self.tables = layout.tables(theta)

    def to_record(self) -> Record:
        return Record({"ablated": list(self.layout.ablated)}, {"theta": self.theta})

    @classmethod
    def from_record(cls, record: Record, base: BaseGrammar) -> "Grammar":
        layout = Layout(base, check_ablations(record.meta["ablated"]))
        return cls(layout, record.array("theta", np.float64, layout.size))

    def log_odds(self, pairs: Pairs) -> np.ndarray:
        return self.score(pairs)[0]

    def tempered_log_odds(self, pairs: Pairs) -> np.ndarray:
        """Return log-odds that stop growing with length, so that they cannot drown other experts.

        Every shared word adds to the grammar's evidence, but one changed word is still a change.
        """
        return self.log_odds(pairs) * np.minimum(1, _FULL_WEIGHT_TOKENS / pairs.token_counts())

    def score(self, pairs: Pairs) -> tuple[np.ndarray, np.ndarray]:
        """Return the log-odds of Eq. 1, and the log terms of Eq. 2 by [pair, direction, class].

        The terms leave out valence and unigrams, which are the same in all four.
        """
        log_odds, terms = np.empty(pairs.size), np.empty((pairs.size, 2, 2))
        base = self.layout.base.log_priors
        Inference(self.tables, pairs).score(base, self.theta[-1], terms, log_odds)
        return log_odds, terms

    def gradient(self, pairs: Pairs, terms: np.ndarray, slopes: np.ndarray) -> np.ndarray:
        """Return the gradient of the sum over pairs of `slopes` times the log-odds."""
        shares = np.exp(terms - np.logaddexp(terms[:, :1], terms[:, 1:]))
        counts = self._zeros()
        Inference(self.tables, pairs).count(shares * slopes[:, None, None] * [1, -1], counts)
        return self.layout.gradient(self.tables, counts, slopes.sum())

    def align(self, pairs: Pairs) -> Iterator[Alignment]:
        for links, posteriors in Inference(self.tables, pairs).align(self._zeros()):
            yield Alignment(links[:, 0], links[:, 1], links[:, 2], posteriors)

    def _zeros(self) -> Tables:
        return Tables(*map(np.zeros_like, self.tables))
