from collections.abc import Iterator
from typing import Any

from numpy import ndarray

from qgfast.lexicon._pairs import Pairs
from qgfast.trees._table import HashTable

def feature_layout() -> dict[str, Any]: ...

class Rules:
    def __init__(
        self,
        cue_keys: HashTable,
        cues: ndarray,
        pair_keys: HashTable,
        pair_matches: ndarray,
        parts: ndarray,
        names: ndarray,
        arcs: ndarray,
    ) -> None: ...
    def features(self, pairs: Pairs) -> ndarray: ...
    def findings(self, pairs: Pairs) -> Iterator[list[tuple[int, int, int, int, int]]]: ...
