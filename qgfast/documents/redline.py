"""A comparison as one HTML page. It has no script and loads nothing."""

import html
import zlib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from itertools import groupby

from qgfast.documents.marks import MAJOR, MINOR, REWORDED, named_reasons, one_line, runs, shown
from qgfast.documents.units import DIFFERENCES, STATUSES, Comparison, Unit
from qgfast.explanations.parts import Change

_SIGNS = {"changed": "≠", "added": "+", "removed": "−", "moved": "↕", "reworded": "≈", "equal": "="}
_MARKS = {
    REWORDED: '<span class="other">{}</span>',
    MINOR: '<mark class="minor">{}</mark>',
    MAJOR: "<mark>{}</mark>",
}
_FOLDED_FROM = 3  # equal units in a row
_LISTED, _EXCERPT = 5, 70  # the summary's changes, and characters of each one's words


def as_page(diff: Comparison) -> str:
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        '<meta http-equiv="Content-Security-Policy" '
        "content=\"default-src 'none'; style-src 'unsafe-inline'\">"
        f"<title>{_text(diff.left.name)} against {_text(diff.right.name)}: {diff.verdict}</title>"
        "<style>body {margin: 0} @page {margin: 15mm}</style>"
        f"</head><body>{as_fragment(diff)}</body></html>\n"
    )


def as_fragment(diff: Comparison) -> str:
    page = _Page(diff)
    names = "".join(f"<div>{_text(document.name)}</div>" for document in (diff.left, diff.right))
    return (
        f'<div class="qgfast-redline"><style>{_style()}</style>{page.summary()}'
        f'<div class="names">{names}</div>\n{"".join(page.rows())}'
        f"<footer>A unit passes from a score of {diff.threshold:.2f}. The model can be wrong: "
        f"read what matters. {_text(diff.signature)}</footer></div>"
    )


@cache
def _style() -> str:
    return files(__package__).joinpath("redline.css").read_text("utf-8")


class _Page:
    def __init__(self, diff: Comparison) -> None:
        self._diff = diff
        self._flagged = [unit for unit in diff.units if unit.status in DIFFERENCES]
        self._numbers = {id(unit): number for number, unit in enumerate(self._flagged, 1)}
        # A notebook may show several of these, so their anchors must differ.
        content = f"{diff.one_way}{diff.signature}{diff.left.text}\0{diff.right.text}"
        self._anchor = f"qg{zlib.crc32(content.encode('utf-8', 'surrogatepass')):08x}"

    def summary(self) -> str:
        diff = self._diff
        counts = "".join(
            f'<li class="{status}"><b>{_SIGNS[status]}</b> {count:,} {diff.label(status)}</li>'
            for status, count in diff.counts.items()
            if count
        )
        worst = sorted(self._flagged, key=lambda unit: (STATUSES.index(unit.status), unit.score))
        items = "".join(
            f'<li><a href="#{self._anchor}-{self._numbers[id(unit)]}">{self._place(unit)}</a> '
            f"{self._gist(unit)}</li>"
            for unit in worst[:_LISTED]
        )
        first = f'<a class="first" href="#{self._anchor}-1">Go to the first change ↓</a>'
        return (
            f'<header id="{self._anchor}-0"><h1>{diff.verdict.capitalize()}</h1>'
            f'<ul class="counts">{counts}</ul>'
            + (f"<h2>Look first at</h2><ol>{items}</ol>{first}" if items else "")
            + "</header>"
        )

    def rows(self) -> Iterator[str]:
        for equal, group in groupby(self._diff.units, lambda unit: unit.status == "equal"):
            rows = [self._row(unit) for unit in group]
            if equal and len(rows) >= _FOLDED_FROM:
                # The last stays in view, since it is often the heading of what follows.
                label = f"<summary>{len(rows) - 1:,} equal units</summary>"
                rows = [f"<details>{label}{''.join(rows[:-1])}</details>", rows[-1]]
            yield from rows

    def _row(self, unit: Unit) -> str:
        diff, number = self._diff, self._numbers.get(id(unit))
        cells = "".join(self._cell(unit, side) for side in (0, 1))
        if unit.status == "equal":
            return f'<div class="unit equal">{cells}</div>\n'
        status = diff.label(unit.status) + " and moved" * (unit.moved and unit.status != "moved")
        why = f'<b class="status">{_SIGNS[unit.status]} {status}</b>'
        if unit.moved:
            why += f"<span>from {diff.left.counted_in} {unit.left_line}</span>"
        why += "".join(map(_reason, named_reasons(unit)))
        if number is None:
            return f'<div class="unit {unit.status}"><div class="why">{why}</div>{cells}</div>\n'
        if 0 < unit.score < 1:
            why += f'<span class="score">score {unit.score:.2f}</span>'
        total = len(self._flagged)
        following = (number + 1, "next ↓") if number < total else (0, "summary ↑")
        jumps = (
            f'<nav>{number:,} of {total:,} <a href="#{self._anchor}-{number - 1}" '
            f'aria-label="previous change">↑</a> <a class="next" '
            f'href="#{self._anchor}-{following[0]}">{following[1]}</a></nav>'
        )
        return (
            f'<section class="unit {unit.status}" id="{self._anchor}-{number}">'
            f'<div class="why">{why}{jumps}</div>{cells}</section>\n'
        )

    def _cell(self, unit: Unit, side: int) -> str:
        diff, paragraphs = self._diff, []
        document, spans = (diff.left, diff.right)[side], shown(diff, unit)[side]
        for span in spans:
            words = "".join(
                _MARKS.get(level, "{}").format(html.escape(text))
                for level, text in runs(diff, unit, side, span)
            )
            if unit.status == ("removed", "added")[side]:
                words = ("<del>{}</del>", "<ins>{}</ins>")[side].format(words)
            place = f'<i title="{document.counted_in}">{document.number_at(span.start)}</i>'
            paragraphs.append(f'<p>{place}<span dir="auto">{words}</span></p>')
        return f'<div class="{("left", "right")[side]}">{"".join(paragraphs)}</div>'

    def _place(self, unit: Unit) -> str:
        if unit.right_line is None:
            return f"old {self._diff.left.counted_in} {unit.left_line}"
        return f"{self._diff.right.counted_in} {unit.right_line}"

    def _gist(self, unit: Unit) -> str:
        if changes := named_reasons(unit):
            return _reason(changes[0])
        return f"<b>{unit.status}</b> {_excerpt(unit.right_text or unit.left_text)}"


def _reason(change: Change) -> str:
    words = " → ".join(_excerpt(text) for text in (change.left_text, change.right_text) if text)
    dots = max(1, min(3, int(change.severity * 3) + 1))
    return (
        f'<span class="reason"><span class="severity" title="severity {change.severity:.2f}">'
        f"{'●' * dots}{'○' * (3 - dots)}</span> "
        f"<b>{_text(change.kind.replace('_', ' '))}</b> {words}</span>"
    )


def _excerpt(text: str) -> str:
    text = one_line(text)
    return f"<q>{html.escape(text[:_EXCERPT])}{'…' * (len(text) > _EXCERPT)}</q>"


def _text(text: str) -> str:
    return html.escape(one_line(text))
