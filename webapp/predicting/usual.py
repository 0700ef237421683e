"""What the training rows were like, so that a row can be set beside them."""

from typing import NamedTuple, Self

import numpy as np

from solvers import matrix
from solvers.matrix import Array, Matrix
from webapp.features.encoder import VALUES_FOR_TYPICAL, Encoder
from webapp.features.remarks import Remarks

CENTRAL = (0.01, 0.99)
FEWEST_FOR_A_SHIFT = 20  # rows
NARROW = 100  # a positive column whose values span less than this factor has a size of its own
FAR_SMALLER = 10


class UsualValues(NamedTuple):
    """Each is an encoded row. The ranges hold only in the columns that lie along an axis."""

    typical: Array
    least: Array
    most: Array
    low: Array
    high: Array
    """Nearly all rows lie from `low` to `high`."""

    @classmethod
    def of(cls, X: Matrix, typical: Array) -> Self:
        """From the training rows."""
        low, high = np.quantile(X[matrix.thinning(X, VALUES_FOR_TYPICAL)], CENTRAL, axis=0)
        return cls(typical, X.min(axis=0), X.max(axis=0), low, high)

    def note_outliers(self, encoder: Encoder, X: Matrix, remarks: Remarks) -> None:
        """Name each column that has values far outside its training range."""
        columns = list(encoder.axes)
        values = X[:, columns]
        far = _beyond(values, self.least[columns], self.most[columns])
        if len(values) >= FEWEST_FOR_A_SHIFT:  # one wild training value must not hide a change of unit
            shifted = _beyond(values, self.low[columns], self.high[columns])
            far |= shifted & (shifted.mean(axis=0) > 0.5)
        centre, scale = np.array([feature.units for feature in encoder.axes.values()]).reshape(-1, 2).T
        least, most = (centre + scale * bound[columns] for bound in (self.least, self.most))
        far |= (most < NARROW * least) & (centre + scale * values < least / FAR_SMALLER)
        counts = far.sum(axis=0)
        for at in np.flatnonzero(counts):
            column = slice(columns[at], columns[at] + 1)
            feature = encoder.axes[column.start]
            usual = f"{feature.as_text(self.low[column])} to {feature.as_text(self.high[column])}"
            doubt = f"far outside the training range, which is mostly {usual}. Check the unit before you act"
            remarks.warn(feature.name, doubt, int(counts[at]))


def _beyond(values: Array, low: Array, high: Array) -> Array:
    """Marks the values that are further from a range than it is wide."""
    reach = (high - low) + 1e-9 * np.abs(high)
    return np.asarray((values < low - reach) | (values > high + reach))
