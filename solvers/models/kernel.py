"""Models whose score is a weighted sum of kernels."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from solvers.kernels.kernel import Kernel
from solvers.matrix import Array
from solvers.models.base import Model


@dataclass(frozen=True, eq=False)
class KernelExpansion(Model):
    """The score of x is `bias` plus the sum of `coefficients[i] * k(vectors[i], x)`.

    k(v, x) is v.x for `linear`, (gamma v.x + coef0)^degree for `poly`, exp(-gamma |v - x|^2) for `rbf` and
    exp(-gamma |v - x|_1) for `laplace`.
    """

    kind = "kernel-expansion"

    vectors: Array
    coefficients: Array
    bias: float
    kernel: str
    gamma: float
    degree: int
    coef0: float

    def __post_init__(self) -> None:
        self.kernel_function()  # which refuses what it cannot compute

    def kernel_function(self) -> Kernel:
        """The kernel, with its parameters. A plugin may give None for one that its kernel does not use."""
        given = {"gamma": self.gamma, "degree": self.degree, "coef0": self.coef0}
        parameters: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
        return Kernel(self.kernel, **parameters)

    def is_finite(self) -> bool:
        return bool(np.isfinite(self.coefficients).all() and np.isfinite(self.bias))

    def decide(self, X: Array) -> Array:
        from solvers.kernels.sums import Expansions  # keeps numba off the path of linear models

        count = len(self.coefficients)
        sums = Expansions(self.kernel_function(), self.vectors, np.arange(count), self.coefficients, np.array([count]))
        return np.asarray(sums(X)[0] + self.bias)
