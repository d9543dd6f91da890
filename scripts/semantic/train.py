"""Train the semantic network on the gathered pairs, and write it in integers."""

import time
from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from sklearn.metrics import roc_auc_score
from torch import Tensor
from torch.nn import functional

from qgfast import storage
from qgfast.experts.changes.features import feature_names
from qgfast.experts.semantic.network import SemanticNetwork
from scripts import entailment_pairs
from scripts.entailment_pairs import UNKNOWN
from scripts.semantic.corpus import MADE_ROUNDS, Pools, read, training_pools
from scripts.semantic.encoding import Batch, Encoded
from scripts.semantic.muon import Muon
from scripts.semantic.network import Network
from scripts.shipped_model.fixed import Fixed

# How often a pair is drawn in an epoch, by its pool; once if it is not listed.
REPEATS = {
    "faithful": 2.0, "edited": 2.0, "light": 1.3, "paws": 2.0, "crossed": 0.8, "snli": 0.2,
    "vitaminc": 0.25, "snli-counterfactual": 0.5, "cannot": 0.15, "intents": 0.15, "tatoeba": 0.15,
    "mqr": 0.5,
}  # fmt: skip
BATCH, PEAK_RATE, WEIGHT_DECAY, HARM_WEIGHT = 128, 4e-3, 0.05, 2.0
EXCESS_WEIGHT, ROUNDED_SHARE = 0.01, 0.1  # the last of the pairs meet the kernel's rounding


def flattened(pools: Pools, fixed: Fixed) -> tuple[Encoded, np.ndarray]:
    """Encode the pools as one, and name each encoded pair's pool."""
    encoded = Encoded([example for pool in pools.values() for example in pool], fixed)
    return encoded, np.repeat(list(pools), [len(pool) for pool in pools.values()])[encoded.rows]


def masked_loss(log_odds: Tensor, targets: Tensor) -> Tensor:
    known = (targets != UNKNOWN).float()
    losses = functional.binary_cross_entropy_with_logits(
        log_odds, targets.clamp(min=0), known, reduction="sum"
    )
    return losses / known.sum().clamp(min=1)


def loss_of(network: Network, batch: Batch) -> Tensor:
    """Judge both directions, the smaller of them as sameness, and each word's harm."""
    directions, harms, excess = network(batch)
    targets = batch.targets
    same = torch.where((targets == 0).any(1), 0, targets.amin(1))
    loss = masked_loss(directions, targets) + 0.5 * masked_loss(directions.amin(1), same)
    truths = torch.cat([batch.left.harms, batch.right.harms], 1)
    return loss + HARM_WEIGHT * masked_loss(torch.cat(harms, 1), truths) + EXCESS_WEIGHT * excess


@torch.no_grad()
def predictions(network: Network, encoded: Encoded) -> np.ndarray:
    network.eval()
    out = np.empty((len(encoded.rows), 2))
    for batch in encoded.batches(np.arange(len(out)), BATCH, np.random.default_rng(0)):
        out[batch.rows] = network(batch)[0]
    network.train()
    return out


def report(network: Network, held: Encoded, names: np.ndarray) -> str:
    odds, figures = predictions(network, held), []
    for group in (("faithful", "crossed"), ("edited",), ("paws",)):
        rows = np.isin(names, group)
        figures.append(
            (group[0], roc_auc_score(held.targets[rows].min(1) > 0.5, odds[rows].min(1)))
        )
    rows = names == "mnli"
    figures.append(("mnli", roc_auc_score(held.targets[rows, 0], odds[rows, 0])))
    return ", ".join(f"{name} {area:.3f}" for name, area in figures)


def optimisers_of(network: Network) -> list[torch.optim.Optimizer]:
    layers = [p for p in network.layers.parameters() if p.ndim > 1 and len(p) > 1]
    rest = [p for p in network.parameters() if all(p is not matrix for matrix in layers)]
    return [
        Muon(layers, PEAK_RATE, WEIGHT_DECAY),
        torch.optim.AdamW(rest, PEAK_RATE, (0.9, 0.98), weight_decay=WEIGHT_DECAY, fused=True),
    ]


def fitted(network: Network, encoded: Encoded, repeats: np.ndarray, epochs: int) -> Iterator[int]:
    """Train, and after each epoch yield the number of pairs seen."""
    chance, optimisers = np.random.default_rng(0), optimisers_of(network)
    seen, total = 0, epochs * repeats.sum()
    for _ in range(epochs):
        counts = (repeats + chance.random(len(repeats))).astype(int)
        for batch in encoded.batches(np.repeat(np.arange(len(counts)), counts), BATCH, chance):
            seen += len(batch.rows)
            network.rounded = seen > (1 - ROUNDED_SHARE) * total
            loss_of(network, batch).backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            for optimiser in optimisers:
                rate = PEAK_RATE * max(0.002, min(seen / 20_000, 1 - seen / total))
                optimiser.param_groups[0]["lr"] = rate
                optimiser.step()
                optimiser.zero_grad()
            network.keep_in_range()
        yield seen


def main() -> None:
    parser = ArgumentParser(prog="python -m scripts.semantic.train", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data sets")
    parser.add_argument("work", type=Path, help="the folder that holds the pairs and their labels")
    parser.add_argument("--epochs", type=int, default=9)
    parser.add_argument("--dropout", type=float, default=0.12)
    args = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(0)
    fixed = Fixed.shipped()
    network = Network(fixed.base.names, feature_names(), args.dropout)
    train, names = flattened(training_pools(args.data, args.work), fixed)
    drawn = REPEATS | dict.fromkeys(read(args.work / "made.json.gz"), 1 / MADE_ROUNDS)
    repeats = np.array([drawn.get(name, 1.0) for name in names.tolist()])
    dev = flattened(entailment_pairs.pools(args.data, "dev"), fixed)
    for seen in fitted(network, train, repeats, args.epochs):
        print(
            f"{seen:,} pairs, {time.process_time():.0f} CPU s: {report(network, *dev)}", flush=True
        )
        torch.save(network.state_dict(), args.work / "network.pt")
        network.exported().save(storage.SHIPPED / f"{SemanticNetwork.kind}.qg")


if __name__ == "__main__":
    main()
