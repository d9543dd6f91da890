"""What the expert stores, and how its forest is fitted."""

import multiprocessing
import pickle
import runpy
from dataclasses import replace

import numpy as np
import pytest

from qgfast.errors import FormatError, MissingPackageError
from qgfast.experts.changes.expert import Changes
from qgfast.experts.changes.features import feature_names, harmful_features
from qgfast.experts.changes.forest.learning import fit_forest
from qgfast.experts.changes.forest.trees import Forest
from qgfast.experts.changes.settings import FIRST_CONSTANTS, FLAGS
from qgfast.experts.changes.word_lists.unit_table import UNIT_TABLE
from qgfast.experts.grammar.base import BaseGrammar
from qgfast.storage import Record
from qgfast.storage.records import Refusal
from tests.experts.changes.support import block_of, expert, kinds, variants, vetoes


class Shelf:
    def get(self, kind):
        return BaseGrammar.shipped() if kind is BaseGrammar else expert().cues


def stump(name):
    """Make an expert whose log-odds are -1 if one feature is above a half, else 1."""
    arrays = {
        "features": np.zeros((1, 1), np.uint16),
        "thresholds": np.full((1, 1), 0.5, np.float32),
        "leaves": np.array([[1.0, -1.0]]),
    }
    return replace(expert(), forest=Forest(Record({"width": 1, "bias": 0}, arrays)), inputs=[name])


def reopened(changes, **meta):
    record = changes.to_record()
    meta = {name: value for name, value in (record.meta | meta).items() if value is not None}
    return Changes.from_record(replace(record, meta=meta), Shelf())


@pytest.mark.parametrize(
    ("flag", "template"),
    [
        ("literals", "Call {setUser | getUser} first."),
        ("quantities", "It fell {by | to} 5%."),
        ("connectives", "Bring tea {and | or} milk."),
        ("questions", "{When | Where} was it signed?"),
        ("register_frames", "How {do | can} I pay?"),
        ("strict_spelling", "We paid for the {transport | transplant}."),
        ("implied_negation", "{Do not touch | Avoid touching} the wire."),
        ("replaced_words", "Clean the {kettle | carpet} today."),
    ],
)
def test_each_flag_switches_its_rules(flag, template):
    without = replace(expert(), flags=[other for other in FLAGS if other != flag])
    assert kinds(*variants(template), without) != kinds(*variants(template))


def test_a_first_revision_record_has_no_flags_and_never_vetoes():
    old = reopened(stump("joint.hard_findings"), revision=None, flags=None, constants=None)
    assert (list(old.flags), old.constants) == ([], FIRST_CONSTANTS)
    assert kinds("Take 5 mg.", "Take 50 mg.", old) == ["number"]
    assert vetoes("Take 5 mg.", "Take 50 mg.", old) == [False, False]


def test_a_stored_constant_is_obeyed():
    pair = "It is 10 km away.", "It is 6 miles away."
    constants = FIRST_CONSTANTS | {"conversion_tolerance": 0.1}
    assert kinds(*pair) == ["number"]
    assert kinds(*pair, reopened(stump("joint.hard_findings"), constants=constants)) == []


def test_a_forest_selects_its_features_by_name():
    block = block_of("Bring tea and milk.", "Bring tea or milk.")
    experts = [reopened(stump(f"wording.{name}")) for name in ("connectives", "questions")]
    assert [pickle.loads(pickle.dumps(e)).columns(block).item() for e in experts] == [-1, 1]


@pytest.mark.parametrize(
    "meta",
    [
        {"flags": ["telepathy"]},
        {"constants": FIRST_CONSTANTS | {"patience": 1.0}},
        {"features": ["wording.rhymes"]},
        {"revision": Changes.revision + 1},
    ],
)
def test_what_only_a_later_release_knows_says_to_upgrade(meta):
    with pytest.raises(Refusal, match="upgrade qgfast"):
        reopened(stump("joint.hard_findings"), **meta)


def test_a_constant_that_is_no_number_is_refused():
    with pytest.raises(FormatError, match="name_weight"):
        reopened(stump("joint.hard_findings"), constants=FIRST_CONSTANTS | {"name_weight": "high"})


def test_the_unit_table_agrees_with_pint():
    from pint import UnitRegistry

    assert list(runpy.run_module("scripts.unit_table")["rows"](UnitRegistry())) == (
        UNIT_TABLE.strip().splitlines()
    )


@pytest.fixture
def few_trees(monkeypatch):
    from sklearn import ensemble

    class Brief(ensemble.HistGradientBoostingClassifier):
        def fit(self, *data):
            self.max_iter = 3
            return super().fit(*data)

    monkeypatch.setattr(ensemble, "HistGradientBoostingClassifier", Brief)


def fitted(n_jobs=1, monotone=False):
    """Fit on labels that rise with one harmful feature."""
    column = feature_names().index("wording.literals")
    values = np.zeros((40, len(feature_names())), np.float32)
    values[::2, column] = 1
    forest = fit_forest(values, values[:, column], np.ones(40), 0, monotone, n_jobs)
    return forest.log_odds(values[:2])


def test_a_monotone_forest_never_rewards_a_harmful_feature(few_trees):
    assert harmful_features()[feature_names().index("wording.literals")]
    (more, less), (held_more, held_less) = fitted(), fitted(monotone=True)
    assert more > less and held_more <= held_less


@pytest.fixture
def as_if_many_pairs(monkeypatch):
    monkeypatch.setattr("qgfast.experts.changes.forest.learning._MANY_PAIRS", 0)


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_the_fit_obeys_n_jobs(monkeypatch, as_if_many_pairs, n_jobs):
    from sklearn.ensemble import HistGradientBoostingClassifier
    from threadpoolctl import threadpool_info

    def fit(*_):
        limits = {p["num_threads"] for p in threadpool_info() if p["user_api"] == "openmp"}
        raise InterruptedError(limits)

    monkeypatch.setattr(HistGradientBoostingClassifier, "fit", fit)
    with pytest.raises(InterruptedError) as stopped:
        fitted(n_jobs)
    assert stopped.value.args == ({n_jobs},)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_can_fit_after_its_parent(few_trees, as_if_many_pairs):
    fitted(2)
    child = multiprocessing.get_context("fork").Process(target=fitted, args=(2,), daemon=True)
    child.start()
    child.join(120)
    assert child.exitcode == 0


@pytest.mark.parametrize("fault", ["missing", "misread"])
def test_a_scikit_learn_with_other_internals_fails_clearly(fault):
    from sklearn.ensemble import HistGradientBoostingClassifier

    values = np.random.default_rng(0).normal(size=(100, 3)).astype(np.float32)
    classifier = HistGradientBoostingClassifier(max_depth=2, max_iter=3)
    classifier.fit(values, values[:, 0] > 0)
    if fault == "missing":
        del classifier._predictors
    else:
        classifier.decision_function = lambda rows: np.full(len(rows), 7.0)
    with pytest.raises(MissingPackageError, match="scikit-learn"):
        Forest.from_classifier(classifier)
