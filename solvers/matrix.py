"""Rows of numbers, dense or sparse. Only fitting and scoring need ask which, for a solver's or model's sake."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Array = NDArray[Any]
Matrix: TypeAlias = "Array | csr_array"
"""Of shape (rows, features)."""


def is_sparse(X: Matrix) -> bool:
    """Whether only its nonzeros are stored."""
    return not isinstance(X, np.ndarray)


def dense(X: Matrix) -> Array:
    """As the compiled loops take it: writable float64, row by row. It is copied only if it is not that already."""
    return np.require(X.toarray() if is_sparse(X) else X, np.float64, ["C", "W"])  # type: ignore[union-attr]


def take(X: Matrix, rows: Array) -> Matrix:
    """A copy of some rows."""
    if isinstance(X, np.ndarray):
        return X.take(rows, axis=0)  # quicker than indexing
    return X[rows]


def values_per_row(X: Matrix) -> int:
    """How many numbers a row stores, on average. Blocks of rows are sized by it."""
    return max(1, int(X.size) // max(1, int(X.shape[0])))


def blocks(X: Matrix, rows: int) -> Iterator[Matrix]:
    """Successive blocks of so many rows. A matrix of no rows gives one empty block."""
    for start in range(0, max(1, X.shape[0]), rows):
        yield X[start : start + rows]


def thinning(X: Matrix, most_values: int) -> slice:
    """Picks evenly spaced rows that hold no more than about so many numbers."""
    return slice(None, None, int(X.size) // most_values + 1)
