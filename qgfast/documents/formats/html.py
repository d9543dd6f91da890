"""The text that a browser would show of an HTML page, with the lines of its source."""

import re
from html.parser import HTMLParser

from qgfast.documents.document import Document, Writer

_UNSEEN = frozenset("script style template del s strike".split())
_BLOCKS = frozenset(
    """address article aside blockquote body br button caption center dd details div dl dt
    fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main nav ol option
    p section summary title ul""".split()
)
_OPENINGS = {"li": "- ", **{f"h{level}": "#" * level + " " for level in range(1, 7)}}


def read_html(source: str, name: str) -> Document:
    parser = _Parser(Writer(name, "line"))
    parser.feed(re.sub(r"\r\n?", "\n", source))
    parser.close()
    return parser.writer.document()


class _Parser(HTMLParser):
    def __init__(self, writer: Writer) -> None:
        super().__init__()
        self.writer = writer
        self._unseen = ""  # the open element whose content is not shown
        self._gap = self._opening = ""  # what goes before the next words
        self._link: str | None = None  # the target of the open link
        self._started = self._in_row = self._in_label = self._in_code = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = dict(attrs)
        if self._unseen:
            return
        if tag in _UNSEEN:
            self._unseen = tag
        elif tag in ("table", "tr"):
            self._in_row = False
            self._break()
            self._in_row, self._opening = tag == "tr", "| " if tag == "tr" else ""
        elif tag in ("td", "th") and not self._opening:
            self._gap = " | "
        elif tag == "pre":
            self._fence(True)
        elif tag in _BLOCKS:
            self._break(_OPENINGS.get(tag, ""))
        elif tag == "a" and not (attributes.get("href") or "#").startswith("#"):
            self._link = attributes["href"]
        elif tag == "img" and attributes.get("alt"):
            self.handle_data(f" {attributes['alt']} ")
        elif tag == "sup":
            self.handle_data("^")

    def handle_endtag(self, tag: str) -> None:
        if self._unseen:
            self._unseen = "" if tag == self._unseen else self._unseen
        elif tag == "a":
            self._close_label()
            self._link = None
        elif tag == "pre":
            self._fence(False)
        elif tag in ("table", "tr"):
            self._in_row, self._opening = False, ""
            self._break()
        elif tag in _BLOCKS:
            self._opening = "" if tag in _OPENINGS and not self._in_row else self._opening
            self._break()

    def handle_data(self, data: str) -> None:
        if self._unseen:
            return
        for number, line in enumerate(data.split("\n"), first := self.getpos()[0]):
            if self._in_code:
                self.writer.write("\n" * (number > first) + line, number)
                continue
            if number > first or line[:1].isspace():
                self._gap = self._gap or " "
            if words := " ".join(line.split()):
                self.writer.write(self._gap * self._started)
                label = "[" * bool(self._link and not self._in_label)
                self.writer.write(self._opening + label + words, number)
                self._gap, self._opening = " " * line[-1].isspace(), ""
                self._started, self._in_label = True, bool(self._link)

    def _break(self, opening: str = "") -> None:
        if self._in_code:
            self.writer.write("\n")
        elif self._in_row:
            self._gap = self._gap or " "
        else:
            self._close_label()
            self._gap, self._opening = "\n\n", opening or self._opening

    def _close_label(self) -> None:
        if self._in_label and self._link:
            self.writer.write(f"]({self._link.strip().replace(' ', '%20')})")
        self._in_label = False

    def _fence(self, opens: bool) -> None:
        if opens != self._in_code:
            self._close_label()
            self.writer.write("\n\n~~~~~~\n")
            self._in_code, self._gap = opens, ""
