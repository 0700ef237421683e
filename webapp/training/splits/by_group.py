"""The split that keeps the rows of one person or thing, or the copies of one row, on one side."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from solvers.matrix import Array
from webapp.tasks.base import LabelledRows
from webapp.training.splits.base import Sides, Split, dealt

ENOUGH_TO_SPARE_ONE = 3


class _Groups(NamedTuple):
    of_row: Array
    sizes: Array
    strata: Array
    """The rarest that each group has a row of, so that a rare class gets its share of groups."""


@dataclass(frozen=True)
class GroupSplit(Split):
    """Holds out random groups of each stratum."""

    groups: Array
    """A number for each row of the table."""

    def hold_out(self, rows: LabelledRows, fraction: float, random: np.random.Generator) -> Array:
        groups = self._groups(rows)
        order = random.permutation(len(groups.sizes))
        strata = groups.strata[order]
        stratum_rows = np.bincount(groups.strata, groups.sizes)
        held = np.zeros(len(order), bool)
        owed = 0.0  # groups seldom add up to a stratum's share, so the next makes up the difference
        for stratum in np.argsort(stratum_rows, kind="stable"):
            owed += fraction * stratum_rows[stratum]
            candidates = order[strata == stratum]
            fewest = 1 if fraction and len(candidates) >= ENOUGH_TO_SPARE_ONE else 0
            chosen = _nearest(candidates, groups.sizes, owed, fewest)
            held[chosen] = True
            owed -= groups.sizes[chosen].sum()
        if fraction and len(order) > 1 and not held.any():
            held[order[np.bincount(strata)[strata].argmax()]] = True
        return held[groups.of_row]

    def fold(self, rows: LabelledRows, number: int, folds: int, random: np.random.Generator) -> Sides:
        groups = self._groups(rows)
        # Rather than give each fold a lone group, and so one class, some folds go empty.
        filled = min(folds, max(2, len(groups.sizes) // len(np.unique(groups.strata))))
        held = dealt(groups.strata, number, filled, random)[groups.of_row] & (number < filled)
        return Sides(~held, held)

    def groups_of(self, rows: LabelledRows) -> Array:
        return np.asarray(self.groups[rows.positions])

    def clusters(self, rows: LabelledRows) -> Array:
        return renumbered(self.groups_of(rows))

    def _groups(self, rows: LabelledRows) -> _Groups:
        of_row = self.clusters(rows)
        sizes = np.bincount(of_row)
        strata = self.task.strata(rows.targets)
        rarest = np.empty(len(sizes), strata.dtype)
        for stratum in np.argsort(-np.bincount(strata), kind="stable"):
            rarest[of_row[strata == stratum]] = stratum
        return _Groups(of_row, sizes, rarest)


def renumbered(numbers: Array) -> Array:
    """From 0, with none skipped."""
    return np.asarray((np.cumsum(np.bincount(numbers) > 0) - 1)[numbers])


def _nearest(candidates: Array, sizes: Array, wanted: float, fewest: int) -> Array:
    """The first groups, as many as come nearest to the wanted rows. One stays for training; a giant goes last."""
    candidates = candidates[np.argsort(sizes[candidates] > 2 * wanted, kind="stable")]
    before_each = np.cumsum(sizes[candidates]) - sizes[candidates]
    return candidates[: max(fewest, int(np.abs(before_each - wanted).argmin()))] if len(candidates) else candidates
