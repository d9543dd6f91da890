"""A comparison as text for a terminal."""

from collections.abc import Iterator

from qgfast.documents.marks import MAJOR, MINOR, named_reasons, one_line, runs, shown
from qgfast.documents.units import DIFFERENCES, STATUSES, Comparison, Unit

_COLOURS = {"changed": "1;33", "added": "1;32", "removed": "1;31", "moved": "36", "reworded": "2"}
_SIDES = ("-", "31"), ("+", "32")
_QUOTED = 60  # characters of a change's words, which the lines below it show in full


def summary(diff: Comparison) -> str:
    counts = ", ".join(f"{n:,} {diff.label(status)}" for status, n in diff.counts.items() if n)
    return f"{diff.verdict}: {counts or 'there is no text'}"


def as_text(diff: Comparison, worst_first: bool, rewording: bool, colour: bool) -> str:
    listed = (*DIFFERENCES, "moved", *["reworded"] * rewording)
    units = [unit for unit in diff.units if unit.status in listed]
    if worst_first:
        units.sort(key=lambda unit: (STATUSES.index(unit.status), unit.score))
    names = f"--- {one_line(diff.left.name)}\n+++ {one_line(diff.right.name)}"
    blocks = [_painted(names, "1", colour)] if units else []
    blocks += ["\n".join(_lines(diff, unit, colour)) for unit in units]
    return "\n\n".join([*blocks, _painted(summary(diff), "1", colour)])


def _lines(diff: Comparison, unit: Unit, colour: bool) -> Iterator[str]:
    places = [
        f"{document.counted_in} {line}"
        for document, line in ((diff.left, unit.left_line), (diff.right, unit.right_line))
        if line is not None
    ]
    status = diff.label(unit.status) + " and moved" * (unit.moved and unit.status != "moved")
    score = f", score {unit.score:.2f}" if 0 < unit.score < 1 else ""
    place = " -> ".join(dict.fromkeys(places))
    yield f"{_painted(status, _COLOURS[unit.status], colour)}, {place}{score}"
    for change in named_reasons(unit):
        words = " -> ".join(map(_quoted, (change.left_text, change.right_text)))
        yield f"  {change.kind.replace('_', ' ')}: {words}"
    untouched = unit.status == "moved" and unit.score == 1
    for side, spans in enumerate(shown(diff, unit)):
        sign, code = (" ", "2") if untouched else _SIDES[side]
        for span in spans if side or not untouched else ():
            prefix = f"{sign} "
            if diff.one_way and not side:
                number = diff.left.number_at(span.start)
                prefix, code = f"  evidence, {diff.left.counted_in} {number}: ", "2"
            marked = (_marked(*run, code, colour) for run in runs(diff, unit, side, span))
            yield _painted(prefix, code, colour) + "".join(marked)


def _marked(level: int, text: str, code: str, colour: bool) -> str:
    if not colour:
        return f"[{text}]" if level >= MINOR else text
    return _painted(text, code + {MAJOR: ";1;7", MINOR: ";4"}.get(level, ""), colour)


def _quoted(text: str) -> str:
    text = one_line(text)
    return f'"{text[:_QUOTED]}{"..." * (len(text) > _QUOTED)}"' if text else "nothing"


def _painted(text: str, code: str, colour: bool) -> str:
    return f"\x1b[{code}m{text}\x1b[0m" if colour else text
