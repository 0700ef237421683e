"""What the learners that keep only weights share."""

import numpy as np

from solvers.contract import OnlineSolver, State
from solvers.models import Array, LinearModel
from solvers.native.compiler import inlined


class FirstOrderSolver(OnlineSolver):
    def start(self, n_features: int) -> State:
        return {"weights": np.zeros(n_features)}

    def model(self, state: State) -> LinearModel:
        return self.linear_model(state["weights"])


@inlined
def dot(w: Array, X: Array, row: int) -> float:
    total = 0.0
    for k in range(len(w)):
        total += w[k] * X[row, k]
    return total


@inlined
def add_row(w: Array, step: float, X: Array, row: int) -> None:
    for k in range(len(w)):
        w[k] += step * X[row, k]
