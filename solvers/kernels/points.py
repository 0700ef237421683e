"""Puts rows in the form that the tile routine takes for a kernel."""

import numpy as np
from numpy.typing import DTypeLike

from solvers import matrix
from solvers.kernels import tiles
from solvers.kernels.kernel import Kernel
from solvers.kernels.tiles import Points
from solvers.matrix import Array

FARTHEST = {4: 1e4, 8: 1e6}  # by bytes a float: the squared norm past which dot products lose an RBF value
ABSOLUTE_COST = 3  # a term of a city-block distance, in multiply-adds
FINISHING_COST = 12  # the multiply-adds that turn a dot product into a kernel value


def prepare(kernel: Kernel, X: Array, origin: Array, dtype: DTypeLike = np.float64, form: int | None = None) -> Points:
    """The rows of X, taken from `origin`. Both sides of a product must share an origin and a form."""
    X = matrix.dense(X)
    like = np.empty(0, dtype)
    if kernel.name == "linear":
        return _for_power(Kernel("poly", gamma=1.0, degree=1, coef0=0.0), X, origin, like)
    if kernel.name == "poly":
        return _for_power(kernel, X, origin, like)
    if kernel.name == "laplace":
        return _for_laplace(kernel, X, origin, like, form)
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


def _for_laplace(kernel: Kernel, X: Array, origin: Array, like: Array, form: int | None) -> Points:
    scale = kernel.gamma / np.log(2)
    if form == tiles.OVERLAP or (form is None and np.count_nonzero(origin != X) < X.size // 2):
        starts, columns, values, _ = tiles.sparsify(X, origin, 2 * scale, False, like)
        lengths = tiles.absolute_sums(starts, values)
        if form or lengths.max(initial=0) <= FARTHEST[like.itemsize]:
            return Points(starts, columns, values, (-lengths / 2).astype(like.dtype), X.shape[1], tiles.OVERLAP, 1)
    starts, columns, values, _ = tiles.sparsify(X, origin, scale, True, like)
    return Points(starts, columns, values, np.zeros(len(X), like.dtype), X.shape[1], tiles.CITY_BLOCK, 1)


def row_cost(points: Points) -> int:
    """The multiply-adds in one kernel value."""
    each_value = ABSOLUTE_COST if points.form in (tiles.CITY_BLOCK, tiles.OVERLAP) else 1
    return each_value * len(points.values) // max(1, len(points.offsets)) + FINISHING_COST
