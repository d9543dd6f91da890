"""An explanation as plain text."""

import unicodedata

from qgfast.explanations.parts import Change, Evidence, Span


def printable(text: str) -> str:
    """Escape what a terminal would obey or could not encode, such as control characters."""
    return "".join(
        ascii(c)[1:-1] if unicodedata.category(c) in ("Cc", "Cs") or c in _DIRECTION_MARKS else c
        for c in text
    )


_DIRECTION_MARKS = "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"


def as_text(evidence: Evidence, links: bool) -> str:
    experts = ", ".join(f"{name} {value:+.1f}" for name, value in evidence.experts.items())
    route = "verified; " if evidence.route == "verified" else ""
    lines = [
        f"{evidence.verdict}: score {evidence.score:.3f} ({route}log-odds: {experts})",
        f"  left:  {_marked(evidence.left.text, [c.left for c in evidence.changes])}",
        f"  right: {_marked(evidence.right.text, [c.right for c in evidence.changes])}",
        *(f"  {change.kind}: {_summary(change)}" for change in evidence.changes),
    ]
    if links:
        rows = [("left", "right", "posterior", "configuration", "relation")] + [
            (
                printable(link.left_text),
                printable(link.right_text),
                f"{link.posterior:.2f}",
                link.configuration,
                link.relation,
            )
            for link in evidence.links
        ]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines.append("")
        lines += ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    return "\n".join(lines)


def _summary(change: Change) -> str:
    sides = (change.left_text, change.right_text)
    return " -> ".join(f'"{printable(text)}"' if text else "nothing" for text in sides)


def _marked(text: str, spans: list[Span]) -> str:
    inside = {i for span in spans for i in range(*span)}
    return "".join(
        "[" * (i in inside and i - 1 not in inside)
        + printable(char)
        + "]" * (i in inside and i + 1 not in inside)
        for i, char in enumerate(text)
    )
