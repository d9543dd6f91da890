"""The semantic network in floats, step for step as the kernel runs it, and its export."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from qgfast.experts.semantic._semantic import SIZES
from qgfast.experts.semantic.network import (
    CATEGORIES,
    HIDDEN,
    LIMIT,
    ONE,
    WEIGHT_ONE,
    SemanticNetwork,
    layer_shapes,
)  # fmt: skip
from qgfast.storage import Record
from qgfast.vectors.words import TOPIC
from scripts.semantic.encoding import Batch, Texts

_BOUND, _RANGE, _KEY = LIMIT / ONE, SIZES["score_range"] / ONE, SIZES["key"]
# Each of these multiplies a layer's or a table's output, so that one learning rate suits all.
_GAINS = {"embed": 4.0, "key": 0.5, "attention": 4.0}
_OUTPUT_SCALE = 2.0  # log-odds reach beyond the activations' range
_TURNED = torch.tensor([0, 1, 2, 3, 4, 6, 5, 7])  # broader and narrower change places


def bounded(x: Tensor, floor: float = -_BOUND) -> Tensor:
    return functional.hardtanh(x, floor, _BOUND)


class Network(nn.Module):
    def __init__(
        self, inventories: Sequence[Sequence[str]], features: Sequence[str], dropout: float
    ) -> None:
        super().__init__()
        self.names, self.features = dict(zip(CATEGORIES, inventories, strict=True)), list(features)
        self.shapes, self.dropout = layer_shapes(len(features)), dropout
        used = {"key": _KEY + 1, "harm": 1, "output": 1}
        self.layers = nn.ModuleDict(
            {
                name: nn.Linear(inputs, used.get(name, outputs))
                for name, (outputs, inputs) in self.shapes.items()
            }
        )
        rows = {"words": SIZES["words"]} | {name: len(names) for name, names in self.names.items()}
        self.tables = nn.ParameterDict(
            {name: 0.05 * torch.randn(n, HIDDEN) for name, n in rows.items()}
        )
        terms, relations = [4, 2, 1, 0.5, 0.5, -1], [-3, -2, -2, -1, -1, -2, -2, -2]
        self.attention = nn.Parameter(torch.tensor(terms + relations) / _GAINS["attention"])

    def forward(self, batch: Batch) -> tuple[Tensor, list[Tensor]]:
        """Return each pair's two directions, and each side's harms, all as log-odds."""
        a, b = batch.left, batch.right
        states = self._encode(a), self._encode(b)
        keys = [bounded(_GAINS["key"] * self.layers["key"](each)) for each in states]
        ends = torch.zeros(batch.relations.shape)
        ends[:, 0, 0] = ends[
            torch.arange(len(ends)), a.present.sum(1) + 1, b.present.sum(1) + 1
        ] = 1
        topic = a.vectors[..., :TOPIC] @ b.vectors[..., :TOPIC].mT + ends
        meaning = a.vectors[..., TOPIC:] @ b.vectors[..., TOPIC:].mT
        heads = [_cells(a.heads, b.heads), _cells(*(t.heads.gather(1, t.heads) for t in (a, b)))]
        places = [torch.arange(t.present.shape[1]) / t.present.sum(1, keepdim=True) for t in (a, b)]
        distance = (places[0][:, :, None] - places[1][:, None, :]).abs()
        fixed = [
            topic,
            meaning,
            _at(topic, heads[0]),
            _shifted(topic, 1),
            _shifted(topic, -1),
            distance,
        ]
        one_hot = (
            batch.relations[:, None] == torch.arange(SIZES["relations"])[:, None, None]
        ).float()
        terms = torch.cat([torch.stack(fixed, 1), one_hot], 1)
        scores = (self._terms() @ terms.flatten(2)).view_as(topic) + keys[0][..., :_KEY] @ keys[1][
            ..., :_KEY
        ].mT
        real = a.present[:, :, None] & b.present[:, None, :]
        weights = scores.clamp(-_RANGE, _RANGE).exp() * real
        nobody = [key[..., _KEY].exp() for key in keys]
        totals = (weights.sum(2) + nobody[0])[:, :, None], (weights.sum(1) + nobody[1])[:, None, :]
        shares = [(weights / total - SIZES["ignored_share"] / ONE).relu() for total in totals]
        labels = (a.labels[:, :, None] == b.labels[:, None, :]).float()
        best = meaning.masked_fill(~real, -1)

        pooled, harms = [], []
        for side, texts in enumerate((a, b)):
            own, returned, axis = shares[side], shares[1 - side], 2 - side
            bordered = own + ends
            aligned = [
                *(_at(bordered, cells) for cells in heads),
                _shifted(bordered, 1),
                _shifted(bordered, -1),
            ]
            sums = [(own * x).sum(axis) for x in (*fixed[:3], 1, returned, labels, *aligned)]
            related = (own[:, None] * one_hot).sum(axis + 1).mT
            match = torch.stack([*sums, returned.sum(axis), best.amax(axis)], 2)
            x, partner = states[side], (own.mT if side else own) @ states[1 - side]
            parts = (
                x,
                partner,
                (x - partner).abs(),
                x * partner,
                match,
                related[..., _TURNED] if side else related,
            )
            compared = bounded(self.layers["compare"](bounded(torch.cat(parts, 2))), 0)
            compared = self._with_context("spread", compared, texts)
            total = compared.sum(1)
            mean = total / texts.present.sum(1, keepdim=True)
            pooled.append(torch.cat([compared.max(1).values, bounded(total / 8), mean], 1))
            harms.append(_OUTPUT_SCALE * self.layers["harm"](compared)[..., 0])
        features = functional.dropout(batch.features, self.dropout, self.training)
        joined = torch.stack(
            [torch.cat([*order, features], 1) for order in (pooled, pooled[::-1])], 1
        )
        top = functional.dropout(
            bounded(self.layers["top"](joined), 0), self.dropout, self.training
        )
        return _OUTPUT_SCALE * bounded(self.layers["output"](top))[..., 0], harms

    def _terms(self) -> Tensor:
        """Give broader and narrower one weight, so that neither text has to come first."""
        terms, relations = (_GAINS["attention"] * self.attention).split(
            [SIZES["terms"], SIZES["relations"]]
        )
        return torch.cat([terms, (relations + relations[_TURNED]) / 2])

    def _encode(self, texts: Texts) -> Tensor:
        x = bounded(_GAINS["embed"] * self.layers["embed"](texts.vectors))
        if self.training:  # some words lose their vector, so that none is simply remembered
            x = x * (torch.rand(*x.shape[:2], 1) > self.dropout)
        for name, table in self.tables.items():
            x = x + functional.embedding(getattr(texts, name), table)
        return self._with_context("context", bounded(x), texts)

    def _with_context(self, layer: str, x: Tensor, texts: Texts) -> Tensor:
        present = texts.present[..., None].float()
        x = x * present
        rows = (texts.heads + x.shape[1] * torch.arange(len(x))[:, None]).flatten()
        head = x.flatten(0, 1).index_select(0, rows).view_as(x)
        added = self.layers[layer](torch.cat([x.roll(1, 1), x, x.roll(-1, 1), head], 2))
        return bounded(x + bounded(added, 0)) * present

    @torch.no_grad()
    def exported(self) -> SemanticNetwork:
        arrays = {
            name: _fixed(bounded(table), ONE, np.int16) for name, table in self.tables.items()
        }
        arrays["attention"] = _fixed(self._terms(), ONE, np.int32)
        scores = np.arange(-SIZES["score_range"], SIZES["score_range"], SIZES["score_step"]) / ONE
        arrays["exponentials"] = np.rint(2 * np.exp(scores + _RANGE)).astype(np.int32)
        for name, (outputs, _) in self.shapes.items():
            layer, gain = self.layers[name], _GAINS.get(name, 1) * WEIGHT_ONE
            weight, bias = layer.get_parameter("weight"), layer.get_parameter("bias")
            idle = outputs - len(bias)
            arrays[f"{name}.weights"] = np.pad(_fixed(weight, gain, np.int16), ((0, idle), (0, 0)))
            biases = np.pad(_fixed(bias, gain * ONE, np.int32), (0, idle))
            arrays[f"{name}.biases"] = biases + WEIGHT_ONE // 2  # so that the shift rounds
        meta = {name: list(names) for name, names in self.names.items()}
        return SemanticNetwork(
            Record({**meta, "features": self.features, "output_scale": _OUTPUT_SCALE}, arrays)
        )


def _cells(first: Tensor, second: Tensor) -> Tensor:
    return (first[:, :, None] * second.shape[1] + second[:, None, :]).flatten(1)


def _at(matrix: Tensor, cells: Tensor) -> Tensor:
    return matrix.flatten(1).gather(1, cells).view_as(matrix)


def _shifted(matrix: Tensor, step: int) -> Tensor:
    """Move cells along the diagonal. Those that wrap around land on the border."""
    return matrix.flatten(1).roll(step * (matrix.shape[2] + 1), 1).view_as(matrix)


def _fixed(values: Tensor, one: float, dtype: type) -> np.ndarray:
    scaled = np.rint(values.detach().numpy() * one)
    if np.abs(scaled).max() > np.iinfo(dtype).max:
        raise ValueError("a weight is too large for its integer; train with more weight decay")
    return scaled.astype(dtype)
