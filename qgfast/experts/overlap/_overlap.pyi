from numpy import ndarray

from qgfast.lexicon._pairs import Pairs

def features(pairs: Pairs, out: ndarray) -> None: ...
