"""Rosenblatt's perceptron."""

import numpy as np

from solvers.contract import State
from solvers.models import Array
from solvers.native.compiler import in_place
from solvers.native.rows import add_row, dot
from solvers.online.first_order import FirstOrderSolver


class Perceptron(FirstOrderSolver):
    """Adds each misclassified row to its weights, and has nothing to tune.
    Choose it as the classic baseline that other online learners should beat.
    """

    name = "perceptron"
    title = "Perceptron"

    def learn(self, state: State, X: Array, y: Array, weights: Array) -> tuple[Array, int]:
        scores = np.empty(len(y))
        return scores, _learn(state["weights"], X, y, weights, scores)


@in_place
def _learn(w: Array, X: Array, y: Array, weights: Array, scores: Array) -> int:
    updates = 0
    for i in range(len(y)):
        scores[i] = dot(w, X, i)
        if y[i] * scores[i] <= 0:
            add_row(w, weights[i] * y[i], X, i)
            updates += 1
    return updates
