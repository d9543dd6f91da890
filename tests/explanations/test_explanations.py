from html.parser import HTMLParser


class Page(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, text):
        self.text += text


def test_links_carry_offsets_posteriors_configurations_and_relations(model):
    a, b = "  The café bought two ovens.", "Two ovens were purchased by the café."
    explanation = model.explain(a, b)
    links = {b[slice(*link.right)]: link for link in explanation.links}
    assert a[slice(*links["purchased"].left)] == "bought"
    assert "synonym" in links["purchased"].relation and links["purchased"].configuration == "root"
    assert links["ovens"].posterior > 0.9 and links["Two"].relation == "identical+number"
    assert {"4-1", "2-3", "1-6"} <= set(explanation.pharaoh().split())
    assert list(explanation.experts) == ["grammar", "overlap", "changes", "semantic"]


def test_the_page_draws_links_and_marks_changes(model):
    explanation = model.explain("Prices rose in May.", "Prices fell in May.")
    tags = [tag for tag, _ in Page(explanation.to_html()).tags]
    assert tags.count("line") == len(explanation.links) > 2
    assert (tags.count("mark"), tags.count("rect"), tags.count("path")) == (2, 2, 8)
    assert explanation._repr_html_() in explanation.to_html()


def test_user_text_stays_text(model):
    hostile = '<script>alert(1)</script> "><img src=x onerror=y> &amp; \x1b[2J \ud800'
    explanation = model.explain(hostile, f"Not {hostile} </svg>")
    page = Page(explanation.to_html().encode().decode())
    assert not {"script", "img"} & {tag for tag, _ in page.tags}
    assert not any({"src", "href", "onerror"} & set(attributes) for _, attributes in page.tags)
    assert "<script>alert(1)</script>" in page.text and "&amp;" in page.text
    assert b"\x1b" not in explanation.to_text().encode()


def test_the_terminal_view_brackets_what_changed(model):
    lines = str(model.explain("Prices rose in May.", "Prices fell in May.")).splitlines()
    assert lines[0].startswith("changed meaning: score 0.")
    assert lines[1:] == [
        "  left:  Prices [rose] in May.",
        "  right: Prices [fell] in May.",
        '  antonym: "rose" -> "fell"',
    ]
