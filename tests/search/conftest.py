import pytest

from qgfast.search import collection, neighbours


@pytest.fixture
def small_limits(monkeypatch):
    """Bring cells, loose vectors and several pieces into play among a few hundred texts."""
    monkeypatch.setattr(neighbours, "EXACT_LIMIT", 100)
    monkeypatch.setattr(neighbours, "_MOST_LOOSE", 20)
    monkeypatch.setattr(neighbours, "_QUERIES_PER_BLOCK", 32)
    monkeypatch.setattr(collection, "_TEXTS_PER_WINDOW", 50)
    monkeypatch.setattr(collection, "_LARGEST_PIECE", 120)
