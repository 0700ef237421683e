"""Exact confidence-weighted learning and its two soft forms (Wang, Zhao and Hoi 2012)."""

from statistics import NormalDist

import numpy as np

from solvers.algorithms.online.gaussian import GaussianSolver, update, variance
from solvers.contract import Problem, State, parameter
from solvers.errors import Declined
from solvers.matrix import Array
from solvers.native.compiler import in_place, inlined
from solvers.native.rows import dot

ETA_HELP = "The probability with which each row should be classified correctly after its update."
C_HELP = "How far one row may move the weights. Lower withstands more wrong labels."
ETAS = [0.6, 0.7, 0.8, 0.9, 0.95]
COSTS = [0.015625, 0.0625, 0.25, 1, 4]
FAINTEST = 2.0**-10  # the largest entry of the factor at which CW is rescaled
LEAST_DEVIATION = 1e-60  # an update divides by its fourth power


class ConfidenceWeighted(GaussianSolver):
    """Keeps a Gaussian belief about its weights, and insists on getting every row right with confidence.
    Choose it for clean, separable data, where it learns from very few rows; wrong labels shake it.

    Crammer, Dredze and Pereira (2008), "Exact convex confidence-weighted learning".

    >>> import solvers
    >>> rows = [[1, 2], [2, -1], [-1, 0.5], [0.5, 1.5], [-2, -1], [1.5, 0.5]]
    >>> model = solvers.create("cw", eta=0.9, fit_intercept=False).fit(rows, [1, -1, 1, -1, -1, 1])
    >>> model.coef_.round(4).tolist()
    [[0.3717, -0.2718]]
    """

    name = "cw"
    title = "Confidence-weighted (CW)"
    takes_class_weights = False

    eta: float = parameter(0.6, ETA_HELP, gt=0.5, lt=1, search=ETAS)

    def check(self, problem: Problem) -> None:
        if problem.weighted:
            raise Declined("cw has no loss to weight. Turn class weights off, or use scw1.")
        super().check(problem)

    def learn(self, state: State, X: Array, y: Array, sample_weight: Array) -> tuple[Array, int]:
        return _pass(state, X, y, sample_weight, self.eta, np.inf, capped=True)


class SoftConfidenceWeighted1(GaussianSolver):
    """Confidence-weighted learning with a cap on what one row can change, so that it withstands wrong labels.
    Choose it first among the online learners.

    Wang, Zhao and Hoi (2012), "Exact soft confidence-weighted learning".

    >>> import solvers
    >>> rows = [[1, 2], [2, -1], [-1, 0.5], [0.5, 1.5], [-2, -1], [1.5, 0.5]]
    >>> model = solvers.create("scw1", eta=0.9, C=0.5, fit_intercept=False).fit(rows, [1, -1, 1, -1, -1, 1])
    >>> model.coef_.round(4).tolist()
    [[0.016, 0.8266]]
    """

    name = "scw1"
    title = "Soft confidence-weighted I (SCW-I)"

    eta: float = parameter(0.8, ETA_HELP, gt=0.5, lt=1, search=ETAS)
    C: float = parameter(0.25, C_HELP, ge=1e-9, le=1e9, search=COSTS)

    def learn(self, state: State, X: Array, y: Array, sample_weight: Array) -> tuple[Array, int]:
        return _pass(state, X, y, sample_weight, self.eta, self.C, capped=True)


class SoftConfidenceWeighted2(GaussianSolver):
    """Confidence-weighted learning that damps each update smoothly instead of capping it.
    Choose it as a second opinion beside SCW-I, when large errors should count for more than small ones.

    Wang, Zhao and Hoi (2012), "Exact soft confidence-weighted learning".

    >>> import solvers
    >>> rows = [[1, 2], [2, -1], [-1, 0.5], [0.5, 1.5], [-2, -1], [1.5, 0.5]]
    >>> model = solvers.create("scw2", eta=0.9, C=0.5, fit_intercept=False).fit(rows, [1, -1, 1, -1, -1, 1])
    >>> model.coef_.round(4).tolist()
    [[0.0007, 0.3229]]
    """

    name = "scw2"
    title = "Soft confidence-weighted II (SCW-II)"

    eta: float = parameter(0.9, ETA_HELP, gt=0.5, lt=1, search=ETAS)
    C: float = parameter(0.25, C_HELP, ge=1e-9, le=1e9, search=COSTS)

    def learn(self, state: State, X: Array, y: Array, sample_weight: Array) -> tuple[Array, int]:
        return _pass(state, X, y, sample_weight, self.eta, self.C, capped=False)


def _pass(
    state: State, X: Array, y: Array, sample_weight: Array, eta: float, C: float, capped: bool
) -> tuple[Array, int]:
    scores = np.empty(len(y))
    work = np.empty((2, X.shape[1]))
    phi = NormalDist().inv_cdf(eta)
    return scores, _learn(state["mean"], state["factor"], X, y, sample_weight, phi, C, capped, scores, work)


@inlined
def _step_size(m: float, v: float, phi: float, C: float, capped: bool) -> float:
    """The paper's alpha, from a row's margin m and variance v: SCW-I's if `capped`, or else SCW-II's."""
    square = phi * phi
    if capped:
        psi = 1 + square / 2
        zeta = 1 + square
        return float(min(C, (-m * psi + np.sqrt((m * square) ** 2 / 4 + v * square * zeta)) / (v * zeta)))
    n = v + 1 / (2 * C)
    root = phi * np.sqrt(square * (m * v) ** 2 + 4 * n * v * (n + v * square))
    return float((root - 2 * m * n - square * m * v) / (2 * (n * n + n * v * square)))


@in_place
def _learn(
    mean: Array,
    factor: Array,
    X: Array,
    y: Array,
    sample_weight: Array,
    phi: float,
    C: float,
    capped: bool,
    scores: Array,
    work: Array,
) -> int:
    updates = 0
    q = work[0]
    spare = work[1:]
    for i in range(len(y)):
        scores[i] = dot(mean, X, i)
        m = y[i] * scores[i]
        v = variance(factor, X, i, q)
        if v > 1e-280 and phi * np.sqrt(v) > m:
            alpha = _step_size(m, v, phi, C * sample_weight[i], capped)
            a = alpha * v * phi
            deviation_after = 2 * v / (a + np.sqrt(a * a + 4 * v))
            precision = alpha * phi / deviation_after
            if np.isfinite(precision):
                update(mean, factor, q, v, alpha * y[i], precision, spare)
                updates += 1
            if np.isinf(C):
                _keep_some_doubt(factor)
                _rescale(mean, factor)
    return updates


@in_place
def _keep_some_doubt(factor: Array) -> None:
    """A few wrong labels can take a diagonal belief to certainty, after which no row would move it."""
    if len(factor) == 1:
        for k in range(factor.shape[1]):
            factor[0, k] = max(factor[0, k], LEAST_DEVIATION)


@in_place
def _rescale(mean: Array, factor: Array) -> None:
    """On noisy data CW's belief shrinks towards underflow. Its predictions do not depend on a common scale."""
    for k in range(len(mean)):
        if abs(mean[k]) > FAINTEST:
            return
    for value in factor.flat:
        if abs(value) > FAINTEST:
            return
    for k in range(len(mean)):
        mean[k] /= FAINTEST
        for j in range(len(factor)):
            factor[j, k] /= FAINTEST
