"""Rosenblatt's perceptron."""

import numpy as np

from solvers.algorithms.online.first_order import FirstOrderSolver
from solvers.contract import State
from solvers.matrix import Array
from solvers.native.compiler import in_place
from solvers.native.rows import add_row, dot


class Perceptron(FirstOrderSolver):
    """Adds each misclassified row to its weights, and has nothing to tune.
    Choose it as the classic baseline that other online learners should beat.

    Rosenblatt (1958), "The perceptron: a probabilistic model for information storage and organization in the brain".

    >>> import solvers
    >>> model = solvers.create("perceptron", fit_intercept=False).fit([[1, 0], [0, 1], [2, 0]], ["yes", "no", "yes"])
    >>> model.coef_.tolist(), model.updates_
    ([[1.0, -1.0]], 2)
    """

    name = "perceptron"
    title = "Perceptron"

    def learn(self, state: State, X: Array, y: Array, sample_weight: Array) -> tuple[Array, int]:
        scores = np.empty(len(y))
        return scores, _learn(state["weights"], X, y, sample_weight, scores)


@in_place
def _learn(w: Array, X: Array, y: Array, sample_weight: Array, scores: Array) -> int:
    updates = 0
    for i in range(len(y)):
        scores[i] = dot(w, X, i)
        if y[i] * scores[i] <= 0:
            add_row(w, sample_weight[i] * y[i], X, i)
            updates += 1
    return updates
