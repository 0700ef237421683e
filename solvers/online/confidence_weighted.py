"""Exact confidence-weighted learning and its two soft forms (Wang, Zhao and Hoi 2012)."""

from statistics import NormalDist

import numpy as np

from solvers.contract import State, parameter
from solvers.models import Array
from solvers.native.compiler import in_place, inlined
from solvers.native.rows import dot
from solvers.online.gaussian import GaussianSolver, update, variance

ETA_HELP = "The probability with which each row should be classified correctly after its update."
C_HELP = "How far one row may move the weights. Lower withstands more wrong labels."
ETAS = [0.6, 0.7, 0.8, 0.9, 0.95]
COSTS = [0.015625, 0.0625, 0.25, 1, 4]
FAINTEST = 2.0**-10  # the largest entry of the factor at which CW is rescaled


class ConfidenceWeighted(GaussianSolver):
    """Keeps a Gaussian belief about its weights, and insists on getting every row right with confidence.
    Choose it for clean, separable data, where it learns from very few rows; wrong labels shake it.
    """

    name = "cw"
    title = "Confidence-weighted (CW)"
    takes_class_weights = False

    eta: float = parameter(0.6, ETA_HELP, gt=0.5, lt=1, search=ETAS)

    def learn(self, state: State, X: Array, y: Array, weights: Array) -> tuple[Array, int]:
        return _pass(state, X, y, weights, self.eta, np.inf, capped=True)


class SoftConfidenceWeighted1(GaussianSolver):
    """Confidence-weighted learning with a cap on what one row can change, so that it withstands wrong labels.
    Choose it first among the online learners.
    """

    name = "scw1"
    title = "Soft confidence-weighted I (SCW-I)"

    eta: float = parameter(0.8, ETA_HELP, gt=0.5, lt=1, search=ETAS)
    C: float = parameter(0.25, C_HELP, ge=1e-9, le=1e9, search=COSTS)

    def learn(self, state: State, X: Array, y: Array, weights: Array) -> tuple[Array, int]:
        return _pass(state, X, y, weights, self.eta, self.C, capped=True)


class SoftConfidenceWeighted2(GaussianSolver):
    """Confidence-weighted learning that damps each update smoothly instead of capping it.
    Choose it as a second opinion beside SCW-I, when large errors should count for more than small ones.
    """

    name = "scw2"
    title = "Soft confidence-weighted II (SCW-II)"

    eta: float = parameter(0.9, ETA_HELP, gt=0.5, lt=1, search=ETAS)
    C: float = parameter(0.25, C_HELP, ge=1e-9, le=1e9, search=COSTS)

    def learn(self, state: State, X: Array, y: Array, weights: Array) -> tuple[Array, int]:
        return _pass(state, X, y, weights, self.eta, self.C, capped=False)


def _pass(state: State, X: Array, y: Array, weights: Array, eta: float, C: float, capped: bool) -> tuple[Array, int]:
    scores, work, phi = np.empty(len(y)), np.empty((2, X.shape[1])), NormalDist().inv_cdf(eta)
    return scores, _learn(state["mean"], state["factor"], X, y, weights, phi, C, capped, scores, work)


@inlined
def _step_size(m: float, v: float, phi: float, C: float, capped: bool) -> float:
    square = phi * phi
    if capped:
        psi, zeta = 1 + square / 2, 1 + square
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
    weights: Array,
    phi: float,
    C: float,
    capped: bool,
    scores: Array,
    work: Array,
) -> int:
    updates = 0
    q, spare = work[0], work[1:]
    for i in range(len(y)):
        scores[i] = dot(mean, X, i)
        m, v = y[i] * scores[i], variance(factor, X, i, q)
        if v > 1e-280 and phi * np.sqrt(v) > m:
            alpha = _step_size(m, v, phi, C * weights[i], capped)
            a = alpha * v * phi
            deviation_after = 2 * v / (a + np.sqrt(a * a + 4 * v))
            precision = alpha * phi / deviation_after
            if np.isfinite(precision):
                update(mean, factor, q, v, alpha * y[i], precision, spare)
                updates += 1
            if np.isinf(C):
                _rescale(mean, factor)
    return updates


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
