"""`Version`: one of two documents, cut into pieces and ready to be compared."""

import os
import re
from typing import Any

from qgfast.documents.document import Document
from qgfast.documents.reading import read_document
from qgfast.errors import InputError, InputTypeError
from qgfast.explanations.parts import Span
from qgfast.passages.alignment import Pieces
from qgfast.passages.cutting import Cut, link_targets, words_of
from qgfast.passages.likeness import Weigher

_TICK = re.compile("[\u2610-\u2612\u2705\u2713-\u2718\u274c\u274e\U0001f300-\U0001faff]")
_WRAPPED_HYPHEN = re.compile(r"-(?<=\w-)[\r\n]+ *")


class Version:
    def __init__(self, given: object, name: str, weigher: Weigher) -> None:
        self.document = _as_document(given, name)
        self.cut = Cut(self.document.text)
        self.wordings = self.cut.wordings()
        texts = [_WRAPPED_HYPHEN.sub("-", text) for text in self.wordings]
        self.plain = [
            " ".join((text if piece.kind == "code" else cleaned or text).split())
            for piece, text, cleaned in zip(
                self.cut.pieces, texts, weigher.clean(texts), strict=True
            )
        ]

    def pieces(self) -> Pieces:
        keys = [self.key(range(i, i + 1)) for i in range(len(self.cut))]
        return Pieces(keys, lambda i: words_of(self.plain[i]))

    def key(self, run: range) -> tuple[str, ...]:
        """Return what is equal in two runs that say the same in the same words."""
        links = [target for i in run for target in link_targets(self.wordings[i])]
        return " ".join(self.plain[run.start : run.stop]), *links, *self.ticks(run)

    def ticks(self, run: range) -> list[str]:
        """Cleaning drops pictographs, but in a table they are the content."""
        rows = (self.wordings[i] for i in run if self.cut.pieces[i].kind == "row")
        return [tick for row in rows for tick in _TICK.findall(row)]

    def has_code(self, run: range) -> bool:
        return any(self.cut.pieces[i].kind == "code" for i in run)

    def body(self, run: range) -> int:
        return self.cut.pieces[run[0]].body

    def span(self, run: range) -> Span:
        return Span(self.cut.pieces[run[0]].start, self.cut.pieces[run[-1]].end)

    def fields(self, side: str, run: range) -> dict[str, Any]:
        if not run:
            return {side: None}
        span, line = self.span(run), self.document.number_at(self.body(run))
        return {side: span, f"{side}_text": self.document.text[slice(*span)], f"{side}_line": line}


def _as_document(given: object, name: str) -> Document:
    if isinstance(given, Document):
        return given
    if isinstance(given, str):
        return Document.of_text(given, name)
    if isinstance(given, os.PathLike):
        return read_document(given)
    if given is None or (isinstance(given, float) and given != given):
        raise InputError(f"the {name} document is missing ({given}); give its text")
    raise InputTypeError(
        f"the {name} document is {type(given).__name__}; give one str, or a file's pathlib.Path"
    )
