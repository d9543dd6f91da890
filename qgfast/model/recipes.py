"""The two ways to put experts together: the paper's, and ours."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from qgfast.annotate.batch import Annotator
from qgfast.grammar.grammar import Grammar
from qgfast.grammar.parameters import Layout
from qgfast.model import fitting
from qgfast.model.fitting import Examples
from qgfast.model.parts import Parts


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
        penalty, fit = fitting.search_grammar(plan.layout, plan.train, plan.dev, plan.penalties)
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
        apart.grammar, apart.overlap, plan.train, plan.dev, fitting.MOST_STEPS
    )
    if plan.final is not plan.train:
        plan.announce("refitting on all pairs")
        apart = apart.refitted(plan.final)
        grammar, overlap, _ = fitting.fit_jointly(
            apart.grammar, apart.overlap, plan.final, None, steps
        )
    training = {"recipe": "das-smith", "joint_steps": steps, **apart.choices}
    lexicon, weights = plan.final.paired.lexicon, np.array([1.0, 1.0, 0.0])
    return apart, Parts(plan.annotator, lexicon, grammar, overlap, None, weights, training)


def das_smith(plan: Plan) -> Parts:
    return das_smith_stages(plan)[1]


RECIPES = {"das-smith": das_smith}
