"""Dual coordinate descent with shrinking (Hsieh, Chang, Lin, Keerthi and Sundararajan 2008)."""

import numpy as np

from solvers.contract import parameter
from solvers.kernels import Kernel
from solvers.models import Array
from solvers.native.compiler import compiled
from solvers.svm import active_set
from solvers.svm.base import C_HELP, TOL_HELP, SupportVectorMachine
from solvers.svm.dual import Dual, rebalance


class CoordinateDescent(SupportVectorMachine):
    """Trains a linear SVM one row at a time, in time that grows only with the size of the table.
    Choose it for a straight boundary on very many rows or columns.
    """

    name = "coordinate-descent"
    title = "Linear SVM by coordinate descent"

    C: float = parameter(1.0, C_HELP, ge=1e-9, le=1e9, search=[0.001, 0.01, 0.1, 1, 10, 100])
    tol: float = parameter(1e-3, TOL_HELP, ge=1e-10, le=0.5)

    def definition(self) -> tuple[Kernel, float, float]:
        return Kernel("linear"), self.C, self.tol

    def climb(self, dual: Dual) -> None:
        descend(dual)


def descend(dual: Dual) -> None:
    """Sweep until solved, or until the sweeps have cost as much as an exact step on the doubtful rows would.

    An augmented Lagrangian holds the equality: the bias acts as a penalised weight within a sweep,
    and the point it is drawn to moves after each.
    """
    count, features = dual.X.shape
    beta, plane = dual.beta.copy(), np.append(dual.weights, 0.0)
    active, random = np.arange(count), np.random.default_rng(0)
    penalty = dual.scale / features
    reach, spent, sweeps = np.inf, 0.0, 0
    while True:
        seed = int(random.integers(1, 2**31))
        kept, free, violation = _sweep(
            dual.X, dual.y, dual.diagonal, dual.low, dual.high, beta, plane, active, penalty, reach, seed
        )
        spent += len(active) * (20 + features / 2) + 10_000
        sweeps += 1
        crawling = spent > active_set.cost(dual, free) / 2
        if dual.tick(violation) or crawling or (violation < dual.tol / 4 and len(active) == count):
            break
        if violation < dual.tol / 4 or not kept:
            active, reach = np.arange(count), np.inf
        else:
            active, reach = active[:kept], violation / 2
    dual.move(rebalance(beta, dual.low, dual.high), plane[:-1].copy())
    dual.record(dual.beta, dual.low, dual.high, dual.residual)


@compiled
def _sweep(
    X: Array,
    y: Array,
    norms: Array,
    low: Array,
    high: Array,
    beta: Array,
    plane: Array,
    active: Array,
    penalty: float,
    reach: float,
    seed: int,
) -> tuple[int, int, float]:
    """One pass in random order. Rows pressed against a bound by more than `reach` leave `active`.

    Returns how many rows stay, how many of them are free, and the worst violation met.
    """
    features = X.shape[1]
    for at in range(len(active) - 1, 0, -1):
        seed = seed * 48271 % 2147483647
        other = seed * (at + 1) >> 31
        active[at], active[other] = active[other], active[at]
    imbalance = 0.0
    for value in beta:
        imbalance += value
    bias = plane[features] + penalty * imbalance
    kept, free, violation = 0, 0, 0.0
    for i in active:
        score = bias
        for k in range(features):
            score += plane[k] * X[i, k]
        pull = y[i] - score
        if (beta[i] == low[i] and pull < -reach) or (beta[i] == high[i] and pull > reach):
            continue
        active[kept] = i
        kept += 1
        moved = min(max(beta[i] + pull / (norms[i] + penalty), low[i]), high[i])
        free += low[i] < moved < high[i]
        if moved != beta[i]:
            step, beta[i] = moved - beta[i], moved
            violation = max(violation, abs(pull))
            bias += penalty * step
            for k in range(features):
                plane[k] += step * X[i, k]
    plane[features] = bias
    return kept, free, violation
