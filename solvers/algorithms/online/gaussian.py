"""What the learners with Gaussian weights share: the state, and the update in factored form.

The covariance is kept as L L', which rounding cannot make indefinite. The state holds L', or just its
diagonal as a single row.
"""

from typing import Literal, Self

import numpy as np

from solvers.contract import OnlineSolver, Problem, State, parameter
from solvers.errors import Declined
from solvers.matrix import Array
from solvers.models import GaussianLinearModel
from solvers.native.compiler import inlined
from solvers.native.rows import add_row, dot

WIDEST_FULL_BY_DEFAULT = 256
WIDEST_FULL = 2000


class GaussianSolver(OnlineSolver):
    """Its state is the mean of the weights and the factor of their covariance."""

    covariance: Literal["auto", "full", "diagonal"] = parameter(
        "auto",
        f"Full also learns how features go together. Auto turns diagonal above {WIDEST_FULL_BY_DEFAULT} features.",
    )

    def check(self, problem: Problem) -> None:
        super().check(problem)
        if self.covariance == "full" and problem.features > WIDEST_FULL:
            raise Declined(
                f"A full covariance takes up to {WIDEST_FULL:,} features, and this problem has "
                f"{problem.features:,}. Use a diagonal one."
            )

    def resolve(self, X: Array) -> Self:
        return self.model_copy(update={"covariance": "full" if self._is_full(X.shape[1]) else "diagonal"})

    def _is_full(self, features: int) -> bool:
        return features <= WIDEST_FULL_BY_DEFAULT if self.covariance == "auto" else self.covariance == "full"

    def start(self, n_features: int) -> State:
        full = self._is_full(n_features - 1 if self.fit_intercept else n_features)
        return {"mean": np.zeros(n_features), "factor": np.eye(n_features) if full else np.ones((1, n_features))}

    def model(self, state: State) -> GaussianLinearModel:
        line = self.linear_model(state["mean"])
        factor = state["factor"]
        return GaussianLinearModel(line.weights, line.bias, (factor[0] if len(factor) == 1 else factor.T).copy())


@inlined
def variance(factor: Array, X: Array, row: int, q: Array) -> float:
    """The variance of a row's score. Leaves L'x in `q`."""
    total = 0.0
    if len(factor) == 1:
        for k in range(len(q)):
            q[k] = factor[0, k] * X[row, k]
            total += q[k] * q[k]
    else:
        for j in range(len(q)):
            q[j] = dot(X[row], factor, j)
            total += q[j] * q[j]
    return total


@inlined
def update(mean: Array, factor: Array, q: Array, v: float, step: float, precision: float, spare: Array) -> None:
    """Move the mean by `step` Sigma x, and add `precision` x x' to the inverse covariance."""
    if len(factor) == 1:
        for k in range(len(q)):
            mean[k] += step * factor[0, k] * q[k]
            factor[0, k] /= np.sqrt(1 + precision * q[k] * q[k])
        return
    for k in range(len(q)):
        spare[0, k] = 0.0
    for j in range(len(q)):
        add_row(spare[0], q[j], factor, j)
    add_row(mean, step, spare, 0)
    shrink = (1 - 1 / np.sqrt(1 + precision * v)) / v
    for j in range(len(q)):
        add_row(factor[j], -shrink * q[j], spare, 0)
