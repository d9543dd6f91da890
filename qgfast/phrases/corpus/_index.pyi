import numpy as np

def search(
    tokens: np.ndarray,
    suffixes: np.ndarray,
    words: np.ndarray,
    bounds: np.ndarray,
    spans: np.ndarray,
) -> None: ...
def similarities(
    seen: np.ndarray,
    up: np.ndarray | None,
    parents: np.ndarray,
    places: np.ndarray,
    spans: np.ndarray,
    sources: np.ndarray,
    targets: np.ndarray,
    cap: int,
    priors: np.ndarray,
    skew: bool,
    scratch: np.ndarray,
    out: np.ndarray,
) -> None: ...
