import numpy as np

def screen(text: np.ndarray, bounds: np.ndarray, suspect: np.ndarray) -> None: ...
def close_up(
    text: np.ndarray,
    bounds: np.ndarray,
    out: np.ndarray,
    origins: np.ndarray,
    out_bounds: np.ndarray,
) -> None: ...
