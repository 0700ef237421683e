"""What the training rows were like, so that a row can be set beside them."""

from typing import NamedTuple, Self

import numpy as np

from solvers.matrix import Array, Matrix
from webapp.features.encoder import Encoder, sample_of
from webapp.features.remarks import Remarks

CENTRAL = (0.01, 0.99)
FEWEST_FOR_A_SHIFT = 20  # rows
NARROW = 100  # a positive column whose values span less than this factor has a size of its own
FAR_SMALLER = 10


class UsualValues(NamedTuple):
    """Each is an encoded row. The ranges hold only in the columns that lie along an axis."""

    reference: Array
    """The typical row that reasons are measured from."""
    least: Array
    most: Array
    low: Array
    high: Array
    """Nearly all rows lie from `low` to `high`, unless those would be equal; then all do."""

    @classmethod
    def of(cls, encoder: Encoder, X: Matrix) -> Self:
        """From the training rows."""
        sample = sample_of(X)
        reference = np.concatenate([feature.reference(sample[:, span]) for feature, span in encoder.spans])
        whole = np.array([X.min(axis=0), X.max(axis=0)])
        central = np.quantile(sample, CENTRAL, axis=0, method="nearest")
        return cls(reference, *whole, *np.where(central[0] < central[1], central, whole))

    def note_outliers(self, encoder: Encoder, X: Matrix, remarks: Remarks) -> None:
        """Name each column whose values lie far from those of training."""
        columns = list(encoder.axes)
        centre, scale = np.array([feature.units for feature in encoder.axes.values()]).reshape(-1, 2).T
        values = centre + scale * X[:, columns]
        typical, least, most, low, high = (centre + scale * row[columns] for row in self)
        far = _beyond(values, least, most) | ((most < NARROW * least) & (values < least / FAR_SMALLER))
        bunched = np.zeros(len(columns), bool)
        if len(values) >= FEWEST_FOR_A_SHIFT:
            shifted = _beyond(values, low, high)  # one wild training value must not hide a larger unit
            far |= shifted & (shifted.mean(axis=0) > 0.5)
            size = np.abs(values).max(axis=0)
            bunched = (size < np.minimum(typical / 2, high / FAR_SMALLER)) & (np.ptp(values, axis=0) > 0)
        counts = far.sum(axis=0)
        for at in np.flatnonzero(counts | bunched):
            column = slice(columns[at], columns[at] + 1)
            feature = encoder.axes[column.start]
            usual = f"{feature.as_text(self.low[column])} to {feature.as_text(self.high[column])}"
            cells = len(values) if bunched[at] else int(counts[at])
            where = "far outside" if counts[at] > cells / 2 or not bunched[at] else "bunched at the bottom of"
            doubt = f"{where} the training range, which is mostly {usual}. Check for a slip, or another unit"
            remarks.warn(feature.name, doubt, cells)


def _beyond(values: Array, low: Array, high: Array) -> Array:
    """Marks the values that are further from a range than it is wide."""
    reach = (high - low) + 1e-9 * np.abs(high)
    return np.asarray((values < low - reach) | (values > high + reach))
