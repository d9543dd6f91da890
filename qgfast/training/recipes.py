"""The two ways to put experts together: the paper's, and ours."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from qgfast.annotate.annotators import Annotator
from qgfast.annotate.cleaning.cleaner import Cleaner
from qgfast.errors import InputError
from qgfast.experts.calibration import fit_logistic
from qgfast.experts.changes.expert import Changes, Cues
from qgfast.experts.changes.forest.learning import fit_forest
from qgfast.experts.grammar.grammar import Grammar
from qgfast.experts.grammar.parameters import Layout
from qgfast.experts.overlap.expert import Overlap
from qgfast.model.parts import Parts
from qgfast.training import fitting
from qgfast.training.fitting import Examples
from qgfast.training.splits import folds

_FOLDS = 3


@dataclass(frozen=True)
class Plan:
    """Choices are made by fitting `train` and judging on `dev`; the final fit is on `final`."""

    annotator: Annotator | None
    layout: Layout
    train: Examples
    dev: Examples
    final: Examples
    linked: np.ndarray  # the component of each pair of `final`
    penalties: Sequence[float]
    seed: int
    announce: Callable[[str], None]
    cleaner: Cleaner | None = None
    most_steps: int = fitting.MOST_STEPS
    monotone: bool = False


@dataclass(frozen=True)
class PaperExperts:
    """p_Q and p_L trained apart, and what the development split chose for them."""

    grammar: Grammar
    overlap: np.ndarray
    penalty: float
    steps: int
    overlap_penalty: float

    @classmethod
    def search(cls, plan: Plan) -> "PaperExperts":
        plan.announce("choosing the grammar's penalty")
        penalty, fit = fitting.search_grammar(
            plan.layout, plan.train, plan.dev, plan.penalties, plan.most_steps
        )
        overlap_penalty = fitting.search_overlap(plan.train, plan.dev)
        overlap = fitting.fit_overlap(plan.train, overlap_penalty)
        return cls(Grammar(plan.layout, fit.theta), overlap, penalty, fit.steps, overlap_penalty)

    def refitted(self, examples: Examples) -> "PaperExperts":
        layout = self.grammar.layout
        theta = fitting.fit_grammar(layout, examples, None, self.penalty, self.steps).theta
        overlap = fitting.fit_overlap(examples, self.overlap_penalty)
        choices = self.penalty, self.steps, self.overlap_penalty
        return PaperExperts(Grammar(layout, theta), overlap, *choices)

    @property
    def choices(self) -> dict[str, float]:
        return {
            "penalty": self.penalty,
            "steps": self.steps,
            "overlap_penalty": self.overlap_penalty,
        }


def das_smith_stages(plan: Plan) -> tuple[PaperExperts, Parts]:
    """Return the experts as trained apart, and their jointly trained product."""
    apart = PaperExperts.search(plan)
    plan.announce("training the product")
    grammar, overlap, steps = fitting.fit_jointly(
        apart.grammar, apart.overlap, plan.train, plan.dev, plan.most_steps
    )
    if plan.final is not plan.train:
        plan.announce("refitting on all pairs")
        apart = apart.refitted(plan.final)
        grammar, overlap, _ = fitting.fit_jointly(
            apart.grammar, apart.overlap, plan.final, None, steps
        )
    training = {"recipe": "das-smith", "joint_steps": steps, **apart.choices}
    lexicon, weights = plan.final.paired.lexicon, np.array([1.0, 1.0, 0.0])
    return apart, Parts(
        plan.annotator, lexicon, (grammar, overlap), weights, training, cleaner=plan.cleaner
    )


def das_smith(plan: Plan) -> Parts:
    return das_smith_stages(plan)[1]


def default(plan: Plan) -> Parts:
    """Multiply grammar, overlap and changes, with weights fitted on out-of-fold log-odds."""
    final, apart = plan.final, PaperExperts.search(plan)
    changes = Changes.untrained(Cues.shipped(), plan.layout.base)
    features = final.gather(changes.features)
    numbers = folds(plan.linked, _FOLDS, plan.seed)
    log_odds = np.zeros((len(numbers), 3))
    for number in np.unique(numbers):
        plan.announce(f"scoring fold {number + 1} of {_FOLDS}")
        held = numbers == number
        rest, fold = final.only(~held), final.only(held)
        if len(set(rest.labels)) < 2:
            raise InputError("the pairs of one label are too few or too linked; add more of them")
        experts = apart.refitted(rest)
        forest = fit_forest(features[~held], rest.labels, rest.weights, plan.seed, plan.monotone)
        log_odds[held, 0] = fold.gather(experts.grammar.tempered().tempered_log_odds)
        log_odds[held, 1] = fold.overlap @ experts.overlap
        log_odds[held, 2] = forest.log_odds(features[held])
    weights = fit_logistic(log_odds, final.labels, 1, final.weights, centre=1 / 3, positive=3)
    plan.announce("refitting on all pairs")
    apart = apart.refitted(final)
    changes = changes.with_forest(
        fit_forest(features, final.labels, final.weights, plan.seed, plan.monotone)
    )
    trained = apart.grammar.tempered(), Overlap.of(apart.overlap), changes
    training = {"recipe": "default", **apart.choices}
    return Parts(
        plan.annotator, final.paired.lexicon, trained, weights, training, cleaner=plan.cleaner
    )


RECIPES = {"default": default, "das-smith": das_smith}
