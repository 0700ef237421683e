"""Adaptive regularisation of weights (Crammer, Kulesza and Dredze 2009)."""

import numpy as np

from solvers.algorithms.online.gaussian import GaussianSolver, update, variance
from solvers.contract import State, parameter
from solvers.matrix import Array
from solvers.native.compiler import in_place
from solvers.native.rows import dot


class Arow(GaussianSolver):
    """Tracks its uncertainty about each weight, and lets no single row move it far.
    Choose it for a stream in which many labels are wrong.

    Crammer, Kulesza and Dredze (2009), "Adaptive regularization of weight vectors".

    >>> import solvers
    >>> model = solvers.create("arow", fit_intercept=False).fit([[1], [-1]], ["yes", "no"])
    >>> model.coef_.round(3).tolist()  # a half, and then a third of what is left
    [[0.667]]
    """

    name = "arow"
    title = "AROW"

    r: float = parameter(1.0, "Higher makes each update more cautious.", ge=1e-9, le=1e9, search=[0.1, 1, 10, 100])

    def learn(self, state: State, X: Array, y: Array, sample_weight: Array) -> tuple[Array, int]:
        scores = np.empty(len(y))
        work = np.empty((2, X.shape[1]))
        return scores, _learn(state["mean"], state["factor"], X, y, sample_weight, self.r, scores, work)


@in_place
def _learn(
    mean: Array, factor: Array, X: Array, y: Array, sample_weight: Array, r: float, scores: Array, work: Array
) -> int:
    updates = 0
    q = work[0]
    spare = work[1:]
    for i in range(len(y)):
        scores[i] = dot(mean, X, i)
        loss = 1 - y[i] * scores[i]
        if loss <= 0:
            continue
        v = variance(factor, X, i, q)
        if v > 0:
            update(mean, factor, q, v, y[i] * loss / (v + r / sample_weight[i]), sample_weight[i] / r, spare)
            updates += 1
    return updates
