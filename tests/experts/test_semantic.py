import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import qgfast
from qgfast.experts.grammar.base import BaseGrammar
from qgfast.experts.semantic import _semantic
from qgfast.experts.semantic.network import LIMIT, SemanticNetwork
from qgfast.lexicon.lexicon import Lexicon
from qgfast.storage import Record
from qgfast.vectors.words import WordVectors
from tests.experts import slow_semantic
from tests.support import encode, random_trees, trees

NETWORK, VECTORS, BASE = SemanticNetwork.shipped(), WordVectors.shipped(), BaseGrammar.shipped()
WIDTHS = {False, _semantic.HAS_WIDE_VECTORS}
KERNELS = [NETWORK.kernel(VECTORS, BASE.names, wide) for wide in WIDTHS]
FEATURES = len(NETWORK.features) + len(NETWORK.features) % 2


@given(
    random_trees(most=9), st.lists(random_trees(most=9), min_size=1, max_size=3), st.integers(0, 99)
)
def test_every_instruction_set_gives_the_slow_twins_integers(source, others, seed):
    left, right = trees(*[source] * len(others)), trees(*others)
    pairs = encode(left, right, Lexicon.shipped(), BASE)
    features = np.random.default_rng(seed).integers(0, 300, (len(others), FEATURES), np.int16)
    directions, harms = [], []
    for row, relations in enumerate(_semantic.relations(pairs)):
        sides = (side[row : row + 1] for side in (left, right))
        a, b = (slow_semantic.Text(NETWORK, VECTORS, side, BASE.maps(side)) for side in sides)
        found = slow_semantic.run(NETWORK, a, b, relations, features[row])
        directions.append(found[0].tolist())
        harms += np.concatenate(found[1]).tolist()
    for kernel in KERNELS:
        filled = np.empty(len(harms), np.int16)
        assert kernel.run(pairs, features, filled).tolist() == directions
        assert filled.tolist() == harms


def test_relations_read_from_left_to_right():
    left, right = trees("dog/0 hot/1 ran/1 buy/1"), trees("canine/0 cold/1 ran/1 purchase/1")
    (forward,) = _semantic.relations(encode(left, right, Lexicon.shipped(), BASE))
    (backward,) = _semantic.relations(encode(right, left, Lexicon.shipped(), BASE))
    assert forward.diagonal().tolist() == [5, 3, 1, 4]  # broader, opposite, the same, a synonym
    assert backward.diagonal().tolist() == [6, 3, 1, 4]


@pytest.mark.parametrize(
    ("name", "value"),
    [("top.weights", 30_000), ("words", LIMIT + 1), ("exponentials", 0), ("attention", 1 << 20)],
)
def test_weights_that_could_overflow_are_refused(name, value):
    record = NETWORK.to_record()
    arrays = record.arrays | {name: np.full_like(record.arrays[name], value)}
    with pytest.raises(qgfast.Error):
        SemanticNetwork(Record(record.meta, arrays))
