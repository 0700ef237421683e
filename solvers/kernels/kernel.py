"""What a kernel is. Nothing here is compiled, so it is quick to import."""

from dataclasses import dataclass

import numpy as np

from solvers.matrix import Array

NAMES = ("linear", "poly", "rbf", "laplace")
ROWS_FOR_CENTRE = 64


@dataclass(frozen=True)
class Kernel:
    """x.z (`linear`), (gamma x.z + coef0)^degree (`poly`), exp(-gamma |x - z|^2) (`rbf`), or `laplace`.

    The last is exp(-gamma |x - z|_1), of the summed absolute differences.
    """

    name: str
    gamma: float = 1.0
    degree: int = 1
    coef0: float = 0.0

    def __post_init__(self) -> None:
        if self.name not in NAMES:
            raise ValueError(f"There is no kernel called {self.name!r}. Choose one of: {', '.join(NAMES)}.")
        if self.name != "linear" and not self.gamma >= 0:
            raise ValueError(f"A kernel's gamma must be 0 or more, not {self.gamma}.")
        if self.name == "poly" and (self.degree < 1 or self.degree % 1):
            raise ValueError(f"A polynomial's degree must be a whole number from 1, not {self.degree}.")

    @property
    def ignores_origin(self) -> bool:
        """Whether it depends only on the difference between two rows."""
        return self.name in ("rbf", "laplace")

    def diagonal(self, X: Array) -> Array:
        """k(x, x) for each row."""
        if self.ignores_origin:
            return np.ones(len(X))
        norms: Array = np.einsum("ij,ij->i", X, X)
        if self.name == "linear":
            return norms
        with np.errstate(over="ignore"):
            return (self.gamma * norms + self.coef0) ** self.degree


def centre(X: Array) -> Array:
    """An origin amid the rows. It is a median, which turns a mostly constant column into zeros."""
    if not len(X):
        return np.zeros(X.shape[1])
    sample = np.sort(X[:: len(X) // ROWS_FOR_CENTRE + 1], axis=0)
    return np.array(sample[len(sample) // 2])
