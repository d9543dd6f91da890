"""`Document`: a text to compare, and how to say where something is in the file it came from."""

import re
from bisect import bisect_right
from dataclasses import dataclass


@dataclass(frozen=True)
class Document:
    """The text from `starts[i]` on is at the file's line, page or paragraph `numbers[i]`."""

    text: str
    name: str
    starts: list[int]
    numbers: list[int]
    counted_in: str = "line"

    @classmethod
    def of_text(cls, text: str, name: str) -> "Document":
        starts = [0, *(match.end() for match in re.finditer(r"\r\n?|\n", text))]
        return cls(text, name, starts, list(range(1, len(starts) + 1)))

    def number_at(self, offset: int) -> int:
        return self.numbers[max(bisect_right(self.starts, offset) - 1, 0)]


class Writer:
    """Collects the text of a formatted file, with its structure written as in Markdown."""

    def __init__(self, name: str, counted_in: str) -> None:
        self._name, self._counted_in = name, counted_in
        self._parts: list[str] = []
        self._starts, self._numbers, self._size = [0], [1], 0

    def write(self, text: str, number: int | None = None) -> None:
        if number is not None and number != self._numbers[-1]:
            self._starts.append(self._size)
            self._numbers.append(number)
        self._parts.append(text)
        self._size += len(text)

    def document(self) -> Document:
        text = "".join(self._parts)
        return Document(text, self._name, self._starts, self._numbers, self._counted_in)
