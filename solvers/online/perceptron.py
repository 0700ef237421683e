"""Rosenblatt's perceptron."""

import numpy as np

from solvers.contract import State
from solvers.models import Array
from solvers.native.compiler import compiled
from solvers.online.first_order import FirstOrderSolver, add_row, dot


class Perceptron(FirstOrderSolver):
    """Adds each misclassified row to its weights, and has nothing to tune.
    Choose it as the classic baseline that other online learners should beat.
    """

    name = "perceptron"
    title = "Perceptron"

    def learn(self, state: State, X: Array, y: Array, weights: Array) -> tuple[Array, int]:
        return _learn(state["weights"], X, y, weights)


@compiled
def _learn(w: Array, X: Array, y: Array, weights: Array) -> tuple[Array, int]:
    scores, updates = np.empty(len(y)), 0
    for i in range(len(y)):
        scores[i] = dot(w, X, i)
        if y[i] * scores[i] <= 0:
            add_row(w, weights[i] * y[i], X, i)
            updates += 1
    return scores, updates
