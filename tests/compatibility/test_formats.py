"""Files written by a release must open, and score the same, in every later one."""

import json
from dataclasses import replace

import pytest

import qgfast
from qgfast import storage
from qgfast.experts.grammar.base import BaseGrammar
from qgfast.experts.grammar.grammar import Grammar
from qgfast.experts.grammar.parameters import Layout
from qgfast.lexicon.lexicon import Lexicon
from tests.support import FIXTURES

FOLDER = FIXTURES / "format-1"
EXPECTED = json.loads((FOLDER / "expected.json").read_text("utf-8"))
PAIRS = EXPECTED["left"], EXPECTED["right"]


def close_to(name):
    return pytest.approx(EXPECTED[name], abs=1e-6)


def test_a_stored_model_and_stored_trees():
    model, trees = qgfast.load(FOLDER / "model.qg"), qgfast.Trees.load(FOLDER / "texts.trees")
    assert model.score(*PAIRS) == close_to("scores")
    assert model.log_likelihood(*PAIRS) == close_to("log_likelihoods")
    assert list(trees.texts) == PAIRS[0]
    assert model.score(trees, PAIRS[1]) == close_to("scores_from_trees")


def test_a_stored_annotator_lexicon_and_base_grammar():
    parts = qgfast.load(FOLDER / "model.qg", annotator=FOLDER / "annotator.qg")._parts
    base = BaseGrammar.load(FOLDER / "base-grammar.qg")
    grammar = Grammar(Layout(base), parts.grammar.theta).tempered()
    lexicon = Lexicon.load(FOLDER / "lexicon.qg")
    model = qgfast.Model(replace(parts, lexicon=lexicon, experts=(grammar, *parts.experts[1:])))
    assert model.score(*PAIRS) == close_to("scores")
    assert model.log_likelihood(*PAIRS) == close_to("log_likelihoods")


def test_each_mismatch_has_its_own_message(tmp_path, monkeypatch):
    with pytest.raises(qgfast.Error, match="is a trees file, not a model"):
        qgfast.load(FOLDER / "texts.trees")
    with pytest.raises(FileNotFoundError, match="no file at"):
        qgfast.load(tmp_path / "absent")
    trees = qgfast.Trees.load(FOLDER / "texts.trees")
    with monkeypatch.context() as later:
        later.setattr(storage.container, "FORMAT_VERSION", 99)
        trees.save(tmp_path / "newer")
    with pytest.raises(ValueError, match=r"format version 99.*upgrade qgfast"):
        qgfast.Trees.load(tmp_path / "newer")


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (tmp_path / "kept").write_text("old")
    with pytest.raises(KeyboardInterrupt), storage.replacing(tmp_path / "kept") as temporary:
        temporary.write_text("half")
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
