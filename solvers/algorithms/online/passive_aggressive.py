"""PA-I and PA-II (Crammer, Dekel, Keshet, Shalev-Shwartz and Singer 2006)."""

from typing import Literal

import numpy as np

from solvers.algorithms.online.first_order import FirstOrderSolver
from solvers.contract import State, parameter
from solvers.matrix import Array
from solvers.native.compiler import in_place
from solvers.native.rows import add_row, dot


class PassiveAggressive(FirstOrderSolver):
    """Makes the smallest change that puts each row outside the margin, and never slows down.
    Choose it for a stream whose pattern drifts over time.

    Crammer, Dekel, Keshet, Shalev-Shwartz and Singer (2006), "Online passive-aggressive algorithms".

    >>> import solvers
    >>> model = solvers.create("passive-aggressive", variant="I", C=10).fit([[3], [1]], ["yes", "no"])
    >>> model.decision_function([[1]]).round(6).tolist()  # the last row is just on the margin
    [-1.0]
    """

    name = "passive-aggressive"
    title = "Passive-aggressive"

    variant: Literal["I", "II"] = parameter("II", "I caps each step at C; II damps it smoothly.")
    C: float = parameter(
        0.003, "How far one row may move the weights.", ge=1e-9, le=1e9, search=[0.001, 0.003, 0.01, 0.03, 0.1, 1]
    )

    def learn(self, state: State, X: Array, y: Array, sample_weight: Array) -> tuple[Array, int]:
        scores = np.empty(len(y))
        return scores, _learn(state["weights"], X, y, sample_weight, self.C, self.variant == "I", scores)


@in_place
def _learn(w: Array, X: Array, y: Array, sample_weight: Array, C: float, capped: bool, scores: Array) -> int:
    updates = 0
    for i in range(len(y)):
        scores[i] = dot(w, X, i)
        loss = 1 - y[i] * scores[i]
        if loss <= 0:
            continue
        norm = dot(X[i], X, i) + len(w) - X.shape[1]
        if norm > 0:
            cost = C * sample_weight[i]
            add_row(w, y[i] * (min(cost, loss / norm) if capped else loss / (norm + 1 / (2 * cost))), X, i)
            updates += 1
    return updates
