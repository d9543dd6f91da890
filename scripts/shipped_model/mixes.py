"""The pairs that grammar, overlap and the forest are fitted on, with their graded labels."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from qgfast.training.fitting import Examples
from qgfast.training.plans import make_plan
from qgfast.training.recipes import Plan
from scripts.entailment_pairs import Example
from scripts.shipped_model.pools import Pool

POOL_SIZE = 10_000
_SIZES = {
    "identical": 600, "kept once": 3000, "kept thrice": 2500, "traded": 600, "loose": 1200,
    "onestop": 3000, "revised": 2000, "reworded": 2500, "split": 800,
    "broken": 3500, "broken and kept": 2500, "broken rewrite": 2000, "reversed": 500, "half": 600,
    "overlapping": 1000, "similar": 2000, "neighbouring": 500, "unrelated": 500,
    "short kept": 700, "short broken": 900, "long kept": 300, "long broken": 300,
}  # fmt: skip
_PENALTY, _STEPS = 6, 25
_PAWS_WEIGHT = 2


def graded(pools: Mapping[str, Pool]) -> list[Example]:
    """Give each pair a probability, which falls as words change."""
    examples = []
    for name, size in _SIZES.items():
        label, pairs = pools[name]
        chances = ((a, b, _graded(label, a, b)) for a, b in pairs[:size])
        examples += [Example(a, b, chance, chance) for a, b, chance in chances]
    return examples


def weighted(paws: list[Example], others: list[Example]) -> tuple[list[Example], np.ndarray]:
    return paws + others, np.repeat([_PAWS_WEIGHT, 1.0], [len(paws), len(others)])


def plan(examples: list[Example], weights: np.ndarray) -> Plan:
    left, right, labels = (np.array([e[field] for e in examples], object) for field in range(3))
    labels = labels.astype(float)
    made = make_plan(left, right, labels > 0.5, penalty=_PENALTY, clean=True, n_jobs=-1)

    def regraded(examples: Examples) -> Examples:
        rows = examples.paired.rows
        return replace(examples, labels=labels[rows], weights=weights[rows])

    train, dev, final = map(regraded, (made.train, made.dev, made.final))
    return replace(made, train=train, dev=dev, final=final, most_steps=_STEPS)


def _graded(label: int, a: str, b: str) -> float:
    first, second = (Counter(re.findall(r"\w+", text.lower())) for text in (a, b))
    longer = max(first.total(), second.total())
    changed = (longer - (first & second).total()) / (longer + 18)
    return float(1 / (1 + np.exp(-(6 - 17.5 * changed if label else -2 - 13 * changed))))
