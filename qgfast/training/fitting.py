"""Fit the paper's experts by L-BFGS (Eq. 17), stopping where the development split says."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from qgfast.batches.paired import Paired
from qgfast.experts.calibration import fit_logistic, log_loss
from qgfast.experts.grammar.grammar import Grammar
from qgfast.experts.grammar.parameters import Layout, Tables
from qgfast.experts.overlap.expert import WEIGHT_COUNT, Overlap, tied_features
from qgfast.lexicon._pairs import Pairs
from qgfast.parallel import ordered_map

GRAMMAR_PENALTIES = (200, 60, 20, 6, 2, 0.6)
OVERLAP_PENALTIES = (10, 1, 0.1, 0.01, 0.001)
MOST_STEPS = 60
_PATIENCE = 12
_PROBE_PENALTY, _LEAST_SPREAD = 40.0, 0.1
_CONVERGED = 4e-5  # a step that lowers a penalised loss by a smaller share is the last

Objective = Callable[[np.ndarray], tuple[float, np.ndarray]]


@dataclass(frozen=True)
class Examples:
    """Labelled pairs. `labels` and `weights` have one entry for each of `paired.rows`."""

    paired: Paired
    labels: np.ndarray
    weights: np.ndarray
    n_jobs: int = 1

    def only(self, chosen: np.ndarray) -> "Examples":
        labels, weights = self.labels[chosen], self.weights[chosen]
        return replace(self, paired=self.paired.only(chosen), labels=labels, weights=weights)

    @cached_property
    def blocks(self) -> list[tuple[slice, Pairs]]:
        """The encoded pairs, kept for all the steps of training."""
        blocks, start = [], 0
        for pairs in self.paired.map(lambda _, pairs: pairs, self.n_jobs):
            blocks.append((slice(start, start + pairs.size), pairs))
            start += pairs.size
        return blocks

    @cached_property
    def overlap(self) -> np.ndarray:
        """The tied overlap features, and a column of ones."""
        return np.column_stack([self.gather(tied_features), np.ones(len(self.labels))])

    def gather(self, work: Callable[[Pairs], np.ndarray]) -> np.ndarray:
        return np.concatenate(list(ordered_map(lambda b: work(b[1]), self.blocks, self.n_jobs)))

    def loss(self, log_odds: np.ndarray) -> float:
        return log_loss(log_odds, self.labels, self.weights)[0]


class Fit(NamedTuple):
    theta: np.ndarray
    steps: int
    dev_loss: float


def grammar_loss(
    grammar: Grammar, examples: Examples, offsets: np.ndarray | None = None
) -> tuple[float, np.ndarray, np.ndarray]:
    """Return the loss with `offsets` added to the log-odds, its gradient, and its slopes."""
    shifts = np.zeros(len(examples.labels)) if offsets is None else offsets

    def work(block: tuple[slice, Pairs]) -> tuple[np.ndarray, Tables]:
        rows, pairs = block
        return grammar.count(pairs, examples.labels[rows], examples.weights[rows], shifts[rows])

    log_odds, counts = [], Tables(*map(np.zeros_like, grammar.tables))
    for values, part in ordered_map(work, examples.blocks, examples.n_jobs):
        log_odds.append(values)
        counts = Tables(*map(np.add, counts, part))
    loss, slopes = log_loss(np.concatenate(log_odds), examples.labels, examples.weights)
    return loss, grammar.layout.gradient(grammar.tables, counts, slopes.sum()), slopes


def descend(
    objective: Objective,
    start: np.ndarray,
    steps: int,
    judge: Callable[[np.ndarray], float] | None,
    tolerance: float = 1e-6,
) -> Fit:
    """Run L-BFGS. Given a judge, return the step that it liked best."""
    from scipy.optimize import minimize

    best, taken = Fit(start, 0, judge(start) if judge else np.inf), 0

    def watch(theta: np.ndarray) -> None:
        nonlocal best, taken
        taken += 1
        loss = judge(theta) if judge else -taken
        if loss < best.dev_loss:
            best = Fit(theta.copy(), taken, loss)
        elif taken - best.steps >= _PATIENCE:
            raise StopIteration

    if steps:
        options = {"maxiter": steps, "ftol": tolerance}
        minimize(objective, start, jac=True, method="L-BFGS-B", callback=watch, options=options)
    return best


def curvature(layout: Layout, examples: Examples) -> np.ndarray:
    """Estimate the diagonal of the loss's Hessian at zero, as the variance of its gradient.

    All log-odds are 0 there, so labels drawn by a fair coin are a sample from the model.
    """
    grammar, total = Grammar(layout, np.zeros(layout.size)), np.zeros(layout.size)
    coins = np.random.default_rng(0).integers(2, size=len(examples.labels))
    roots = np.sqrt(examples.weights)

    def work(block: tuple[slice, Pairs]) -> np.ndarray:
        rows, pairs = block
        counts = grammar.count(pairs, coins[rows], roots[rows], np.zeros(pairs.size))[1]
        return layout.gradient(grammar.tables, counts, roots[rows] @ (0.5 - coins[rows])) ** 2

    return sum(ordered_map(work, examples.blocks, examples.n_jobs), total)


def fit_grammar(
    layout: Layout, train: Examples, dev: Examples | None, penalty: float, steps: int
) -> Fit:
    # A few parameters are used by every word, and most hardly ever. Rescaling them halves the
    # steps needed. The usual power of -1/2 does worse, since the commonest ones move together.
    scales = (1 + curvature(layout, train) / (penalty + 1)) ** -0.25

    def objective(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        theta = scaled * scales
        loss, gradient, _ = grammar_loss(Grammar(layout, theta), train)
        return loss + penalty * np.sum(theta**2), (gradient + 2 * penalty * theta) * scales

    def judge(scaled: np.ndarray) -> float:
        assert dev is not None
        return dev.loss(dev.gather(Grammar(layout, scaled * scales).log_odds))

    fit = descend(objective, np.zeros(layout.size), steps, judge if dev else None, _CONVERGED)
    return fit._replace(theta=fit.theta * scales)


def search_grammar(
    layout: Layout, train: Examples, dev: Examples, penalties: Sequence[float], steps: int
) -> tuple[float, Fit]:
    """Weaken the penalty until the development loss stops falling."""
    best = None
    for penalty in penalties:
        fit = fit_grammar(layout, train, dev, penalty, steps)
        if best and fit.dev_loss > best[1].dev_loss:
            break
        best = penalty, fit
    assert best is not None
    return best


def fit_overlap(train: Examples, penalty: float) -> np.ndarray:
    return fit_logistic(train.overlap[:, :-1], train.labels, penalty, train.weights)


def search_overlap(train: Examples, dev: Examples) -> float:
    return min(OVERLAP_PENALTIES, key=lambda c: dev.loss(dev.overlap @ fit_overlap(train, c)))


def fit_probe(values: np.ndarray, train: Examples) -> np.ndarray:
    """Fit to `Semantic.probe_inputs`. With few pairs it stays near the network's own verdict."""
    spread = values.std(axis=0) + _LEAST_SPREAD
    penalties, centre = np.full(len(spread), _PROBE_PENALTY), np.zeros(len(spread))
    penalties[0], centre[0] = 1, spread[0]
    probe = fit_logistic(values / spread, train.labels, penalties, train.weights, centre)
    return probe / np.append(spread, 1)


def fit_jointly(
    grammar: Grammar, overlap: np.ndarray, train: Examples, dev: Examples | None, steps: int
) -> tuple[Grammar, Overlap, int]:
    """Continue training both experts as one product, without a penalty (§6)."""

    def split(theta: np.ndarray) -> tuple[Grammar, np.ndarray]:
        return Grammar(grammar.layout, theta[:-WEIGHT_COUNT]), theta[-WEIGHT_COUNT:]

    def objective(theta: np.ndarray) -> tuple[float, np.ndarray]:
        current, weights = split(theta)
        loss, gradient, slopes = grammar_loss(current, train, train.overlap @ weights)
        return loss, np.concatenate([gradient, slopes @ train.overlap])

    def judge(theta: np.ndarray) -> float:
        assert dev is not None
        current, weights = split(theta)
        return dev.loss(dev.gather(current.log_odds) + dev.overlap @ weights)

    fit = descend(
        objective, np.concatenate([grammar.theta, overlap]), steps, judge if dev else None
    )
    trained, weights = split(fit.theta)
    return trained, Overlap(weights), fit.steps
