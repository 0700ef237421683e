"""Every optimiser solves every instance of the general dual, to LIBSVM's optimum."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.svm import SVC, SVR, OneClassSVM

from solvers.dual.optimisers import active_set, cone, coordinate_descent, gradient_ascent, smo, smoothing
from solvers.dual.problem import DualProblem
from solvers.dual.solve import solve
from solvers.dual.state import Dual
from solvers.kernels.kernel import Kernel
from tests.data import overlapping

TOL = 1e-5
GAMMA = 0.2
OPTIMISERS = {
    "smo": smo.optimise,
    "gradient ascent": gradient_ascent.optimise,
    "coordinate descent": coordinate_descent.optimise,
    "cvxopt": cone.optimise,
    "interior point": active_set.finish,
}


def rows(count, features):
    """Off the origin, which a linear kernel must not be allowed to forget under a sum other than 0."""
    X, labels = overlapping(count, features)
    return X / X.std() / np.sqrt(features / 4) + 1, 2.0 * labels - 1


def squared_hinge(X, y, kernel):
    shift = 1 / (2 * np.where(y > 0, 0.5, 2.0))
    gram = pairwise_kernels(X, metric=kernel, filter_params=True, gamma=GAMMA)
    reference = SVC(kernel="precomputed", C=1e9, tol=1e-7).fit(gram + np.diag(shift), y)
    problem = DualProblem(X, Kernel(kernel, GAMMA), y, y, np.full(len(y), np.inf), shift=shift)
    return problem, reference.decision_function(gram)


def regression(X, y, kernel):
    target = np.sin(X[:, 0]) + X[:, 1] + y / 4
    problem = DualProblem(
        X,
        Kernel(kernel, GAMMA),
        signs=np.repeat([1.0, -1.0], len(X)),
        linear_term=np.concatenate([target - 0.1, target + 0.1]),
        upper=np.full(2 * len(X), 0.5),
        rows=np.tile(np.arange(len(X)), 2),
    )
    return problem, SVR(kernel=kernel, gamma=GAMMA, C=0.5, epsilon=0.1, tol=1e-7).fit(X, target).predict(X)


def one_class(X, y, kernel):
    ones = np.ones(len(X))
    problem = DualProblem(X, Kernel(kernel, GAMMA), ones, 0 * ones, ones, total=0.107 * len(X))
    return problem, OneClassSVM(kernel=kernel, gamma=GAMMA, nu=0.107, tol=1e-7).fit(X).decision_function(X)


INSTANCES = [squared_hinge, regression, one_class]


def solved(problem, optimiser, earlier=None, tol=TOL):
    return solve(Dual(problem, tol, lambda share: False), optimiser, tol, earlier)


def assert_optimal(fit, problem, expected):
    certificate = fit.certificate
    assert fit.converged
    assert abs(certificate.primal_objective - certificate.objective) < 1e-4 * abs(certificate.objective)
    atol = 2e-3 * max(1, np.abs(expected).max())
    np.testing.assert_allclose(fit.model.decide(problem.X), expected, atol=atol)
    np.testing.assert_allclose(fit.scores, expected, atol=atol)


@pytest.mark.parametrize("instance", INSTANCES)
@pytest.mark.parametrize(
    ("name", "kernel"),
    [
        (name, kernel)
        for name in OPTIMISERS
        for kernel in ("rbf", "linear")
        if (name, kernel) != ("coordinate descent", "rbf")
    ],
)
def test_it_reaches_libsvm_s_optimum(name, kernel, instance):
    problem, expected = instance(*rows(200, 4), kernel)
    assert_optimal(solved(problem, OPTIMISERS[name]), problem, expected)


@pytest.mark.parametrize("instance", INSTANCES)
@pytest.mark.parametrize(
    ("name", "kernel", "shape"),
    [
        ("smo", "rbf", (2500, 4)),
        ("smo", "rbf", (300, 130)),
        ("gradient ascent", "rbf", (100, 4)),
        ("coordinate descent", "linear", (100, 200)),
    ],
)
def test_it_gets_there_without_the_exact_finish(name, kernel, shape, instance, monkeypatch):
    """Which would otherwise hide an optimiser that ignored a part of the problem."""
    monkeypatch.setattr(active_set, "finish", lambda dual: None)
    monkeypatch.setattr(active_set, "cost", lambda dual, free: 1e10)
    problem, expected = instance(*rows(*shape), kernel)
    assert_optimal(solved(problem, OPTIMISERS[name]), problem, expected)


@pytest.mark.parametrize("instance", INSTANCES)
def test_a_rounded_corner_comes_close(instance, monkeypatch):
    monkeypatch.setattr(active_set, "finish", lambda dual: None)
    monkeypatch.setattr(active_set, "cost", lambda dual, free: 0)  # so that there is only one sweep before it
    problem, expected = instance(*rows(1000, 4), "linear")

    def smoothed(dual):
        coordinate_descent.optimise(dual)
        smoothing.narrow(dual, 0)

    np.testing.assert_allclose(solved(problem, smoothed).scores, expected, atol=0.02 * np.abs(expected).max())


@pytest.mark.parametrize("instance", INSTANCES)
def test_a_warm_start_suits_every_instance(instance):
    problem, expected = instance(*rows(200, 4), "rbf")
    earlier = solved(replace(problem, kernel=Kernel("rbf", 1.1 * GAMMA)), smo.optimise)
    warm = solved(problem, smo.optimise, earlier)
    assert_optimal(warm, problem, expected)
    assert warm.history[0][1] < solved(problem, smo.optimise).history[0][1] / 2


def test_a_row_behind_two_variables_is_one_support_vector():
    problem, _ = regression(*rows(200, 4), "rbf")
    fit = solved(problem, smo.optimise)
    assert len(fit.multipliers) == 200
    assert len(np.unique(fit.model.vectors, axis=0)) == len(fit.model.vectors) == np.count_nonzero(fit.multipliers)
