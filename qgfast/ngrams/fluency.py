"""The shipped English n-gram model, by which sentence ranking can weigh grammaticality."""

from functools import cache

import numpy as np

from qgfast import storage
from qgfast.errors import InputError
from qgfast.ngrams.trie import NgramModel
from qgfast.trees.scheme import ENGLISH_SPACY
from qgfast.trees.trees import Trees

KIND = "fluency"


def grammaticality(trees: Trees) -> np.ndarray:
    """Give P(t) for each text, read as whole sentences."""
    if trees.scheme != ENGLISH_SPACY:
        raise InputError(
            f"the shipped fluency model reads scheme {ENGLISH_SPACY}, not {trees.scheme}; "
            "leave fluency_weight at 0"
        )
    return shipped().grammaticality(trees, sentences=True)


@cache
def shipped() -> NgramModel:
    return storage.load(storage.SHIPPED / f"{KIND}.qg", {KIND: NgramModel.from_record})
