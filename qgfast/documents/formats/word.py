"""The text of a Word file, with its tracked changes accepted.

python-docx opens the package, but its `paragraphs` leave out tracked insertions, content
controls, text boxes and notes, so the XML is walked here.
"""

import io
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any

from qgfast.documents.document import Document, Writer
from qgfast.errors import InputError, TextWarning

_BESIDE_BODY = ("footnotes", "endnotes", "header", "footer")
_CHARACTERS = {"tab": " ", "br": " ", "cr": " ", "noBreakHyphen": "-"}
_UNSEEN = frozenset("del moveFrom Fallback pPr rPr txbxContent".split())
_LARGEST_PART = 1 << 28  # bytes, unpacked


def read_word(data: bytes, name: str) -> Document:
    """Read the body, then notes, headers and footers. A table row counts as one paragraph."""
    writer, roots, number = Writer(name, "paragraph"), _roots(data, name), 0
    for root in roots:
        for text in _blocks(root):
            if text.strip(" |#-"):
                number += 1
                writer.write(text + "\n\n", number)
    if not number and next(roots[0].iter("{*}drawing", "{*}pict"), None) is not None:
        raise InputError(f"{name} holds pictures but no text; run OCR on it first")
    if next(roots[0].iter("{*}altChunk", "{*}object"), None) is not None:
        warnings.warn(f"{name} embeds other files, which were not read", TextWarning, stacklevel=2)
    return writer.document()


def _roots(data: bytes, name: str) -> list[Any]:
    import docx
    from docx.opc.exceptions import OpcError
    from docx.oxml import parse_xml

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            largest = max((entry.file_size for entry in archive.infolist()), default=0)
        if largest <= _LARGEST_PART:
            main = docx.Document(io.BytesIO(data)).part
            links = [link for link in main.rels.values() if not link.is_external]
            beside = [
                blob
                for kind in _BESIDE_BODY
                for blob in sorted({k.target_part.blob for k in links if k.reltype.endswith(kind)})
            ]
            return [main.element, *map(parse_xml, beside)]
    except (
        *(zipfile.BadZipFile, zlib.error, OpcError, EOFError, KeyError, ValueError),
        *(SyntaxError, RuntimeError, AttributeError),  # bad XML, encrypted, and the wrong XML
    ) as error:
        raise InputError(
            f"{name} is damaged, or is no Word document; open it and save it again as .docx"
        ) from error
    raise InputError(f"{name} unpacks to over {_LARGEST_PART >> 20} MB; split it")


def _blocks(element: Any) -> Iterator[str]:
    for child in element:
        tag = _tag(child)
        if tag == "p":
            yield _opening(child) + " ".join("".join(_runs(child)).split())
            yield from _blocks(child)  # its text boxes
        elif tag == "tr" and child.find(".//{*}tbl") is None:
            cells = (" ".join(_blocks(cell)) for cell in child.iter("{*}tc"))
            yield "| " + " | ".join(cell.removeprefix("- ") for cell in cells)
        elif tag == "txbxContent" or tag not in _UNSEEN:
            yield from _blocks(child)


def _runs(element: Any) -> Iterator[str]:
    for child in element:
        tag = _tag(child)
        if tag == "t":
            yield child.text or ""
        elif tag in _CHARACTERS:
            yield _CHARACTERS[tag]
        elif tag not in _UNSEEN and not _is_struck(child):
            yield from _runs(child)


def _is_struck(element: Any) -> bool:
    mark = element.find("{*}rPr/{*}strike")
    return mark is not None and not {"0", "false", "off"} & set(mark.values())


def _opening(paragraph: Any) -> str:
    style = paragraph.find("{*}pPr/{*}pStyle")
    name = "".join(style.values()) if style is not None else ""
    if heading := re.fullmatch(r"Heading([1-6])|Title", name):
        return "#" * int(heading[1] or 1) + " "
    listed = paragraph.find("{*}pPr/{*}numPr") is not None
    return "- " * (listed or name.startswith(("ListBullet", "ListNumber")))


def _tag(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]
