"""DeBERTa-v3 with a head that gives both directions of entailment in one pass."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModelForSequenceClassification

BASE = "cross-encoder/nli-deberta-v3-xsmall"
WIDTH, HEADS, BUCKETS, REACH = 384, 6, 256, 512
SCALE = 1 / math.sqrt(3 * WIDTH // HEADS)  # three terms share each attention score
EXITS = (8, 12)  # a head is trained after each of these layers, to measure what depth buys
_ENTAILMENT = 1


def buckets(distances: Tensor) -> Tensor:
    """Return the row of each signed distance: exact when near, logarithmic when far."""
    middle = BUCKETS // 2
    far = distances.abs().clamp(min=middle) / middle
    logged = torch.ceil(torch.log(far) / math.log((REACH - 1) / middle) * (middle - 1)) + middle
    bucket = torch.where(distances.abs() <= middle, distances, logged.long() * distances.sign())
    return (bucket + BUCKETS).clamp(0, 2 * BUCKETS - 1)


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        base = AutoModelForSequenceClassification.from_pretrained(BASE)
        self.embeddings, self.encoder = base.deberta.embeddings, base.deberta.encoder
        self.pooler = base.pooler.dense
        self.heads = nn.ModuleList(nn.Linear(3 * WIDTH, 2) for _ in EXITS)
        with torch.no_grad():
            # Start from the old log-odds of entailment against the mean of the other two classes.
            contrast = torch.full((3,), -0.5).index_fill(0, torch.tensor(_ENTAILMENT), 1)
            for head in self.heads:
                head.weight.zero_()
                head.bias.zero_()
            self.heads[-1].weight[:, :WIDTH] = 0.6 * contrast @ base.classifier.weight

    def positions(self) -> Tensor:
        return self.encoder.LayerNorm(self.encoder.rel_embeddings.weight)

    def forward(self, ids: Tensor) -> Tensor:
        """Return log-odds by exit, pair and direction. Id 0 pads."""
        present, steps = ids != 0, torch.arange(ids.shape[1])
        rows = buckets(steps[:, None] - steps[None, :])
        first, last = int(rows.min()), int(rows.max())
        positions, rows = self.positions()[first : last + 1], rows - first
        states = self.embeddings.LayerNorm(self.embeddings.word_embeddings(ids))
        blocked = torch.where(present, 0.0, -1e4)[:, None, None, :]
        odds = []
        for depth, layer in enumerate(self.encoder.layer, 1):
            states = _layer(layer, states, positions, rows, blocked)
            if depth in EXITS:
                odds.append(self.heads[EXITS.index(depth)](self._pooled(states, present)))
        return torch.stack(odds)

    def _pooled(self, states: Tensor, present: Tensor) -> Tensor:
        mask = present[..., None]
        mean = (states * mask).sum(1) / mask.sum(1)
        peak = states.masked_fill(~mask, -1e4).amax(1)
        return torch.cat([functional.gelu(self.pooler(states[:, 0])), mean, peak], 1)


def by_head(values: Tensor) -> Tensor:
    return values.unflatten(-1, (HEADS, -1)).transpose(-2, -3)


def _layer(layer: nn.Module, x: Tensor, positions: Tensor, rows: Tensor, blocked: Tensor) -> Tensor:
    attention, after = layer.attention.self, layer.attention.output
    query, key = by_head(attention.query_proj(x)), by_head(attention.key_proj(x))
    rows = rows.expand(*query.shape[:2], -1, -1)
    to_position = torch.einsum("bhid,hrd->bhir", query, by_head(attention.key_proj(positions)))
    from_position = torch.einsum("bhjd,hrd->bhjr", key, by_head(attention.query_proj(positions)))
    scores = query @ key.mT + to_position.gather(-1, rows) + from_position.gather(-1, rows.mT).mT
    mixed = (scores * SCALE + blocked).softmax(-1) @ by_head(attention.value_proj(x))
    x = after.LayerNorm(x + after.dense(mixed.transpose(1, 2).flatten(2)))
    return layer.output.LayerNorm(
        x + layer.output.dense(functional.gelu(layer.intermediate.dense(x)))
    )
