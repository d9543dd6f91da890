"""`Changes`: the rules' findings, and boosted trees over them and the alignment's features."""

from collections.abc import Iterator
from functools import cache
from typing import Any, ClassVar

import numpy as np

from qgfast.experts.changes.forest.trees import Forest
from qgfast.experts.changes.rules._changes import Rules, feature_layout
from qgfast.experts.changes.word_lists.schemes import scheme_classes
from qgfast.experts.grammar.base import BaseGrammar
from qgfast.experts.protocol import Block, Finding
from qgfast.lexicon._pairs import Pairs
from qgfast.storage import Record, Stored, require, require_below
from qgfast.storage.shelf import Shelf
from qgfast.storage.upgrades import upgraded
from qgfast.trees._table import HashTable

KINDS = (
    "role_swap", "direction_swap", "negation", "number", "entity", "antonym", "modality",
    "dropped_content", "added_content",
)  # fmt: skip
_MATCHES, _CUE_BYTES = 13, 24


@cache
def feature_names() -> list[str]:
    def flatten(prefix: str, value: Any) -> Iterator[str]:
        if isinstance(value, float):
            yield prefix[1:]
        else:
            for name, item in value.items() if isinstance(value, dict) else enumerate(value):
                yield from flatten(f"{prefix}.{name}", item)

    return list(flatten("", feature_layout()))


class Cues(Stored):
    """The word lists, hashed. A model keeps its own copy."""

    kind = "cues"

    def __init__(self, record: Record) -> None:
        super().__init__(record)
        cue_keys, pair_keys = (record.array(f"{name}_keys", np.uint64) for name in ("cue", "pair"))
        matches = record.array("pair_matches", np.uint8, len(pair_keys))
        require(len(cue_keys) and len(pair_keys), "its word lists are empty")
        require_below(matches, _MATCHES, "matches")
        cues = record.array("cues", np.uint8, len(cue_keys), _CUE_BYTES).copy()  # now aligned
        self._tables = (HashTable(cue_keys), cues, HashTable(pair_keys), matches)

    def rules(self, classes: dict[str, np.ndarray]) -> Rules:
        return Rules(*self._tables, classes["parts"], classes["names"], classes["arcs"])


class Changes:
    kind: ClassVar[str] = "changes"
    revision: ClassVar[int] = 1

    def __init__(self, cues: Cues, classes: dict[str, np.ndarray], forest: Forest | None) -> None:
        self.cues, self._classes, self._forest = cues, classes, forest
        self._rules, self.shared = cues.rules(classes), (cues,)

    @classmethod
    def untrained(cls, cues: Cues, base: BaseGrammar) -> "Changes":
        """Make an expert that has findings and features, but no score yet."""
        return cls(cues, scheme_classes(*base.names), None)

    def with_forest(self, forest: Forest) -> "Changes":
        return Changes(self.cues, self._classes, forest)

    def to_record(self) -> Record:
        assert self._forest
        return Record(
            {"revision": self.revision, "features": feature_names()},
            self._classes,
            {"forest": self._forest.to_record()},
        )

    @classmethod
    def from_record(cls, record: Record, shelf: Shelf) -> "Changes":
        record = upgraded(record, cls.kind, cls.revision)
        cues, base = shelf.get(Cues), shelf.get(BaseGrammar)
        sizes = zip(("parts", "names", "arcs"), map(len, base.names), strict=True)
        classes = {name: record.array(name, np.uint8, size) for name, size in sizes}
        forest = Forest(record.parts["forest"])
        require(record.meta["features"] == feature_names(), "its features are not this release's")
        require(forest.width == len(feature_names()), "its trees have the wrong number of features")
        return cls(cues, classes, forest)

    def features(self, pairs: Pairs) -> np.ndarray:
        return self._rules.features(pairs)

    def columns(self, block: Block) -> np.ndarray:
        assert self._forest
        return self._forest.log_odds(self.features(block.pairs))[:, None]

    def vetoes(self, block: Block) -> np.ndarray:
        """No rule of the first revision is decisive."""
        return np.zeros((block.size, 2), bool)

    def findings(self, block: Block) -> Iterator[list[Finding]]:
        """Yield each pair's changes, in the order of the left text."""
        for rows in self._rules.findings(block.pairs):
            ordered = sorted(rows, key=lambda row: row[1:])
            yield [Finding(KINDS[kind], tokens) for kind, *tokens in ordered]
