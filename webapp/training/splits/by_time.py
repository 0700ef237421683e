"""The split that never trains on the future."""

from dataclasses import dataclass

import numpy as np

from solvers.matrix import Array
from webapp.tasks.base import LabelledRows
from webapp.training.splits.base import Sides, Split

STRETCHES = 20  # a log's mistakes come in spells, so its interval counts stretches of time, not rows


@dataclass(frozen=True)
class TimeSplit(Split):
    """Holds out the latest rows, and folds by expanding windows. Rows of one time stay on one side."""

    in_time_order = True

    times: Array
    """For each row of the table. A row with NaN counts as the earliest, so it is never tested on."""

    def hold_out(self, rows: LabelledRows, fraction: float, random: np.random.Generator) -> Array:
        return self._later(rows, 1 - fraction)

    def fold(self, rows: LabelledRows, number: int, folds: int, random: np.random.Generator) -> Sides:
        from_start = self._later(rows, (number + 1) / (folds + 1))
        from_end = self._later(rows, (number + 2) / (folds + 1))
        return Sides(~from_start, from_start & ~from_end)

    def clusters(self, rows: LabelledRows) -> Array:
        places = np.empty(len(rows), np.int64)
        places[self.natural_order(rows)] = np.arange(len(rows))
        return places * min(STRETCHES, len(rows)) // max(1, len(rows))

    def natural_order(self, rows: LabelledRows) -> Array:
        return np.argsort(self._times(rows), kind="stable")

    def _times(self, rows: LabelledRows) -> Array:
        return np.asarray(np.fmax(self.times[rows.positions], -np.inf))

    def _later(self, rows: LabelledRows, share: float) -> Array:
        """Marks the rows after about this share of them. The cut goes to the nearest change of time."""
        times = self._times(rows)
        wanted = max(1, round(share * len(rows)))
        if wanted >= len(rows):
            return np.zeros(len(rows), bool)
        at_cut = np.partition(times, wanted)[wanted]
        choices = [later for later in (times >= at_cut, times > at_cut) if later.any() and not later.all()]
        if not choices:
            return np.zeros(len(rows), bool)
        return np.asarray(min(choices, key=lambda later: abs(np.count_nonzero(~later) - wanted)))
