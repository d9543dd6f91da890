"""`CleaningAnnotator`: any annotator, given clean text, with spans in the text as it was typed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from qgfast.annotate.annotators import Annotator
from qgfast.annotate.cleaning.cleaner import Cleaner
from qgfast.trees.strings import Strings
from qgfast.trees.trees import Trees


@dataclass(frozen=True, eq=False)
class CleaningAnnotator:
    annotator: Annotator
    cleaner: Cleaner
    terms: None = None

    @property
    def scheme(self) -> str:
        return self.annotator.scheme

    def cleaned(self, text: str) -> str:
        """Return the string that the annotator reads in place of `text`."""
        return self.cleaned_all([text])[0]

    def cleaned_all(self, texts: Sequence[str]) -> list[str]:
        return self.cleaner.clean_all(texts).texts

    def annotate(self, texts: Sequence[str]) -> Trees:
        texts = list(texts)
        clean = self.cleaner.clean_all(texts)
        trees = self.annotator.annotate(clean.texts)
        if clean.texts == texts:
            return trees
        starts, ends = clean.original_spans(trees.bounds, trees.starts, trees.ends)
        return replace(trees, texts=Strings.of(texts), starts=starts, ends=ends)
