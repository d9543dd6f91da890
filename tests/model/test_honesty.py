"""`calibrate` and `train` give held-out figures, and warn when the result is bad."""

import warnings

import numpy as np
import pytest

import qgfast
from qgfast.errors import FitWarning


def test_a_useful_calibration_reports_its_gain_and_does_not_warn(model, written):
    """The user's labels are stricter than the model's."""
    labels = model.score(written.left, written.right) > 0.8
    with warnings.catch_warnings(action="error"):
        held = model.calibrate(written.left, written.right, labels).held_out
    assert held["pairs"] == len(labels)
    assert held["after"]["accuracy"] > held["before"]["accuracy"]
    assert model.held_out == {}


def test_labels_that_teach_nothing_get_a_warning(model, written):
    labels = np.random.default_rng(0).random(len(written)) < 0.25
    with pytest.warns(FitWarning, match="near chance.*rejects 100% of identical texts"):
        model.calibrate(written.left, written.right, labels)
    with pytest.warns(FitWarning, match="accepts 100% of unrelated texts"):
        model.calibrate(written.left, written.right, ~labels)


def test_too_few_pairs_are_called_untested(model):
    with pytest.warns(FitWarning, match="untested"):
        fitted = model.calibrate(["It rained."] * 2, ["Rain fell.", "It snowed."], [1, 0])
    assert fitted.held_out == {}


def test_training_is_compared_with_the_shipped_model(model, written):
    left, right = written.left[:80], written.right[:80]
    labels = model.score(left, right) >= 0.5
    with pytest.warns(FitWarning, match="no better on held-out pairs"):
        trained = qgfast.train(left, right, labels, recipe="das-smith", penalty=6)
    assert trained.held_out["before"]["accuracy"] == 1 > trained.held_out["after"]["accuracy"]
