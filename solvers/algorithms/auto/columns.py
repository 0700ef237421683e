"""The map that every column starts with, which takes away its units, its skew and its outliers."""

import numpy as np

from solvers.matrix import Array
from solvers.models.mapped import ColumnMap

SEGMENTS = 32
SMALLEST = 1e-250  # knots any closer would make the slope between them overflow
CLIPPED_AT = 3.0  # deviations


def first_map(X: Array) -> ColumnMap:
    """A column of fewer values than there are knots repeats its last."""
    knots = np.empty((X.shape[1], SEGMENTS + 1))
    values = np.empty_like(knots)
    for column in range(X.shape[1]):
        distinct, counts = np.unique(X[:, column] * (np.abs(X[:, column]) > SMALLEST), return_counts=True)
        mapped = _mapped(distinct, counts / len(X))
        kept = _knots_among(mapped)
        knots[column] = distinct[kept]
        values[column] = mapped[kept] - mapped[0]
    return ColumnMap(knots, values)


def _mapped(distinct: Array, shares: Array) -> Array:
    """The mean of the rank, which ignores skew, and a softly clipped standard score, which keeps gaps."""
    if len(distinct) <= 2:
        return np.arange(len(distinct), dtype=float)
    ranks = _standardised(np.cumsum(shares) - shares / 2, shares)
    scores = _standardised(distinct / np.abs(distinct).max(), shares)
    return np.asarray((ranks + scores / np.hypot(1, scores / CLIPPED_AT)) / 2)


def _standardised(values: Array, shares: Array) -> Array:
    centred = values - shares @ values
    return np.asarray(centred / (np.sqrt(shares @ centred**2) or 1))


def _knots_among(mapped: Array) -> Array:
    """Spaced half by distance and half by distinct values, so that a rare but varied tail gets knots too."""
    if len(mapped) <= SEGMENTS + 1:
        return np.minimum(np.arange(SEGMENTS + 1), len(mapped) - 1)
    along = (mapped - mapped[0]) / (mapped[-1] - mapped[0]) + np.linspace(0, 1, len(mapped))
    return np.asarray(np.minimum(np.searchsorted(along, np.linspace(0, 2, SEGMENTS + 1)), len(mapped) - 1))
