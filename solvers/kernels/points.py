"""Puts rows in the form that the tile routine takes for a kernel."""

import numpy as np
from numpy.typing import DTypeLike

from solvers import matrix
from solvers.kernels import tiles
from solvers.kernels.kernel import Kernel
from solvers.kernels.tiles import Points
from solvers.matrix import Array

FARTHEST = {4: 1e4, 8: 1e6}  # by bytes a float: the squared norm past which dot products lose an RBF value
FINISHING_COST = 12  # the multiply-adds that turn a dot product into a kernel value


def prepare(kernel: Kernel, X: Array, origin: Array, dtype: DTypeLike = np.float64, form: int | None = None) -> Points:
    """The rows of X, taken from `origin`. Both sides of a product must share an origin and a form."""
    X = matrix.dense(X)
    like = np.empty(0, dtype)
    if kernel.name == "linear":
        return _for_power(Kernel("poly", gamma=1.0, degree=1, coef0=0.0), X, origin, like)
    if kernel.name == "poly":
        return _for_power(kernel, X, origin, like)
    if form == tiles.DISTANCE:
        return _for_distance(kernel, X, origin, like)
    starts, columns, values, norms = tiles.sparsify(X, origin, np.sqrt(kernel.gamma / np.log(2) * 2), False, like)
    if form is None and norms.max(initial=0) > FARTHEST[like.itemsize]:
        return _for_distance(kernel, X, origin, like)
    offsets = (-norms / 2).astype(dtype)
    return Points(starts, columns, values, offsets, X.shape[1], tiles.EXPONENTIAL, 1)


def _for_power(kernel: Kernel, X: Array, origin: Array, like: Array) -> Points:
    starts, columns, values, _ = tiles.sparsify(X, origin, np.sqrt(kernel.gamma), False, like)
    offsets = np.full(len(X), kernel.coef0 / 2, like.dtype)
    return Points(starts, columns, values, offsets, X.shape[1], tiles.POWER, int(kernel.degree))


def _for_distance(kernel: Kernel, X: Array, origin: Array, like: Array) -> Points:
    starts, columns, values, _ = tiles.sparsify(X, origin, np.sqrt(kernel.gamma / np.log(2)), True, like)
    return Points(starts, columns, values, np.zeros(len(X), like.dtype), X.shape[1], tiles.DISTANCE, 1)


def row_cost(points: Points) -> int:
    """The multiply-adds in one kernel value."""
    return len(points.values) // max(1, len(points.offsets)) + FINISHING_COST
