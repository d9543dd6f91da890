"""`SemanticNetwork`: the stored weights, checked so that the kernel's integers cannot overflow."""

from collections.abc import Sequence

import numpy as np

from qgfast.experts.semantic._semantic import HAS_WIDE_VECTORS, SIZES, Kernel
from qgfast.storage import Record, Stored, require
from qgfast.vectors.words import WIDTH, WordVectors

ONE, LIMIT, HIDDEN = SIZES["one"], SIZES["limit"], SIZES["hidden"]
WEIGHT_ONE = 1024
CATEGORIES = ("tags", "entities", "labels")
_OUTPUT_STEP, _LARGEST_TERM = 16, 64 * ONE


def layer_shapes(features: int) -> dict[str, tuple[int, int]]:
    """Return each layer's outputs and inputs. Inputs come in twos, so one may be idle."""
    return {
        "embed": (HIDDEN, WIDTH),
        "context": (HIDDEN, 4 * HIDDEN),
        "key": (SIZES["key_row"], HIDDEN),
        "compare": (HIDDEN, 4 * HIDDEN + SIZES["match"]),
        "spread": (HIDDEN, 4 * HIDDEN),
        "harm": (_OUTPUT_STEP, HIDDEN),
        "top": (SIZES["top"], 2 * SIZES["pooled"] + features + features % 2),
        "output": (_OUTPUT_STEP, SIZES["top"]),
    }


def squashed(features: np.ndarray) -> np.ndarray:
    """Bring the changes expert's features into the network's range, by their square roots."""
    out = np.zeros((len(features), features.shape[1] + features.shape[1] % 2), np.int16)
    out[:, : features.shape[1]] = np.minimum(np.sqrt(np.abs(features)) * ONE, LIMIT)
    return out


class SemanticNetwork(Stored):
    kind = "semantic-network"

    def __init__(self, record: Record) -> None:
        super().__init__(record)
        self.features = [str(name) for name in record.meta["features"]]
        self.output_scale = float(record.meta["output_scale"])
        self._names = {name: list(record.meta[name]) for name in CATEGORIES}
        rows = {"words": SIZES["words"]} | {name: len(self._names[name]) for name in CATEGORIES}
        self.tables = {name: record.array(name, np.int16, n, HIDDEN) for name, n in rows.items()}
        require(
            all(_within(t, -LIMIT, LIMIT) for t in self.tables.values()), "an embedding is huge"
        )
        terms = record.array("attention", np.int32, SIZES["terms"] + SIZES["relations"])
        steps = 2 * SIZES["score_range"] // SIZES["score_step"]
        exponentials = record.array("exponentials", np.int32, steps)
        require(_within(terms, -_LARGEST_TERM, _LARGEST_TERM), "its attention is out of range")
        require(_within(exponentials, 1, 1 << 30), "its exponentials are out of range")
        self.tables |= {"attention": terms, "exponentials": exponentials}
        self.layers = {}
        for name, shape in layer_shapes(len(self.features)).items():
            weights = record.array(f"{name}.weights", np.int16, *shape)
            biases = record.array(f"{name}.biases", np.int32, shape[0])
            reach = np.abs(weights.astype(np.int64)).sum(axis=1) * LIMIT + np.abs(
                biases.astype(np.int64)
            )
            require(reach.max() < 1 << 31, f"its layer {name!r} could overflow")
            self.layers[name] = weights, biases

    def kernel(
        self,
        vectors: WordVectors,
        inventories: Sequence[Sequence[str]],
        wide: bool = HAS_WIDE_VECTORS,
    ) -> Kernel:
        """Prepare for a model's tags, entity types and labels. One unknown here takes row 0."""
        tables = dict(self.tables)
        for name, inventory in zip(CATEGORIES, inventories, strict=True):
            rows = {known: row for row, known in enumerate(self._names[name])}
            tables[name] = tables[name][[rows.get(entry, 0) for entry in inventory]]
        # A common word's vector goes through the first layer here, once.
        common, (weights, biases) = vectors.rows[: SIZES["common_words"]], self.layers["embed"]
        sums = np.einsum("wi,oi->wo", common.astype(np.int32), weights.astype(np.int32)) + biases
        tables["words"] = tables["words"].copy()
        tables["words"][: len(common)] += np.clip(sums // WEIGHT_ONE, -LIMIT, LIMIT).astype(
            np.int16
        )
        layers = {
            name: (_interleaved(weights) if wide else weights, biases)
            for name, (weights, biases) in self.layers.items()
        }
        return Kernel(vectors.lookup, tables, layers, wide)


def _interleaved(weights: np.ndarray) -> np.ndarray:
    blocks = weights.reshape(-1, _OUTPUT_STEP, weights.shape[1] // 2, 2)
    return np.ascontiguousarray(blocks.transpose(0, 2, 1, 3))


def _within(values: np.ndarray, low: int, high: int) -> bool:
    return bool(values.size and low <= values.min() and values.max() <= high)
