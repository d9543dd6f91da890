"""Compare two documents: align their pieces, and ask the model only about those that differ."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Protocol

from rapidfuzz.distance import Postfix, Prefix

from qgfast.documents.diff import Diff
from qgfast.documents.document import Document
from qgfast.documents.reading import read_document
from qgfast.documents.units import Unit
from qgfast.errors import InputError, InputTypeError
from qgfast.explanations.parts import Change, Span
from qgfast.parallel import thread_count, with_progress
from qgfast.passages.alignment import FIRM, Bead, Pieces, align
from qgfast.passages.cutting import Cut, link_targets, words_of
from qgfast.passages.evidence import Source
from qgfast.passages.likeness import Weigher

_PAIRS_AT_ONCE = 256
_TICK = re.compile("[\u2610-\u2612\u2705\u2713-\u2718\u274c\u274e\U0001f300-\U0001faff]")
_WRAPPED_HYPHEN = re.compile(r"-(?<=\w-)[\r\n]+ *")
_ABOUT_THE_SAME = 0.5  # the coverage from which an unsupported claim alters its evidence


class Scorer(Protocol):
    """What a comparison needs of `Model`."""

    @property
    def threshold(self) -> float: ...
    @property
    def signature(self) -> str: ...
    def explain_all(self, left: Any, right: Any, *, n_jobs: int, on_error: str) -> list[Any]: ...
    def entails(self, left: Any, right: Any, *, n_jobs: int, on_error: str) -> Any: ...


class Verdict(NamedTuple):
    score: float
    changes: list[Change]  # with spans in the whole documents


class _Side:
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


@dataclass(frozen=True)
class Comparer:
    model: Scorer
    weigher: Weigher
    n_jobs: int = 1
    progress: bool = False

    def compare(self, a: object, b: object, one_way: bool) -> Diff:
        thread_count(self.n_jobs)
        left, right = _Side(a, "left", self.weigher), _Side(b, "right", self.weigher)
        units = list((self._supported if one_way else self._aligned)(left, right))
        model = self.model
        return Diff(units, left.document, right.document, model.threshold, model.signature, one_way)

    def _aligned(self, left: _Side, right: _Side) -> Iterator[Unit]:
        beads = align(left.pieces(), right.pieces(), self.weigher)
        for bead in beads:
            if bead.left and bead.right and not bead.identical:  # perhaps only cut differently
                bead.identical = left.key(bead.left) == right.key(bead.right)
        asked = [(b.left, b.right) for b in beads if b.left and b.right and not b.identical]
        verdicts = dict(zip(asked, self._judge(left, right, asked), strict=True))

        def unit(status: str, bead: Bead, verdict: Verdict) -> Unit:
            sides = left.fields("left", bead.left) | right.fields("right", bead.right)
            return Unit(status, **sides, **verdict._asdict(), moved=bead.moved)

        for bead in beads:
            verdict = verdicts.get((bead.left, bead.right), Verdict(float(bead.identical), []))
            if bead.identical or (bead.left and bead.right and self._passes(verdict.score)):
                kept = "equal" if bead.identical else "reworded"
                yield unit("moved" if bead.moved else kept, bead, verdict)
            elif bead.likeness >= FIRM or _both_short(left, right, bead):
                yield unit("changed", bead, verdict)
            else:
                for i in bead.left:
                    yield unit("removed", Bead(range(i, i + 1), range(0)), Verdict(0.0, []))
                for j in bead.right:
                    yield unit("added", Bead(range(0), range(j, j + 1)), Verdict(0.0, []))

    def _supported(self, left: _Side, right: _Side) -> Iterator[Unit]:
        """Judge each right piece by its evidence on the left."""
        quoted = {key: i for i, key in reversed(list(enumerate(left.pieces().keys)))}
        keys, source = right.pieces().keys, Source(left.cut, self.weigher)
        claims = [j for j, key in enumerate(keys) if key not in quoted and len(left.cut)]
        evidence = dict(zip(claims, source.find([right.wordings[j] for j in claims]), strict=True))
        pairs = [(j, premise) for j in claims for premise in source.readings(evidence[j])]
        scores = dict.fromkeys(claims, 0.0)
        for chunk in self._chunks(pairs):
            texts = [premise for _, premise in chunk], [right.wordings[j] for j, _ in chunk]
            found = self.model.entails(*texts, n_jobs=self.n_jobs, on_error="nan").tolist()
            for (j, _), score in zip(chunk, found, strict=True):
                scores[j] = max(scores[j], score)  # which passes over NaN
        altered = [
            (range(evidence[j].pieces[0], evidence[j].pieces[0] + 1), range(j, j + 1))
            for j in claims
            if not self._passes(scores[j]) and evidence[j].coverage >= _ABOUT_THE_SAME
        ]
        verdicts = self._judge(left, right, altered)
        reasons = {run[0]: v.changes for (_, run), v in zip(altered, verdicts, strict=True)}
        for j, key in enumerate(keys):
            if key in quoted:
                status, score, pieces = "equal", 1.0, [quoted[key]]
            else:
                score, pieces = scores.get(j, 0.0), evidence[j].pieces if j in evidence else []
                status = "changed" if j in reasons else "added"
                status = "reworded" if j in evidence and self._passes(score) else status
            best = range(pieces[0], pieces[0] + 1) if status != "added" else range(0)
            related = status != "added" or (j in evidence and evidence[j].coverage > FIRM)
            yield Unit(
                status,
                score=score,
                changes=[c for c in reasons.get(j, []) if c.kind != "dropped_content"],
                evidence=[left.span(range(i, i + 1)) for i in sorted(pieces) if related],
                **left.fields("left", best),
                **right.fields("right", range(j, j + 1)),
            )

    def _judge(self, left: _Side, right: _Side, runs: list[tuple[range, range]]) -> list[Verdict]:
        """Explain each distinct pair once. What the model cannot read is a change."""
        texts = [(left.cut.wording(a), right.cut.wording(b)) for a, b in runs]
        code = [left.has_code(a) or right.has_code(b) for a, b in runs]
        prose = dict.fromkeys(pair for pair, exact in zip(texts, code, strict=True) if not exact)
        found: dict[tuple[str, str], Verdict] = {}
        for chunk in self._chunks(list(prose)):
            sides = zip(*chunk, strict=True)
            made = self.model.explain_all(*sides, n_jobs=self.n_jobs, on_error="nan")
            found |= {p: Verdict(e.score, e.changes) for p, e in zip(chunk, made, strict=True) if e}
        verdicts = []
        for (a, b), pair, exact in zip(runs, texts, code, strict=True):
            if exact or pair not in found or left.ticks(a) != right.ticks(b):
                score, changes = 0.0, [_edit("literal", *pair)]
            else:
                score, changes = found[pair]
            starts = left.body(a), right.body(b)
            changes = [_shifted(c, starts, left.document, right.document) for c in changes]
            verdicts.append(Verdict(score, changes))
        return verdicts

    def _chunks(self, pairs: list[Any]) -> Iterator[list[Any]]:
        starts = range(0, len(pairs), _PAIRS_AT_ONCE)
        for start in with_progress(starts, "comparing", self.progress, len(starts)):
            yield pairs[start : start + _PAIRS_AT_ONCE]

    def _passes(self, score: float) -> bool:
        return score >= self.model.threshold


def _both_short(left: _Side, right: _Side, bead: Bead) -> bool:
    """A name or a date that replaces another has no word in common with it."""
    sides = (left, bead.left), (right, bead.right)
    return all(len(run) == 1 and len(side.plain[run[0]].split()) <= 4 for side, run in sides)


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


def _edit(kind: str, a: str, b: str) -> Change:
    """Point at what lies between the words that two texts begin and end with."""
    start = Prefix.similarity(a, b)
    while start and a[start - 1].isalnum():
        start -= 1
    kept = Postfix.similarity(a[start:], b[start:])
    while kept and a[-kept].isalnum():
        kept -= 1
    return Change(kind, Span(start, len(a) - kept), Span(start, len(b) - kept), "", "")


def _shifted(change: Change, starts: tuple[int, int], left: Document, right: Document) -> Change:
    a, b = (
        Span(span.start + start, span.end + start)
        for span, start in zip((change.left, change.right), starts, strict=True)
    )
    old, new = left.text[slice(*a)], right.text[slice(*b)]
    return replace(change, left=a, right=b, left_text=old, right_text=new)
