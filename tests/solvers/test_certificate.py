"""`converged` is a proof, and the solvers earn it."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.exceptions import ConvergenceWarning

import solvers
from solvers.dual import certificate
from solvers.dual.problem import DualProblem
from solvers.kernels.kernel import Kernel
from tests.data import fit, overlapping

# The points -1 and +1 on a line, and one beyond each: the optimum has w = 1.
POINTS = np.array([-3.0, -1, 1, 3])
Y = np.sign(POINTS)
OPTIMUM = np.array([0, -0.5, 0.5, 0])


def judged(beta=OPTIMUM, scores=POINTS, C=1.0, norm=1.0, dual_norm=None):
    problem = DualProblem(POINTS[:, None], Kernel("linear"), signs=Y, linear_term=Y, upper=np.full(4, C))
    return certificate.certify(problem, np.array(beta), np.array(scores), norm, dual_norm)[0]


def test_the_optimum_passes():
    assert judged().holds(1e-9) and judged(dual_norm=1.0).holds(1e-9)
    assert (judged().objective, judged().duality_gap, judged().margin_width) == (0.5, 0, 2)


@pytest.mark.parametrize(
    "fault",
    [
        {"beta": [0, -0.5, 0.6, 0]},
        {"beta": [0, 0, 1, 1], "scores": [0.0, 0, 0, 0], "norm": 0.0},
        {"C": 0.4},
        {"beta": [0.1, -0.5, 0.5, -0.1]},
        {"scores": [np.nan, -1, 1, 3]},
        {"scores": [-np.inf, -1, 1, 3]},
        {"scores": 0.9 * POINTS},
        {"dual_norm": 0.5},
        {"dual_norm": 1.5},
    ],
    ids=str,
)
def test_each_fault_fails(fault):
    assert not judged(**fault).holds(1e-3)


@settings(max_examples=120)
@given(
    st.sampled_from(["smo", "qp", "gradient-ascent"]),
    st.sampled_from(["linear", "rbf", "poly"]),
    st.sampled_from([1e-9, 1e-3, 1, 1e3]),
    st.sampled_from([1e-12, 1e-8, 1e-2, 1]),
    st.sampled_from([0, 1e-12, 1e-7, 1e-5, 1]),
    st.integers(0, 1000),
)
def test_the_model_handed_back_is_optimal_at_any_scale_and_among_near_copies(name, kernel, C, scale, jitter, seed):
    X, y = overlapping(40, 3, seed=seed)
    X = scale * np.vstack([X, X + jitter * np.random.default_rng(seed).normal(size=X.shape)])
    y = np.tile(y, 2)
    model = solvers.create(name, kernel=kernel, C=C).fit(X, y)
    beta = np.zeros(len(y))
    beta[model.support_] = model.dual_coef_[0]
    alpha = np.abs(beta)
    margins = (2 * y - 1) * model.decision_function(X)
    assert model.converged_ and np.isfinite(model.intercept_).all()
    assert abs(beta.sum()) <= 1e-9 * alpha.sum() and alpha.max() <= C
    assert margins[alpha < C].min(initial=1) > 1 - 2e-3 and margins[alpha > 0].max() < 1 + 2e-3


def test_a_line_too_far_from_the_origin_to_be_written_down_has_not_converged():
    X, y = overlapping(100, 2)
    with pytest.warns(ConvergenceWarning, match="Scale the features"):
        assert not solvers.create("smo", kernel="linear").fit(X + 1e15, y).converged_


def test_large_values_are_blamed_only_where_there_are_some(monkeypatch):
    monkeypatch.setattr("solvers.algorithms.svm.smo.Smo.optimise", lambda self, dual: None)
    monkeypatch.setattr("solvers.dual.optimisers.active_set.finish", lambda dual: None)
    with pytest.warns(ConvergenceWarning, match="stalled"):
        solvers.create("smo").fit(*overlapping())


def test_no_solver_can_call_an_infinite_model_converged():
    class Broken(solvers.BatchSolver):
        def fit(self, X, y, weights, report):
            return solvers.Fit(solvers.LinearModel(np.ones(5), -np.inf))

    X, y = overlapping()
    with pytest.raises(solvers.Declined, match="overflowed"):
        fit(Broken(), X, y)


@pytest.mark.parametrize("C", [1e-5, 1e-3])
def test_coordinate_descent_on_wide_unbalanced_data(C):
    X = np.random.default_rng(0).normal(size=(40, 200))
    y = np.arange(40) < 10
    assert solvers.create("coordinate-descent", C=C).fit(X, y).converged_


def test_rows_are_not_said_to_conflict_because_they_are_far_from_the_origin():
    X = np.random.default_rng(0).normal(size=(60, 2))
    X[:, 0] += np.sign(X[:, 0])
    with pytest.warns(ConvergenceWarning, match="Scale the features"):
        solvers.create("smo", kernel="poly", margin="hard").fit(X + 1e6, X[:, 0] > 0)
