"""The SVM dual, in the form that covers classes, numbers and novelty."""

from dataclasses import dataclass

import numpy as np

from solvers.kernels.kernel import Kernel
from solvers.matrix import Array


@dataclass(frozen=True, eq=False)
class DualProblem:
    """Maximise `linear_term . beta - beta' (K + shift) beta / 2`, with beta in a box and summing to `total`.

    Variable i lies between 0 and `signs[i] * upper[i]`. K[i, j] is the kernel between the rows behind variables
    i and j, and the model's score is the sum of `beta[i] * k(row behind i, x)` and a bias.

    | Instance      | signs  | linear_term              | upper    | shift    | total       | rows       |
    |---------------|--------|--------------------------|----------|----------|-------------|------------|
    | Hinge loss    | y      | y                        | C        |          |             |            |
    | Squared hinge | y      | y                        | infinite | 1 / (2C) |             |            |
    | Regression    | +1, -1 | y - epsilon, y + epsilon | C        |          |             | each twice |
    | One class     | +1     | 0                        | 1        |          | nu * len(X) |            |

    X is of shape (rows, features), and every other array of shape (variables,).
    """

    X: Array
    kernel: Kernel
    signs: Array
    linear_term: Array
    upper: Array
    shift: Array | None = None
    """Added to the diagonal of K. It squares the loss, which then needs no `upper`."""
    total: float = 0.0
    rows: Array | None = None
    """The row of X behind each variable. By default there is one variable a row."""

    def __post_init__(self) -> None:
        if self.shift is not None and np.isfinite(self.upper).any():
            raise ValueError("A problem with a shift on the diagonal has no upper bound.")

    def box(self, upper: Array) -> tuple[Array, Array]:
        """The least and the most that each variable may be, under these bounds on their sizes."""
        return np.where(self.signs < 0, -upper, 0.0), np.where(self.signs > 0, upper, 0.0)

    def implied_upper(self) -> Array:
        """Bounds that the optimum keeps to. They are finite under a shift, so that optimisers can rely on a box."""
        if self.shift is None or self.total:
            return self.upper
        # At the optimum beta' shift beta <= linear_term . beta; the rest is Cauchy and Schwarz.
        return np.asarray(2 * np.sqrt((np.sum(self.linear_term**2 / self.shift) + 1) / self.shift))

    def inside_margin(self, beta: Array) -> Array:
        """Marks the variables whose rows pay a loss. Under a squared one, that is every support vector."""
        return np.asarray(np.abs(beta) >= self.upper if self.shift is None else beta != 0)

    def for_variables(self, by_row: Array) -> Array:
        """From something for each row of X, that of the row behind each variable."""
        return by_row if self.rows is None else by_row[self.rows]

    def sum_by_row(self, by_variable: Array) -> Array:
        """For each row of X, the sum over its variables."""
        return by_variable if self.rows is None else np.bincount(self.rows, by_variable, len(self.X))

    def one_by_row(self, by_variable: Array) -> Array:
        """For each row of X, the value that its variables have in common."""
        if self.rows is None:
            return by_variable
        by_row = np.zeros(len(self.X))
        by_row[self.rows] = by_variable
        return by_row
