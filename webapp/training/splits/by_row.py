"""The split for rows that have nothing to do with one another."""

import numpy as np

from solvers.matrix import Array
from webapp.tasks.base import LabelledRows
from webapp.training.splits.base import Sides, Split, dealt


class RandomSplit(Split):
    """Holds out random rows of each stratum."""

    def hold_out(self, rows: LabelledRows, fraction: float, random: np.random.Generator) -> Array:
        order = np.arange(len(rows), dtype=np.int32)
        random.permuted(order, out=order)
        strata = self.task.strata(rows.targets)[order]
        held = np.zeros(len(rows), bool)
        for stratum, quota in enumerate(_quotas(np.bincount(strata), fraction)):
            held[order[strata == stratum][:quota]] = True
        return held

    def fold(self, rows: LabelledRows, number: int, folds: int, random: np.random.Generator) -> Sides:
        held = dealt(self.task.strata(rows.targets), number, folds, random)
        return Sides(~held, held)


def _quotas(sizes: Array, fraction: float) -> Array:
    """Test rows for each stratum, by largest remainder. Unlike scikit-learn's split, this allows one of one row."""
    exact = sizes * fraction
    quotas = np.floor(exact).astype(np.int32)
    left_over = round(exact.sum()) - quotas.sum()
    quotas[np.argsort(quotas - exact, kind="stable")[:left_over]] += 1
    return np.asarray(np.minimum(quotas, sizes - 1), np.int32)
