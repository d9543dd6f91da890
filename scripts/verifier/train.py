"""Tune the verifier for one epoch. Run again with the same folder, it resumes."""

import random
import time
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

import torch
from sklearn.metrics import roc_auc_score
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoTokenizer

from scripts.entailment_pairs import UNKNOWN, Example, pools
from scripts.verifier.network import BASE, Network

MIX = {
    "faithful": 8000, "crossed": 6500, "light": 1300, "edited": 3000, "paws": 4400,
    "mnli": 3600, "snli": 600, "vitaminc": 1000, "snli-counterfactual": 400, "negation-nli": 200,
    "mqr": 600, "tatoeba": 900, "cannot": 200, "intents": 300,
}  # fmt: skip
BATCH, PEAK_RATE, LONGEST, FROZEN_LAYERS, CHECKPOINT_STEPS = 24, 8e-5, 110, 3, 160
EXIT_WEIGHTS = torch.tensor([0.25, 1.0])
Batch = tuple[Tensor, Tensor]


def batches(examples: list[Example], chance: random.Random) -> list[Batch]:
    """Show each pair in a random order, and batch pairs of like length from a shuffled run."""
    tokenizer = AutoTokenizer.from_pretrained(BASE)
    rows = []
    for left, right, forward, backward, *_ in examples:
        if chance.random() < (0.35 if backward == UNKNOWN else 0.5):
            left, right, forward, backward = right, left, backward, forward
        if len(ids := tokenizer(left, right)["input_ids"]) <= LONGEST:
            rows.append((torch.tensor(ids), (forward, backward)))
    chance.shuffle(rows)
    found = []
    for start in range(0, len(rows), 25 * BATCH):
        run = sorted(rows[start : start + 25 * BATCH], key=lambda row: len(row[0]))
        for first in range(0, len(run), BATCH):
            texts, labels = zip(*run[first : first + BATCH], strict=True)
            found.append((pad_sequence(list(texts), batch_first=True), torch.tensor(labels)))
    chance.shuffle(found)
    return found


def report(network: Network, held: dict[str, list[Batch]]) -> str:
    """Give the AUC of each exit over the known directions of each development pool."""
    figures = []
    for name, pool in held.items():
        with torch.no_grad():
            odds = torch.cat([network(ids) for ids, _ in pool], 1)
        labels = torch.cat([labels for _, labels in pool])
        known = labels != UNKNOWN
        areas = (roc_auc_score(labels[known] > 0.5, each[known]) for each in odds)
        figures.append(f"{name} " + "/".join(f"{area:.3f}" for area in areas))
    return ", ".join(figures)


def main() -> None:
    parser = ArgumentParser(prog="python -m scripts.verifier.train", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data sets")
    parser.add_argument("work", type=Path, help="a folder for checkpoints")
    parser.add_argument("--threads", type=int, default=1)
    args = parser.parse_args()
    torch.set_num_threads(args.threads)
    torch.set_flush_denormal(True)
    chance, train, dev = random.Random(0), pools(args.data), pools(args.data, "dev")
    steps = batches([e for name, n in MIX.items() for e in chance.sample(train[name], n)], chance)
    dev["reworded"] = dev["faithful"] + dev["crossed"]
    held = {
        name: batches(chance.sample(dev[name], 200), chance)
        for name in ("reworded", "paws", "mnli")
    }

    network = Network()
    encoder = network.encoder
    for frozen in (network.embeddings, encoder.rel_embeddings, encoder.LayerNorm):
        frozen.requires_grad_(False)
    encoder.layer[:FROZEN_LAYERS].requires_grad_(False)
    tuned = [*encoder.layer[FROZEN_LAYERS:].parameters(), *network.pooler.parameters()]
    groups = [{"params": tuned}, {"params": network.heads.parameters(), "lr": 4 * PEAK_RATE}]
    optimiser = torch.optim.AdamW(groups, PEAK_RATE, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / 50, 1.02 - step / len(steps))
    )
    state: dict[str, Any] = {"network": network, "optimiser": optimiser, "schedule": schedule}
    args.work.mkdir(parents=True, exist_ok=True)
    checkpoint = args.work / "checkpoint.pt"
    if checkpoint.exists():
        for name, saved in torch.load(checkpoint).items():
            state[name].load_state_dict(saved)

    for step in range(schedule.last_epoch + 1, len(steps) + 1):
        ids, labels = steps[step - 1]
        odds, targets = network(ids), 0.01 + 0.98 * labels.clamp(min=0)
        losses = functional.binary_cross_entropy_with_logits(
            odds, targets.expand_as(odds), labels != UNKNOWN, reduction="none"
        )
        (losses.mean((1, 2)) @ EXIT_WEIGHTS).backward()
        torch.nn.utils.clip_grad_norm_(tuned, 1.0)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
        if step % 20 == 0:
            print(f"step {step} of {len(steps)}, {time.process_time():.0f} CPU s", flush=True)
        if step % CHECKPOINT_STEPS == 0 or step == len(steps):
            partial = checkpoint.with_suffix(".partial")
            torch.save({name: part.state_dict() for name, part in state.items()}, partial)
            partial.replace(checkpoint)
            if step % (2 * CHECKPOINT_STEPS) == 0 or step == len(steps):
                print(report(network, held), flush=True)


if __name__ == "__main__":
    main()
