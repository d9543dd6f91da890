from numpy import ndarray

def predict(
    values: ndarray,
    features: ndarray,
    thresholds: ndarray,
    leaves: ndarray,
    bias: float,
    out: ndarray,
) -> None: ...
