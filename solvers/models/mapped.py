"""Kernel models on a distance that was learned: each column is first stretched by a map of its own."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from solvers.matrix import Array
from solvers.models.base import Model
from solvers.models.kernel import KernelExpansion

BLOCK_CELLS = 100_000  # so that a block stays in the cache while its columns are read


class ColumnMap(NamedTuple):
    """Piecewise linear through (knots[k], values[k]) in column k, and level beyond. Both are (features, knots)."""

    knots: Array
    values: Array

    def __call__(self, X: Array) -> Array:
        """The mapped rows."""
        mapped = np.empty(X.shape)
        rows = max(1000, BLOCK_CELLS // X.shape[1])
        for start in range(0, len(X), rows):
            block = slice(start, start + rows)
            for column, (knots, values) in enumerate(zip(self.knots, self.values, strict=True)):
                mapped[block, column] = np.interp(X[block, column], knots, values)
        return mapped


@dataclass(frozen=True, eq=False)
class MappedExpansion(Model):
    """A `KernelExpansion` of rows that have been through a `ColumnMap`."""

    kind = "mapped-kernel-expansion"

    knots: Array
    values: Array
    mapped_vectors: Array
    coefficients: Array
    bias: float
    kernel: str
    gamma: float

    def decide(self, X: Array) -> Array:
        plain = KernelExpansion(self.mapped_vectors, self.coefficients, self.bias, self.kernel, self.gamma, 1, 0)
        return plain.decide(ColumnMap(self.knots, self.values)(X))
