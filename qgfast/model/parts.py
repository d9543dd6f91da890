"""What a model is made of, and how that is stored."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from qgfast.annotate.annotators import Annotator
from qgfast.annotate.builtin.annotator import BuiltinAnnotator
from qgfast.annotate.pipeline import SpacyAnnotator
from qgfast.errors import InputError
from qgfast.experts.changes.expert import Changes, Cues, Finding
from qgfast.experts.grammar.base import BaseGrammar
from qgfast.experts.grammar.grammar import Grammar
from qgfast.experts.overlap.expert import Overlap
from qgfast.lexicon._pairs import Pairs
from qgfast.lexicon.lexicon import Lexicon
from qgfast.storage import Record, Stored, require

_SHARED: tuple[type[Stored], ...] = (BuiltinAnnotator, SpacyAnnotator, Lexicon, BaseGrammar, Cues)


@dataclass(frozen=True, eq=False)
class Parts:
    annotator: Annotator | None
    lexicon: Lexicon
    grammar: Grammar
    overlap: Overlap
    changes: Changes | None
    weights: np.ndarray  # one for each expert, one for each extra column, and the bias
    training: dict[str, Any]  # the recipe, and what the development split chose
    threshold: float = 0.5
    extra: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.annotator and self.annotator.scheme != self.base.scheme:
            raise InputError(
                f"the annotator gives trees of scheme {self.annotator.scheme}, but the model "
                f"expects {self.base.scheme}; choose another, or train a model with this one"
            )

    @property
    def base(self) -> BaseGrammar:
        return self.grammar.layout.base

    @property
    def experts(self) -> dict[str, Any]:
        experts = {"grammar": self.grammar, "overlap": self.overlap, "changes": self.changes}
        return {name: expert for name, expert in experts.items() if expert}

    def log_odds(self, pairs: Pairs) -> np.ndarray:
        if not self.changes:
            return np.column_stack([self.grammar.log_odds(pairs), self.overlap.log_odds(pairs)])
        others = self.overlap.log_odds(pairs), self.changes.log_odds(pairs)
        return np.column_stack([self.grammar.tempered_log_odds(pairs), *others])

    def findings(self, pairs: Pairs) -> Iterable[list[Finding]]:
        return self.changes.findings(pairs) if self.changes else [[]] * pairs.size

    def to_record(self, *, beside_shipped: bool = False) -> Record:
        """Store everything. The package's own model names the files beside it instead."""
        record = Record(
            {"training": self.training, "threshold": self.threshold, "extra": list(self.extra)},
            {"weights": self.weights},
            {name: expert.to_record() for name, expert in self.experts.items()},
        )
        cues = self.changes.cues if self.changes else None
        for part in filter(None, (self.annotator, self.lexicon, self.base, cues)):
            if beside_shipped:
                record.meta.setdefault("shipped", {})[part.kind] = part.digest
            else:
                record.parts[part.kind] = part.to_record()
        return record

    @classmethod
    def from_record(cls, record: Record) -> "Parts":
        shared: dict[str, Any] = {}
        for reader in _SHARED:
            if reader.kind in record.parts:
                shared[reader.kind] = reader(record.parts[reader.kind])
            elif digest := record.meta.get("shipped", {}).get(reader.kind):
                shared[reader.kind] = reader.shipped()
                require(shared[reader.kind].digest == digest, f"its {reader.kind} was replaced")
        base, extra = shared["base-grammar"], tuple(map(str, record.meta["extra"]))
        changes = None
        if "changes" in record.parts:
            changes = Changes.from_record(record.parts["changes"], shared["cues"], base)
        require(isinstance(record.meta["training"]["recipe"], str), "it names no recipe")
        return cls(
            shared.get("annotator") or shared.get("spacy"),
            shared["lexicon"],
            Grammar.from_record(record.parts["grammar"], base),
            Overlap(record.parts["overlap"]),
            changes,
            record.array("weights", np.float64, 3 + bool(changes) + len(extra)),
            record.meta["training"],
            float(record.meta["threshold"]),
            extra,
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Parts.from_record, (self.to_record(),)
