"""Probabilities against the truth that generated the labels."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, softmax
from sklearn.metrics import log_loss

from solvers import BatchSolver, Declined, Fit, LinearModel, fitting, registry
from solvers.calibration import Calibration, HeldOut, odds
from solvers.reductions.classes import SCHEMES, for_classes
from solvers.sampling import by_class


def drawn(rows, classes, seed=0, shift=-1.0):
    """Rows, labels, and the chances that the labels were drawn by."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, 4))
    chances = softmax(X @ np.random.default_rng(9).normal(size=(4, classes)) + shift * np.arange(classes), axis=1)
    return X, (chances.cumsum(axis=1) < random.random((rows, 1))).sum(axis=1), chances


def calibrated(solver, X, y, weights=None):
    solver = registry.get(solver)() if isinstance(solver, str) else solver
    examples = fitting.Examples(X, y, weights)
    fitted = fitting.fit(solver, for_classes(y.max() + 1, SCHEMES[solver.kind]), examples)
    return fitted.scorer, fitting.calibrate(fitted, examples)


def worst_fifth(claimed, happened):
    return max(abs(claimed[rows].mean() - happened[rows].mean()) for rows in np.array_split(np.argsort(claimed), 5))


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("solver", ["auto", "smo", "least-squares", "perceptron", "cw", "scw1", "pegasos"])
def test_probabilities_hold_on_new_rows_and_agree_with_the_answer(solver, classes):
    scorer, (calibration, *_) = calibrated(solver, *drawn(3000, classes)[:2])
    X, y, chances = drawn(10_000, classes, seed=1)
    found = calibration.probabilities(scorer.models.decide(X))
    answers = scorer.answers(X)
    is_erratic = solver in ("perceptron", "cw")  # under noise, some of their answers are worse than a guess
    np.testing.assert_allclose(found.sum(axis=1), 1)
    assert found.min() > 0 and found.max() < 1
    if classes == 2:
        assert ((found[:, 1] >= calibration.threshold) == answers).all()
        assert worst_fifth(found[:, 1], y) < 0.05
    else:
        assert (found.argmax(axis=1) == answers).all()
        assert worst_fifth(found.max(axis=1), y == answers) < (0.3 if is_erratic else 0.08)
    if not is_erratic:
        assert log_loss(y, found) < log_loss(y, chances) + 0.05


@pytest.mark.parametrize("solver", ["auto", "smo", "arow"])
def test_class_weights_move_the_cut_and_not_the_probabilities(solver):
    X, y, _ = drawn(4000, 2)
    scorer, (calibration, *_) = calibrated(solver, X, y, np.where(y, 5.0, 1.0))
    X, y, _ = drawn(10_000, 2, seed=1)
    assert calibration.threshold == pytest.approx(1 / 6, abs=0.07)
    assert worst_fifth(calibration.probabilities(scorer.models.decide(X))[:, 1], y) < 0.065


def test_copies_of_a_row_do_not_vouch_for_each_other():
    X = np.tile(np.random.default_rng(0).normal(size=(200, 8)), (4, 1))
    y = np.tile(np.random.default_rng(1).integers(0, 2, 200), 4)
    scorer, (calibration, *_) = calibrated(registry.get("smo")(C=100, gamma=1), X, y)
    assert (scorer.answers(X) == y).all()
    assert np.abs(calibration.probabilities(scorer.models.decide(X)) - 0.5).mean() < 0.2


@given(st.integers(0, 300), st.floats(-12, 12), st.sampled_from([0, 1, 9]), st.booleans(), st.integers(0, 99))
def test_the_map_rises_strictly_whatever_the_scores(rows, magnitude, digits, even, seed):
    random = np.random.default_rng(seed)
    scores = random.normal(seed % 3, size=rows).round(digits)
    positive = random.random(rows) < expit(scores * (seed % 5 - 1))
    found = odds.fit(scores * 10**magnitude, positive, np.ones(rows), even).odds
    assert (np.diff(found.knots) > 0).all() and (np.diff(found.log_odds) > 0).all()
    assert np.abs(found.log_odds).max() < 30 and (found(np.zeros(1)) == 0 or not even)


def test_a_score_of_exactly_zero_is_below_the_threshold():
    scores = np.linspace(-2, 2, 101)[None]
    calibration = Calibration.fit(for_classes(2, "one-against-one"), HeldOut(scores, scores[0] > 0, np.ones(101)))
    at_zero, just_above = calibration.probabilities(np.array([[0, 1e-300]]))[:, 1]
    assert at_zero < calibration.threshold == 0.5 < just_above


def test_a_solver_that_declines_fewer_rows_is_calibrated_with_a_caveat():
    class Choosy(BatchSolver):
        name = title = "choosy"

        def fit(self, X, y, sample_weight, report):
            if len(X) < 500:
                raise Declined("Too few rows.")
            return Fit(LinearModel(y @ X, 0.0))

    X, y, _ = drawn(500, 2)
    scorer, (calibration, _, caveat) = calibrated(Choosy(), X, y)
    assert "too sure" in caveat and worst_fifth(calibration.probabilities(scorer.models.decide(X))[:, 1], y) < 0.1


def test_a_fold_of_a_large_table_is_thinned_and_keeps_every_class(monkeypatch):
    seen = []

    class Watched(registry.get("least-squares")):
        def fit(self, X, y, sample_weight, report):
            seen.append((len(X), len(set(y))))
            return super().fit(X, y, sample_weight, report)

    monkeypatch.setattr(fitting.calibrating, "MOST_TRAINED_VALUES", 400)
    calibrated(Watched(), drawn(2000, 2)[0], (np.arange(2000) % 997 == 500).astype(int))
    assert all(rows <= 102 and classes == 2 for rows, classes in seen[1:]) and len(seen) == 3


def test_a_sample_keeps_a_rare_class_and_its_weights_undo_that():
    targets = (np.arange(200_000) % 1000 == 0).astype(int)
    rows, weights = by_class(targets, 2000)
    assert targets[rows].sum() == 200
    assert np.average(targets[rows], weights=weights) == pytest.approx(0.001, rel=0.1)
