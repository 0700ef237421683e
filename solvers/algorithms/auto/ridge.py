"""Kernel ridge regression, the squared hinge's near twin, whose held-out residuals all follow from one factorisation.

With A = K + 1 + noise, where the 1 stands for the bias, and B its inverse, the residuals of a cluster F of rows under
the model fitted to the other rows are inverse(B[F, F]) (B y)[F]. The noise is 1 / (2 C) over each row's weight.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import cholesky, lapack, solve_triangular

from solvers.kernels import sums
from solvers.kernels.kernel import Kernel, centre
from solvers.kernels.points import prepare
from solvers.matrix import Array

ROUNDING = 2e-6  # for each row; less noise than that could leave the matrix indefinite in float32
SMALL_MATRIX = 64  # rows
LEAST_LOSS = 1e-3  # keeps a problem that is already solved from being polished for ever


@dataclass(frozen=True)
class Labels:
    """What is known of some rows besides their columns."""

    signs: Array
    """(rows, outputs): +1 for a row's own class and -1 for the others. Two classes have one output."""
    weights: Array
    clusters: Array | None

    def take(self, rows: Array) -> "Labels":
        """Of some of the rows."""
        clusters = None if self.clusters is None else self.clusters[rows]
        if clusters is not None and len(np.unique(clusters)) == len(rows):
            clusters = None  # which is quicker
        return Labels(self.signs[rows], self.weights[rows], clusters)

    def shortfalls(self, residuals: Array) -> Array:
        """The residuals of rows that fall short of their margin; 0 for those that are past it."""
        return np.asarray(residuals * (residuals * self.signs > 0))

    def loss(self, residuals: Array) -> float:
        """The mean squared hinge."""
        return float(self.weights @ np.square(self.shortfalls(residuals)).sum(axis=1) / len(residuals))


class Slopes(NamedTuple):
    """Of half the logarithm of the held-out loss, times the number of rows."""

    by_log_kernel: Array
    """(rows, rows), symmetric."""
    by_log_noise: float


def gram(kernel: str, Z: Array) -> Array:
    """In float32, at a gamma of 1: the bandwidth is part of the column map."""
    matrix = np.empty((len(Z), len(Z)), np.float32)
    sums.fill_gram(prepare(Kernel(kernel), Z, centre(Z), np.float32), np.arange(len(Z)), matrix)
    return matrix


def residuals(K: Array, noise: float, labels: Labels, in_time_order: bool) -> Array:
    """Of each row, under a model that saw none of its cluster; or, in time order, only earlier clusters."""
    if in_time_order and labels.clusters is not None:
        # The rows are sorted by time, and the first rows of a Cholesky factor are those of the first rows' own.
        whitener = _whitener(K, noise, labels)
        within = whitener * _same_cluster(labels.clusters)
        return np.asarray(solve_triangular(within, whitener @ labels.signs, lower=True, check_finite=False))
    B = _inverse(K, noise, labels)
    return _Within(B, labels.clusters).solve(B @ labels.signs)


def slopes(K: Array, noise: float, labels: Labels) -> Slopes:
    """How the held-out loss changes with each entry of the kernel matrix, and with the noise."""
    B = _inverse(K, noise, labels)
    within = _Within(B, labels.clusters)
    coefficients = B @ labels.signs
    held_out = within.solve(coefficients)
    pull = within.solve(labels.weights[:, None] * labels.shortfalls(held_out))
    by_entry = within.sandwich(pull, held_out) - (B @ pull) @ coefficients.T
    by_entry = (by_entry + by_entry.T) / np.float32(2 * (labels.loss(held_out) + LEAST_LOSS))
    return Slopes(by_entry * K, float(noise * by_entry.diagonal() @ (1 / labels.weights)))


class _Within:
    """The blocks of B that lie within clusters. Where each row stands alone, they are its diagonal."""

    def __init__(self, B: Array, clusters: Array | None) -> None:
        self._B = B
        self._mask = None if clusters is None else _same_cluster(clusters)
        if self._mask is not None:
            self._whitener = _inverse_factor(B * self._mask)

    def solve(self, columns: Array) -> Array:
        if self._mask is None:
            return np.asarray(columns / self._B.diagonal()[:, None])
        return np.asarray(self._whitener.T @ (self._whitener @ columns))

    def sandwich(self, left: Array, right: Array) -> Array:
        """B (the blocks of left right') B."""
        if self._mask is None:
            diagonal = np.einsum("ij,ij->i", left, right)
            short = diagonal > 0  # the rest is 0, as a shortfall has the sign of its residual
            half = self._B[short] * np.sqrt(diagonal[short, None])
            return np.asarray(half.T @ half)
        return np.asarray(self._B @ (self._mask * (left @ right.T)) @ self._B)


def _same_cluster(clusters: Array) -> Array:
    return np.asarray(clusters[:, None] == clusters)


def _inverse(K: Array, noise: float, labels: Labels) -> Array:
    whitener = _whitener(K, noise, labels)
    return np.asarray(whitener.T @ whitener)


def _whitener(K: Array, noise: float, labels: Labels) -> Array:
    A = K + np.float32(1)
    A.flat[:: len(A) + 1] += np.maximum(noise / labels.weights, ROUNDING * len(A))
    return _inverse_factor(A)


def _inverse_factor(A: Array) -> Array:
    """The inverse of A's lower Cholesky factor. By halves, since products are quicker than LAPACK and free the GIL."""
    if len(A) <= SMALL_MATRIX:
        return np.asarray(lapack.strtri(cholesky(A, lower=True, check_finite=False), lower=True)[0])
    half = len(A) // 2
    inverse = np.zeros_like(A)
    inverse[:half, :half] = first = _inverse_factor(A[:half, :half])
    below = A[half:, :half] @ first.T
    inverse[half:, half:] = second = _inverse_factor(A[half:, half:] - below @ below.T)
    inverse[half:, :half] = -second @ (below @ first)
    return inverse
