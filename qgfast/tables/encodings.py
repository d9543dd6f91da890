"""Work out the encoding of a text file."""

import codecs
import re

from qgfast.errors import InputError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
_FOREIGN_WORD = re.compile(r"[A-Za-z]*[^\x00-\x7f][A-Za-z\x80-\U0010ffff]*")
_SIGNS = "\xa0‘’‚“”„–—…•«»‹›€£¥¢§°±×÷·©®™¡¿´²³¼½¾ªºµ№"
_WIDE = "\u3000-\u303f\uff01-\uff5e\u2010-\u26ff°±×÷·"
# What a word with letters beyond ASCII looks like when read in the code page it was written in.
_WORD_SHAPES = {
    "cp1252": re.compile(
        f"(?:[{_SIGNS}]{{1,3}}+|[A-Za-z]++|[À-ÖØ-öø-ÿŒœŠšŽžŸ]{{1,3}}+(?![À-ÖØ-öø-ÿ]))++"
    ),
    "cp1251": re.compile(
        f"(?:[{_SIGNS}]*+(?:[А-ЯЁІЇЄ]?[а-яёіїєґў]++|[А-ЯЁ]++)(?![А-я]))++[{_SIGNS}]*"
    ),
    "cp932": re.compile(f"[A-Za-z{_WIDE}\u3040-\u30ff\u4e00-\u9fff]+"),
    "cp949": re.compile(f"[A-Za-z{_WIDE}\uac00-\ud7a3]+"),
    "gbk": re.compile(f"[A-Za-z{_WIDE}\u4e00-\u9fff]+"),
}
# These code pages accept almost any pair of bytes, so only their everyday characters count.
_EVERYDAY = {"cp949": "iso2022_kr", "gbk": "gb2312"}
_PLAUSIBLE = 0.9


def declared_encoding(start: bytes, requested: str | None) -> str | None:
    """Return the encoding that the user or the first bytes settle, if any."""
    if requested is not None:
        try:
            b"\0\0\0\0".decode(requested, "ignore")
        except (LookupError, UnicodeError):
            raise InputError(
                f"the encoding {requested!r} is unknown; give a name such as utf-8 or cp1252"
            ) from None
        return requested
    for mark, encoding in _MARKS:
        if start.startswith(mark):
            return encoding
    # Without a mark, UTF-16 shows in the zero half of each ASCII character.
    even, odd = start[::2].count(0), start[1::2].count(0)
    if len(start) % 2 == 0 and max(even, odd) > max(len(start) / 50, 4 * min(even, odd)):
        for encoding in ("utf-16-le", "utf-16-be"):
            if start.count("\n".encode(encoding)) >= 0.8 * start.count(b"\n") and (
                odd > even
            ) == encoding.endswith("le"):
                return encoding
    return None


def guess_encoding(data: bytes, name: str) -> str:
    """Choose UTF-8 or a Windows code page for bytes that are not all ASCII."""
    text = _decode(data, "utf-8")
    damaged = text.count("\ufffd") - data.count("\ufffd".encode())
    foreign = len(text) - len(text.encode("ascii", "ignore"))
    if damaged <= foreign / 2:
        return "utf-8"
    plausible = [page for page in _WORD_SHAPES if _fit(data, page) >= _PLAUSIBLE]
    if "cp1252" in plausible:
        return "cp1252"
    if plausible == ["cp949", "gbk"] and foreign > 100:
        return "cp949"  # so much Chinese would not keep to the rows that hold Hangul
    if len(plausible) == 1:
        return plausible[0]
    if not plausible and damaged <= 2:
        return "utf-8"  # stray bytes, which spoil only their own rows
    readings = ", ".join(
        f"{words[0][:20]!r} in {page}"
        for page in plausible or _WORD_SHAPES
        if (words := _FOREIGN_WORD.findall(_decode(data, page)))
    )
    raise InputError(
        f"{name} is not UTF-8, and its encoding is unclear: one word reads as {readings}; "
        "name the encoding with --encoding"
    )


def _decode(data: bytes, encoding: str) -> str:
    """Decode a piece that may end inside a character."""
    return codecs.getincrementaldecoder(encoding)("replace").decode(data)


def _fit(data: bytes, page: str) -> float:
    """Return the share of foreign words that look right in a code page."""
    words = _FOREIGN_WORD.findall(_decode(data, page))
    if page in _EVERYDAY:
        words = [word.encode(_EVERYDAY[page], "replace").decode(_EVERYDAY[page]) for word in words]
    if page == "cp1252":  # three accented letters make a word only in another alphabet
        words = [
            "" if len(word) == 3 and word.isalpha() and min(word) > "z" else word for word in words
        ]
    return sum(bool(_WORD_SHAPES[page].fullmatch(word)) for word in words) / max(len(words), 1)
