"""Stored networks: their layout, quantisation and validation."""

from collections.abc import Sequence

import numpy as np

from qgfast.annotate.builtin import _network
from qgfast.annotate.builtin._network import HIDDEN_WIDTH, Network
from qgfast.annotate.builtin._syntax import ATTRIBUTE_NAMES
from qgfast.storage import Record, require

COLUMN = {name: column for column, name in enumerate(ATTRIBUTE_NAMES)}
_LARGEST_WEIGHT = 2047  # so that no score can overflow 32 bits

# A feature is a token's place, one of its attributes, and how many values get rows of their own.
Features = Sequence[tuple[str, str, int]]


def layout(features: Features, places: Sequence[str]) -> np.ndarray:
    """Give each feature its range of the table, as the kernel's `Feature` structs."""
    require(0 < len(features) <= _network.FEATURE_LIMIT, "a network has too many features")
    rows, offset = [], 0
    for place, attribute, size in features:
        require(isinstance(size, int) and 2 <= size <= 1 << 16, "a feature has a bad size")
        rows.append((places.index(place), COLUMN[attribute], size, offset))
        offset += size
    return np.array(rows, np.int32)


def quantise(features: Features, table: np.ndarray, matrix: np.ndarray) -> Record:
    """Round each hidden unit's inputs to bytes, and fold its scale into the output matrix.

    Only the best outcome matters, so the overall scale is not kept.
    """
    scales = np.abs(table).max(axis=0) / 127 + 1e-9
    matrix = matrix * scales
    arrays = {
        "table": np.rint(table / scales).astype(np.int8),
        "matrix": np.rint(matrix * (_LARGEST_WEIGHT / np.abs(matrix).max())).astype(np.int16),
    }
    return Record({"features": [list(feature) for feature in features]}, arrays)


def open_network(record: Record, places: Sequence[str], outcomes: Sequence[int]) -> Network:
    features = layout(record.meta["features"], places)
    require(all(0 < n <= _network.OUTCOME_LIMIT for n in outcomes), "a network has too many labels")
    stored = record.array("table", np.int8, int(features[:, 2].sum()), HIDDEN_WIDTH)
    matrix = record.array("matrix", np.int16, sum(outcomes), HIDDEN_WIDTH)
    require(np.abs(matrix.astype(int)).max() <= _LARGEST_WEIGHT, "a weight is too large")
    padded = np.pad(matrix, ((0, 3), (0, 0)))
    return Network(features, outcomes, _aligned(stored), _aligned(padded))


def _aligned(array: np.ndarray) -> np.ndarray:
    """Copy to the start of a cache line, so that no row straddles a third one."""
    memory = np.empty(array.nbytes + 128, np.uint8)
    copy = memory[-memory.ctypes.data % 128 :][: array.nbytes].view(array.dtype)
    copy[:] = array.reshape(-1)
    return copy.reshape(array.shape)
