"""What the report and the redline both show of a unit: its marked words, and its reasons."""

import re
from collections.abc import Iterator
from itertools import groupby

from rapidfuzz.distance import Indel

from qgfast.documents.units import Comparison, Unit
from qgfast.explanations.parts import Change, Span
from qgfast.explanations.terminal import printable

PLAIN, REWORDED, MINOR, MAJOR = range(4)

_TOKEN = re.compile(r"\w+|[^\w\s]")
_RULE_CHARACTERS = " \t\r\n-=_*~|:+`"
_SEVERE, _NAMED = 0.5, 3
_MOST_TOKENS = 5000  # beyond which the words that differ are not sought


def reasons(unit: Unit) -> list[Change]:
    """Return the changes to show, the worst first. A changed unit always shows its worst."""
    if unit.status != "changed":
        return []
    ordered = sorted(unit.changes, key=lambda change: -change.severity)
    return ordered[:1] + [change for change in ordered[1:] if change.severity >= _SEVERE / 2]


def named_reasons(unit: Unit) -> list[Change]:
    """Return the few that are also spelled out. The rest are only marked in the text."""
    distinct: dict[tuple[str, str, str], Change] = {}
    for change in reasons(unit):
        distinct.setdefault((change.kind, change.left_text, change.right_text), change)
    return [*distinct.values()][:_NAMED]


def is_major(unit: Unit, change: Change) -> bool:
    return change.severity >= min(_SEVERE, max(other.severity for other in unit.changes))


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def shown(diff: Comparison, unit: Unit) -> tuple[list[Span], list[Span]]:
    """Return the spans to show on each side, without the rules and fences that trail them."""
    lefts, rights = (unit.evidence if diff.one_way else (unit.left,)), (unit.right,)
    return (
        [_trimmed(diff.left.text, span) for span in lefts if span],
        [_trimmed(diff.right.text, span) for span in rights if span],
    )


def runs(diff: Comparison, unit: Unit, side: int, span: Span) -> Iterator[tuple[int, str]]:
    """Cut a span into printable runs, each with how strongly it is marked."""
    texts, spans = (diff.left.text, diff.right.text), (unit.left, unit.right)
    text, other = texts[side][slice(*span)], spans[1 - side]
    if not other or unit.status == "equal":
        yield PLAIN, one_line(text)
        return
    levels = [PLAIN] * len(text)

    def mark(start: int, end: int, level: int) -> None:
        for at in range(max(start, 0), min(end, len(text))):
            levels[at] = max(levels[at], level)

    if not diff.one_way:
        for start, end in _differing(text, texts[1 - side][slice(*other)]):
            mark(start, end, REWORDED)
    for change in reasons(unit):
        start, end = (change.left, change.right)[side]
        mark(start - span.start, end - span.start, MAJOR if is_major(unit, change) else MINOR)
    at = 0
    for level, group in groupby(levels):
        size = len(list(group))
        yield level, printable(re.sub(r"\s+", " ", text[at : at + size]))
        at += size


def _differing(text: str, other: str) -> Iterator[tuple[int, int]]:
    tokens, others = list(_TOKEN.finditer(text)), _TOKEN.findall(other.lower())
    if len(tokens) + len(others) <= _MOST_TOKENS:
        for edit in Indel.opcodes([token[0].lower() for token in tokens], others):
            if edit.tag == "delete":
                yield tokens[edit.src_start].start(), tokens[edit.src_end - 1].end()


def _trimmed(text: str, span: Span) -> Span:
    lines = text[slice(*span)].splitlines(keepends=True)
    start, end = span
    while len(lines) > 1 and not lines[0].strip(_RULE_CHARACTERS):
        start += len(lines.pop(0))
    while len(lines) > 1 and (not lines[-1].strip(_RULE_CHARACTERS) or lines[-1].startswith("```")):
        end -= len(lines.pop())
    return Span(start, start + len(text[start:end].rstrip()))
