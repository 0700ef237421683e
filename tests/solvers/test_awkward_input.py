"""Training ends, with the right answer or the reason why not."""

import pickle

import numpy as np
import pytest
from scipy.optimize import linprog
from sklearn.exceptions import ConvergenceWarning

import solvers
from tests.data import overlapping

X, Y = overlapping(150, 4)
SVMS = ["smo", "qp", "gradient-ascent"]
AWKWARD = {
    "a column near 1e7": (X + np.array([1e7, 0, 0, 0]), Y),
    "a column of size 1e7": (X * [1e7, 1, 1, 1], Y),
    "duplicate rows": (np.vstack([X[:50]] * 3), np.tile(Y[:50], 3)),
    "rows rounded to float32 beside their originals": (np.vstack([X, X.astype(np.float32)]), np.tile(Y, 2)),
    "near-copies": (np.vstack([X, X + 1e-7 * np.random.default_rng(0).normal(size=X.shape)]), np.tile(Y, 2)),
    "tiny values": (X * 1e-8, Y),
    "copied and constant columns": (np.column_stack([X, X, np.ones(150), np.zeros(150)]), Y),
    "all-zero rows": (X * (np.arange(150) % 3 > 0)[:, None], Y),
    "nothing but zeros": (X * 0, Y),
    "more features than rows": (np.random.default_rng(0).normal(size=(20, 300)), Y[:20]),
    "two rows": (X[:2], np.array([0, 1])),
    "a class of one row": (X, np.where(np.arange(150) == 7, 2, Y)),
}


def assert_agree(models):
    assert all(model.converged_ for model in models)
    objectives = [sum(each.objective for each in model.certificates_) for model in models]
    assert objectives == pytest.approx([objectives[0]] * len(models), rel=1e-3)


@pytest.mark.parametrize("case", AWKWARD)
def test_the_dual_solvers_agree(case):
    rows = AWKWARD[case]
    assert_agree([solvers.create(name).fit(*rows) for name in SVMS])
    linear = [solvers.create(name, kernel="linear").fit(*rows) for name in SVMS]
    assert_agree([*linear, solvers.create("coordinate-descent").fit(*rows)])


@pytest.mark.parametrize("case", AWKWARD)
def test_every_solver_gives_finite_scores(case):
    for name in solvers.names():
        assert np.isfinite(solvers.create(name).fit(*AWKWARD[case]).decision_function(AWKWARD[case][0])).all(), name


@pytest.mark.parametrize("C", [1e-9, 1e-6, 1e6])
@pytest.mark.parametrize("kernel", ["linear", "rbf", "poly"])
def test_extreme_costs(kernel, C):
    assert_agree([solvers.create(name, kernel=kernel, C=C).fit(X, Y) for name in SVMS])


def test_a_degree_8_polynomial_on_large_values():
    assert_agree([solvers.create(name, kernel="poly", degree=8).fit(X * 1000, Y) for name in SVMS])


@pytest.mark.parametrize("name", SVMS)
def test_what_floats_cannot_hold_is_said(name):
    with pytest.warns(ConvergenceWarning, match="Scale the features"):
        assert not solvers.create(name, kernel="poly").fit(*AWKWARD["a column near 1e7"]).converged_
    with pytest.raises(solvers.Declined, match="overflow"):
        solvers.create(name, kernel="poly", degree=10, gamma=1).fit(X * 1e20, Y)


@pytest.mark.parametrize("name", SVMS)
def test_the_rows_named_really_conflict(name):
    with pytest.raises(solvers.NotSeparable, match="soft margin") as refusal:
        solvers.create(name, kernel="linear", margin="hard").fit(X, Y)
    rows = pickle.loads(pickle.dumps(refusal.value)).rows
    signed = (2 * Y[rows, None] - 1) * np.column_stack([X[rows], np.ones(len(rows))])
    assert len(rows) <= X.shape[1] + 2
    assert linprog(np.zeros(5), -signed, -np.ones(len(rows)), bounds=(None, None)).status == 2


@pytest.mark.parametrize("kernel", ["rbf", "poly"])
def test_no_kernel_separates_a_row_from_its_copy(kernel):
    with pytest.raises(solvers.NotSeparable) as refusal:
        solvers.create("smo", kernel=kernel, margin="hard").fit(np.vstack([X, X[5]]), np.append(Y, 1 - Y[5]))
    assert refusal.value.rows == [5, 150]


@pytest.mark.parametrize("name", ["qp", "gradient-ascent"])
def test_too_many_rows_are_declined(name):
    with pytest.raises(solvers.Declined, match="Use smo"):
        solvers.create(name).fit(*overlapping(9000))


@pytest.mark.parametrize("name", [*SVMS, "coordinate-descent"])
def test_the_time_limit_keeps_the_model_so_far(name):
    rows, labels = overlapping(3000)
    with pytest.warns(ConvergenceWarning, match="time limit"):
        model = solvers.create(name, C=100, time_limit=1e-6).fit(rows, labels)
    assert not model.converged_ and np.isfinite(model.decision_function(rows)).all()


def test_class_weights_are_declined_where_there_is_no_loss():
    with pytest.raises(solvers.Declined, match="scw1"):
        solvers.create("cw", class_weight="balanced")
    with pytest.raises(solvers.Declined, match="soft margin"):
        solvers.create("smo", margin="hard", class_weight={0: 2, 1: 1}).fit(X, Y)
