"""The parts that the shipped model is built on, and that its scripts do not fit."""

from typing import Any, NamedTuple

from qgfast.annotate.builtin.annotator import BuiltinAnnotator
from qgfast.annotate.cleaning.annotator import CleaningAnnotator
from qgfast.annotate.cleaning.cleaner import Cleaner
from qgfast.experts.changes.expert import Changes, Cues
from qgfast.experts.grammar.base import BaseGrammar


class Fixed(NamedTuple):
    annotator: Any  # a CleaningAnnotator, which stands in for an annotator
    base: BaseGrammar
    changes: Changes

    @classmethod
    def shipped(cls) -> "Fixed":
        annotator = CleaningAnnotator(BuiltinAnnotator.shipped(), Cleaner.current())
        base = BaseGrammar.shipped()
        return cls(annotator, base, Changes.untrained(Cues.shipped(), base))
