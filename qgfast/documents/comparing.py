"""Compare two documents: align their pieces, and ask the model only about those that differ."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, NamedTuple, Protocol

import numpy as np
from rapidfuzz.distance import Postfix, Prefix

from qgfast.documents.diff import Diff
from qgfast.documents.document import Document
from qgfast.documents.units import Unit
from qgfast.documents.version import Version
from qgfast.explanations.parts import Change, Span
from qgfast.parallel import thread_count, with_progress
from qgfast.passages.alignment import FIRM, Bead, align
from qgfast.passages.evidence import Source, best_reading
from qgfast.passages.likeness import Weigher

_PAIRS_AT_ONCE = 256
_WORTH_WIDENING = 0.45  # likeness, which unrelated pieces seldom reach
_ABOUT_THE_SAME = 0.5  # the coverage from which an unsupported claim alters its evidence

Runs = tuple[range, range]  # pieces on the left, and on the right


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


@dataclass(frozen=True)
class Comparer:
    model: Scorer
    weigher: Weigher
    n_jobs: int = 1
    progress: bool = False

    def compare(self, a: object, b: object, one_way: bool) -> Diff:
        thread_count(self.n_jobs)
        left, right = Version(a, "left", self.weigher), Version(b, "right", self.weigher)
        units = list((self._supported if one_way else self._aligned)(left, right))
        model = self.model
        return Diff(units, left.document, right.document, model.threshold, model.signature, one_way)

    def _aligned(self, left: Version, right: Version) -> Iterator[Unit]:
        beads = align(left.pieces(), right.pieces(), self.weigher)
        for bead in beads:
            if bead.left and bead.right and not bead.identical:  # perhaps only cut differently
                bead.identical = left.key(bead.left) == right.key(bead.right)
        asked = [(b.left, b.right) for b in beads if b.left and b.right and not b.identical]
        verdicts = dict(zip(asked, self._judge(left, right, asked), strict=True))

        failed = {runs for runs, verdict in verdicts.items() if not self._passes(verdict.score)}
        beads = [
            part
            for bead in beads
            for part in (
                _taken_apart(bead)
                if (bead.left, bead.right) in failed and not _are_versions(left, right, bead)
                else [bead]
            )
        ]
        for bead in self._widened(left, right, beads, verdicts):
            verdict = verdicts.get((bead.left, bead.right), Verdict(float(bead.identical), []))
            if not (bead.left and bead.right):
                status = "removed" if bead.left else "added"
            elif bead.identical or self._passes(verdict.score):
                status = "moved" if bead.moved else "equal" if bead.identical else "reworded"
            else:
                status = "changed"
            sides = left.fields("left", bead.left) | right.fields("right", bead.right)
            yield Unit(status, **sides, **verdict._asdict(), moved=bead.moved)

    def _widened(
        self, left: Version, right: Version, beads: list[Bead], verdicts: dict[Runs, Verdict]
    ) -> list[Bead]:
        """Try each failed bead with the loose pieces beside it: a free split shares few words."""
        loose = [{i for b in beads if not b.right for i in b.left}]
        loose += [{j for b in beads if not b.left for j in b.right}]
        options = [
            (bead, runs)
            for bead in beads
            if bead.likeness >= _WORTH_WIDENING
            and (old := verdicts.get((bead.left, bead.right)))
            and not self._passes(old.score)
            for runs in product(_wider(bead.left, loose[0]), _wider(bead.right, loose[1]))
            if (runs[0] == bead.left) != (runs[1] == bead.right)
        ]
        tried = zip(options, self._judge(left, right, [runs for _, runs in options]), strict=True)
        widened = set()
        for (bead, runs), verdict in sorted(tried, key=lambda each: -each[1].score):
            taken = {*runs[0]} - {*bead.left}, {*runs[1]} - {*bead.right}
            free = taken[0] <= loose[0] and taken[1] <= loose[1]
            if free and id(bead) not in widened and self._passes(verdict.score):
                (bead.left, bead.right), verdicts[runs] = runs, verdict
                widened.add(id(bead))
                loose[0] -= taken[0]
                loose[1] -= taken[1]
        return [
            b for b in beads if (b.left and b.right) or (b.left or b.right)[0] in loose[not b.left]
        ]

    def _supported(self, left: Version, right: Version) -> Iterator[Unit]:
        """Judge each right piece by its evidence on the left."""
        quoted = {key: i for i, key in reversed(list(enumerate(left.pieces().keys)))}
        keys, source = right.pieces().keys, Source(left.cut, self.weigher)
        claims = [j for j, key in enumerate(keys) if key not in quoted and len(left.cut)]
        evidence = dict(zip(claims, source.find([right.wordings[j] for j in claims]), strict=True))
        pairs = [(j, premise) for j in claims for premise in source.readings(evidence[j])]
        readings: dict[int, list[float]] = {j: [] for j in claims}
        for chunk in self._chunks(pairs):
            texts = [premise for _, premise in chunk], [right.wordings[j] for j, _ in chunk]
            found = self.model.entails(*texts, n_jobs=self.n_jobs, on_error="nan").tolist()
            for (j, _), score in zip(chunk, found, strict=True):
                readings[j].append(score)
        scores = {j: best_reading(np.array(each)) for j, each in readings.items()}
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

    def _judge(self, left: Version, right: Version, runs: list[Runs]) -> list[Verdict]:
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


def _are_versions(left: Version, right: Version, bead: Bead) -> bool:
    """Tell an edit from a replacement. A name that replaces another shares no word with it."""
    sides = (left, bead.left), (right, bead.right)
    short = all(len(run) == 1 and len(side.plain[run[0]].split()) <= 4 for side, run in sides)
    return short or bead.likeness >= FIRM


def _taken_apart(bead: Bead) -> list[Bead]:
    removed = [Bead(range(i, i + 1), range(0)) for i in bead.left]
    return removed + [Bead(range(0), range(j, j + 1)) for j in bead.right]


def _wider(run: range, loose: set[int]) -> list[range]:
    """Return the run, and the run with one or two loose pieces next to it."""
    found = []
    for before, after in ((0, 0), (1, 0), (0, 1), (1, 1), (2, 0), (0, 2)):
        wider = range(run.start - before, run.stop + after)
        if {*wider} - {*run} <= loose:
            found.append(wider)
    return found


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
