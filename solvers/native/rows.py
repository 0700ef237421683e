"""Dot products and updates along one row of a matrix, for use inside compiled code.

LLVM's own vector loops start to pay at some fifty elements; these pay from eight.
"""

import numpy as np

from solvers.matrix import Array
from solvers.native.compiler import inlined
from solvers.native.lanes import REGISTER_BYTES, load, store, total

LANES = REGISTER_BYTES // 8


@inlined
def dot(w: Array, X: Array, row: int) -> float:
    """`w . X[row]`. If `w` is one longer than the row, that ends in an implied constant 1."""
    width = X.shape[1]
    whole = width // LANES * LANES
    result = w[width] if len(w) > width else 0.0
    if whole:
        sums = load(w, 0) * load(X, row * width)
        for k in range(LANES, whole, LANES):
            sums = sums + load(w, k) * load(X, row * width + k)
        result += total(sums)
    for k in range(np.uint64(whole), np.uint64(width)):
        result += w[k] * X[np.uint64(row), k]
    return float(result)


@inlined
def add_row(w: Array, step: float, X: Array, row: int) -> None:
    """`w += step * X[row]`, with the same implied constant."""
    width = X.shape[1]
    whole = width // LANES * LANES
    for k in range(0, whole, LANES):
        store(w, k, load(w, k) + load(X, row * width + k) * step)
    for k in range(np.uint64(whole), np.uint64(width)):
        w[k] += step * X[np.uint64(row), k]
    if len(w) > width:
        w[width] += step
