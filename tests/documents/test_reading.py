import io
import sys

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

import qgfast
from qgfast.documents.reading import read_document
from qgfast.errors import TextWarning
from qgfast.passages.cutting import Cut


def pieces(path):
    """Return each piece's line, page or paragraph, and its words."""
    document = read_document(path)
    cut = Cut(document.text)
    return [
        (document.number_at(piece.body), " ".join(wording.split()))
        for piece, wording in zip(cut.pieces, cut.wordings(), strict=True)
    ]


def written(folder, name, data):
    (folder / name).write_bytes(data)
    return folder / name


def pdf(*pages):
    """Write a PDF whose pages have these lines, or for None a picture."""
    objects = ["<</Type/Catalog/Pages 2 0 R>>", "", "<</Type/Font/Subtype/Type1/BaseFont/Courier>>"]
    kids = ""
    for lines in pages:
        drawing = "99 0 0 99 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI"
        if lines is not None:
            drawing = "BT /F 10 Tf 14 TL 50 750 Td " + " ".join(f"({x}) '" for x in lines) + " ET"
        objects.append(f"<</Length {len(drawing)}>>stream\n{drawing}\nendstream")
        objects.append(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents {len(objects)} 0 R"
            "/Resources<</Font<</F 3 0 R>>>>>>"
        )
        kids += f"{len(objects)} 0 R "
    objects[1] = f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>"
    body = "".join(f"{n} 0 obj\n{each}\nendobj\n" for n, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()


def saved(document):
    document.save(buffer := io.BytesIO())
    return buffer.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_text_has_its_lines(tmp_path, encoding, ending):
    data = ending.join(["# Café", "", "It isn’t", "open. Go."]).encode(encoding)
    assert pieces(written(tmp_path, "a.md", data)) == [
        (1, "Café"),
        (3, "It isn’t open."),
        (4, "Go."),
    ]


def test_html_is_read_as_a_browser_shows_it(tmp_path):
    page = """<!DOCTYPE html><meta charset="iso-8859-1"><style>p {color: red}</style>
    <script>let a = "<p>No.</p>"</script><h1>Caf&eacute; terms</h1><!-- unseen -->
    <p>It isn’t <b>op</b>en on
       <del>Friday</del> <a href="days.html">Monday</a>. Pay 10<sup>3</sup>.
    <ul><li><p>Keys</p><li>Locks</ul>
    <table><tr><td>Rent<td><p>£5</p></table><pre>a  = 1
    b = 2</pre>"""
    assert pieces(written(tmp_path, "saved", page.encode("cp1252"))) == [
        *((2, "Café terms"), (3, "It isn’t open on [Monday](days.html)."), (4, "Pay 10^3.")),
        *((5, "Keys"), (5, "Locks"), (6, "Rent | £5"), (6, "a = 1"), (7, "b = 2")),
    ]


def test_word_files_are_read_with_their_tracked_changes_accepted(tmp_path):
    document = docx.Document()
    document.add_heading("Terms")
    paragraph = document.add_paragraph("Pets are ")._p
    for xml in (
        "<w:del {}><w:r><w:delText>always </w:delText></w:r></w:del>",
        '<w:ins {}><w:r><w:t xml:space="preserve">not </w:t></w:r></w:ins>',
        "<w:sdt {}><w:sdtContent><w:r><w:t>allowed.</w:t></w:r></w:sdtContent></w:sdt>",
        "<w:r {}><w:pict><w:txbxContent><w:p><w:r><w:t>Boxed</w:t></w:r></w:p></w:txbxContent>"
        "</w:pict></w:r>",
    ):
        paragraph.append(parse_xml(xml.format(nsdecls("w"))))
    document.add_paragraph("Keys", style="List Number")
    for cell, text in zip(document.add_table(1, 2).rows[0].cells, ("Rent", "£5"), strict=True):
        cell.text = text
    document.sections[0].footer.paragraphs[0].text = "Draft"
    expected = ["Terms", "Pets are not allowed.", "Boxed", "Keys", "Rent | £5", "Draft"]
    assert pieces(written(tmp_path, "a.docx", saved(document))) == [*enumerate(expected, 1)]


def test_a_sentence_runs_on_past_a_pdf_page_and_its_furniture(tmp_path):
    first = ["Lease, page 1 of 2", "Rent", "The rent is due on the first day of each", "1"]
    second = ["Lease, page 2 of 2", "month. Keys are returned.", "2"]
    assert pieces(written(tmp_path, "a.pdf", pdf(first, second))) == [
        *((1, "Rent"), (1, "The rent is due on the first day of each month.")),
        *((2, "Keys are returned."), (1, "Lease,")),
    ]


def test_a_scanned_page_among_others_is_named(tmp_path):
    with pytest.warns(TextWarning, match="no text on page 2"):
        assert pieces(written(tmp_path, "a.pdf", pdf(["Rent."], None))) == [(1, "Rent.")]


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.pdf", lambda: pdf(None, None), "probably a scan"),
        ("a.pdf", lambda: pdf(["Rent."])[:60], "is damaged"),
        ("a.docx", lambda: saved(docx.Document())[:5000], "is damaged"),
        ("a.docx", lambda: b"Rent.", "no Word document"),
        ("a.doc", lambda: b"\xd0\xcf\x11\xe0....", "old or password-protected"),
        ("a.rtf", lambda: rb"{\rtf1 Rent.}", "Rich Text"),
        ("a.txt", lambda: bytes(range(256)), "is not text"),
        ("a.txt", lambda: "é é é\né".encode() + b"\xff", "line 2, has bytes that are invalid"),
    ],
)
def test_what_cannot_be_read_gets_a_clear_error(tmp_path, name, data, message):
    with pytest.raises(qgfast.Error, match=f"{name}.*{message}"):
        read_document(written(tmp_path, name, data()))


def test_pdf_without_its_extra_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    with pytest.raises(ImportError, match="pip install pypdfium2"):
        read_document(written(tmp_path, "a.pdf", pdf(["Rent."])))


def test_compare_reads_paths_of_any_format(model, tmp_path):
    a = written(tmp_path, "a.pdf", pdf(["Terms", "1. Keys are returned."]))
    b = written(tmp_path, "b.html", b"<h2>Terms</h2><ol><li>Keys are returned.</ol>")
    assert [unit.status for unit in model.compare(a, b).units] == ["equal"] * 2
