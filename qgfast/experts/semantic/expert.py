"""`Semantic`: whether each text entails the other, and which words say that it does not."""

from typing import ClassVar

import numpy as np

from qgfast.experts.changes.expert import Changes
from qgfast.experts.changes.features import feature_columns
from qgfast.experts.grammar.base import BaseGrammar
from qgfast.experts.product import logistic
from qgfast.experts.protocol import Block
from qgfast.experts.semantic.network import ONE, SemanticNetwork, squashed
from qgfast.storage import Record
from qgfast.storage.shelf import Shelf
from qgfast.storage.upgrades import upgraded
from qgfast.vectors.words import WordVectors


class Semantic:
    """The network also reads the features of `changes`, which a block computes only once."""

    kind: ClassVar[str] = "semantic"
    revision: ClassVar[int] = 1

    def __init__(
        self, network: SemanticNetwork, vectors: WordVectors, changes: Changes, base: BaseGrammar
    ) -> None:
        self.shared, self._changes = (network, vectors), changes
        self._features = feature_columns(network.features)
        self._kernel, self._scale = network.kernel(vectors, base.names), network.output_scale / ONE

    @classmethod
    def shipped(cls, changes: Changes, base: BaseGrammar) -> "Semantic":
        return cls(SemanticNetwork.shipped(), WordVectors.shipped(), changes, base)

    def to_record(self) -> Record:
        return Record({"revision": self.revision})

    @classmethod
    def from_record(cls, record: Record, shelf: Shelf) -> "Semantic":
        upgraded(record, cls.kind, cls.revision)
        network, vectors = shelf.get(SemanticNetwork), shelf.get(WordVectors)
        return cls(network, vectors, shelf.experts[Changes.kind], shelf.get(BaseGrammar))

    def columns(self, block: Block) -> np.ndarray:
        directions = self._run(block) * self._scale
        return np.column_stack([directions.min(axis=1), directions])

    def harms(self, block: Block) -> list[tuple[np.ndarray, np.ndarray]]:
        """Return the chance that each token changes the meaning, by pair and side."""
        sizes = [block.left.lengths[block.left_rows], block.right.lengths[block.right_rows]]
        ends = np.column_stack(sizes).cumsum()
        log_odds = np.empty(ends[-1], np.int16)
        self._run(block, log_odds)
        texts = np.split(logistic(log_odds * self._scale), ends[:-1])
        return list(zip(texts[::2], texts[1::2], strict=True))

    def _run(self, block: Block, harms: np.ndarray | None = None) -> np.ndarray:
        features = squashed(self._changes.block_features(block)[:, self._features])
        return self._kernel.run(block.pairs, features, harms)
