"""Pegasos (Shalev-Shwartz, Singer, Srebro and Cotter 2011), with averaging."""

import numpy as np

from solvers.algorithms.online.first_order import FirstOrderSolver
from solvers.contract import State, parameter
from solvers.matrix import Array
from solvers.native.compiler import in_place
from solvers.native.rows import add_row, dot


class Pegasos(FirstOrderSolver):
    """Approaches the linear SVM by stochastic gradient steps, and predicts with their average.
    Choose it for an SVM-like model of data that is too large to hold in memory.

    Shalev-Shwartz, Singer, Srebro and Cotter (2011), "Pegasos: primal estimated sub-gradient solver for SVM".

    >>> import solvers
    >>> model = solvers.create("pegasos", regularization=0.1, epochs=1000).fit([[-2], [2]], ["no", "yes"])
    >>> model.coef_.round(1).tolist()  # the SVM's weight
    [[0.5]]
    """

    name = "pegasos"
    title = "Pegasos"

    regularization: float = parameter(
        1e-3,
        "How strongly the weights are drawn towards 0. It matches an SVM at 1 / (rows × C).",
        ge=1e-12,
        le=1e6,
        search=[1e-5, 1e-4, 1e-3, 1e-2, 1e-1],
    )

    def start(self, n_features: int) -> State:
        return super().start(n_features) | {"pulls": np.zeros(n_features), "rows": np.zeros(1)}

    def learn(self, state: State, X: Array, y: Array, sample_weight: Array) -> tuple[Array, int]:
        scores = np.empty(len(y))
        return scores, _learn(
            state["weights"], state["pulls"], state["rows"], X, y, sample_weight, self.regularization, scores
        )


@in_place
def _learn(
    average: Array,
    pulls: Array,
    rows: Array,
    X: Array,
    y: Array,
    sample_weight: Array,
    regularization: float,
    scores: Array,
) -> int:
    """With steps of 1 / (lambda t), the iterate after t rows is the sum of their pulls over lambda t."""
    updates = 0
    t = rows[0]
    for i in range(len(y)):
        scores[i] = dot(average, X, i)
        if t == 0 or y[i] * dot(pulls, X, i) < regularization * t:
            add_row(pulls, sample_weight[i] * y[i], X, i)
            updates += 1
        t += 1
        share = 4 / (t + 3)  # later iterates count for more, so the wild first ones fade
        scale = share / (regularization * t)
        for k in range(len(average)):
            average[k] = (1 - share) * average[k] + scale * pulls[k]
    rows[0] = t
    return updates
