"""Run the `python` and `sh` examples of each page in order, in an empty folder."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import qgfast

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)


def blocks(page):
    return BLOCK.findall(page.read_text("utf-8"))


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", [p for p in PAGES if {"python", "sh"} & dict(blocks(p)).keys()], ids=lambda p: p.name
)
def test_the_examples_run_and_print_what_the_page_shows(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(Path(qgfast.__file__).parents[1]), prepend=os.pathsep)
    names, printed = {"__name__": "example"}, ""
    for language, code in blocks(page):
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
            printed = capsys.readouterr().out
        elif language == "sh":
            script = f'qgfast() {{ "{sys.executable}" -m qgfast "$@"; }}\n{code}'
            printed = subprocess.check_output(["bash", "-ec", script], text=True)
        elif language == "output":
            assert printed == code


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_public_names_are_the_documented_ones():
    reference = (ROOT / "docs/api.md").read_text("utf-8")
    model_table = reference.partition("## Model\n")[2].partition("\n## ")[0]
    first_cells = " ".join(re.findall(r"^\| (`.*?) \|", model_table, re.MULTILINE))
    members = {name for name in vars(qgfast.Model) if not name.startswith("_")}
    assert set(re.findall(r"`(\w+)[(`]", first_cells)) == members
    assert set(qgfast.__all__) - set(re.findall(r"`(?:qgfast\.)?(\w+)[(`]", reference)) == set()
