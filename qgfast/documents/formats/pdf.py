"""The text of a PDF, without the page numbers and running heads that interrupt its sentences."""

import re
import threading
import warnings
from collections import Counter

from qgfast.documents.document import Document, Writer
from qgfast.errors import InputError, MissingPackageError, TextWarning

_PAGE_NUMBER = re.compile(r"(?i)\bpage \d+(?: ?(?:of|/) ?\d+)?\b")
_BARE_NUMBER = re.compile(r"[-– ]*(\d+)(?: ?(?:of|/) ?\d+)?[-– ]*")
_EDGE = 2  # lines at the top and at the bottom of a page
_PDFIUM = threading.Lock()  # it is not thread-safe


def read_pdf(data: bytes, name: str) -> Document:
    """Read the pages in order, then one copy of each running head and foot."""
    with _PDFIUM:
        pages, pictured = _pages(data, name)
    if not any(pages):
        raise InputError(f"{name} has no text, so it is probably a scan; run OCR on it first")
    if pictured:
        listed = ", ".join(map(str, pictured[:10])) + ", ..." * (len(pictured) > 10)
        message = f"{name} has pictures but no text on page {listed}; run OCR to compare them"
        warnings.warn(message, TextWarning, stacklevel=2)
    seen = Counter(
        form for n, lines in enumerate(pages, 1) for form in set(_edges(lines, n).values())
    )
    writer = Writer(name, "page")
    running: dict[str, int] = {}
    for number, lines in enumerate(pages, 1):
        edges = _edges(lines, number)
        for at, line in enumerate(lines):
            form = edges.get(at)
            if form == "" or (form and seen[form] > max(len(pages) / 2, 1)):
                running.setdefault(form, number)
            else:
                writer.write(line + "\n", number)
    for form, number in running.items():
        writer.write(f"\n{form}\n", number)
    return writer.document()


def _edges(lines: list[str], page: int) -> dict[int, str]:
    """Return the first and last lines by position, without the page's number."""
    forms = {}
    for at in sorted({*range(len(lines))[:_EDGE], *range(len(lines))[-_EDGE:]}):
        bare = _BARE_NUMBER.fullmatch(lines[at])
        numbered = bare and at in (0, len(lines) - 1) and abs(int(bare[1][:9]) - page) <= 2
        forms[at] = "" if numbered else _PAGE_NUMBER.sub("", lines[at]).strip(" -–|")
    return forms


def _pages(data: bytes, name: str) -> tuple[list[list[str]], list[int]]:
    """Return each page's lines, and the numbers of the pages that only have pictures."""
    try:
        import pypdfium2 as pdfium
    except ImportError:
        raise MissingPackageError(
            f"reading {name} needs pypdfium2; run `pip install pypdfium2`"
        ) from None
    pages, pictured = [], []
    try:
        with pdfium.PdfDocument(data) as pdf:
            for number, page in enumerate(pdf, 1):
                # PDFium joins a word that is hyphenated at a line's end, and marks the place.
                text = re.sub("[\x02\ufffe]", "-", page.get_textpage().get_text_range())
                pages.append([line.strip() for line in text.splitlines() if line.strip()])
                if not pages[-1] and any(page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE])):
                    pictured.append(number)
                page.close()
    except pdfium.PdfiumError as error:
        locked = "password" in str(error).lower()
        problem = "needs a password; save a copy without one" if locked else "is damaged"
        raise InputError(
            f"{name} {problem}" + ", or is no PDF; export it again" * (not locked)
        ) from None
    return pages, pictured
