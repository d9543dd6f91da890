from collections import Counter

import pytest
from hypothesis import given

from qgfast.experts.overlap.expert import overlap_features
from tests.support import encode, random_trees, tiny_base, tiny_lexicon, trees

LEXICON, BASE = tiny_lexicon(), tiny_base()


def stemmed(tree):
    return tree._replace(tokens=[token._replace(lemma=token.word[0]) for token in tree.tokens])


def slow_features(left, right):
    for field in ("word", "lemma"):
        texts = [[getattr(token, field) for token in tree.tokens] for tree in (left, right)]
        for n in (1, 2, 3):
            a, b = (Counter(tuple(w[i : i + n]) for i in range(len(w) - n + 1)) for w in texts)
            matches = (a & b).total()
            precision, recall = matches / max(a.total(), 1), matches / max(b.total(), 1)
            yield from (
                precision,
                recall,
                matches and 2 * precision * recall / (precision + recall),
            )


texts = random_trees(12, ["dog", "dogs", "cat"]).map(stemmed)


@given(texts, texts)
def test_the_kernel_equals_its_slow_twin(left, right):
    found = overlap_features(encode(trees(left), trees(right), LEXICON, BASE))
    assert found[0] == pytest.approx(list(slow_features(left, right)))
