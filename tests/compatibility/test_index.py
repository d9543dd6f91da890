"""A saved index must open, and give the same hits, in every later release."""

import pytest

import qgfast
from tests.compatibility.archive import Archive
from tests.support import FIXTURES


def test_a_stored_index_keeps_its_hits_and_can_grow(tmp_path):
    archive = Archive(FIXTURES / "format-1")
    index, expected = (
        qgfast.load(archive.restore("index", tmp_path / "a.qg")),
        archive.json("index"),
    )
    for found, hits in zip(index.search(expected["queries"], 3), expected["hits"], strict=True):
        assert found == [(n, pytest.approx(score, abs=1e-6), text) for n, score, text in hits]
    (number,) = index.add(["The pilot sold the kettle to a penguin."])
    assert number in [hit.index for hit in index.search("The pilot sold a penguin the kettle.", 3)]
