"""Adaptive regularisation of weights (Crammer, Kulesza and Dredze 2009)."""

import numpy as np

from solvers.contract import State, parameter
from solvers.models import Array
from solvers.native.compiler import in_place
from solvers.native.rows import dot
from solvers.online.gaussian import GaussianSolver, update, variance


class Arow(GaussianSolver):
    """Tracks its uncertainty about each weight, and lets no single row move it far.
    Choose it for a stream in which many labels are wrong.
    """

    name = "arow"
    title = "AROW"

    r: float = parameter(1.0, "Higher makes each update more cautious.", ge=1e-9, le=1e9, search=[0.1, 1, 10, 100])

    def learn(self, state: State, X: Array, y: Array, weights: Array) -> tuple[Array, int]:
        scores, work = np.empty(len(y)), np.empty((2, X.shape[1]))
        return scores, _learn(state["mean"], state["factor"], X, y, weights, self.r, scores, work)


@in_place
def _learn(mean: Array, factor: Array, X: Array, y: Array, weights: Array, r: float, scores: Array, work: Array) -> int:
    updates = 0
    q, spare = work[0], work[1:]
    for i in range(len(y)):
        scores[i] = dot(mean, X, i)
        loss = 1 - y[i] * scores[i]
        if loss <= 0:
            continue
        v = variance(factor, X, i, q)
        if v > 0:
            update(mean, factor, q, v, y[i] * loss / (v + r / weights[i]), weights[i] / r, spare)
            updates += 1
    return updates
