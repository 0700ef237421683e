"""Which rows train and which test, for the hold-out and for every fold."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from solvers.matrix import Array
from webapp.schemas.runs import RunSettings
from webapp.tasks.base import LabelledRows, Task


@dataclass(frozen=True)
class Split(ABC):
    """Each method marks the test rows among those that it is given. It does not order them."""

    task: Task

    @abstractmethod
    def hold_out(self, rows: LabelledRows, fraction: float, random: np.random.Generator) -> Array:
        """About this fraction of rows that are in the file's order."""

    def fold(self, rows: LabelledRows, number: int, folds: int, random: np.random.Generator) -> Array:
        """One of so many folds. Generators in the same state give folds that share no row.

        Rows are dealt out at random, stratum by stratum. A stratum of one row is always trained on.
        """
        strata = self.task.strata(rows.targets)
        shuffled = random.permutation(len(rows))
        dealt = shuffled[np.argsort(strata[shuffled], kind="stable")]
        held = np.zeros(len(rows), bool)
        held[dealt[number::folds]] = True
        return np.asarray(held & (np.bincount(strata)[strata] > 1))

    def _first_of_each_stratum(self, rows: LabelledRows, order: Array, fraction: float) -> Array:
        strata = self.task.strata(rows.targets)[order]
        held = np.zeros(len(rows), bool)
        for stratum, quota in enumerate(_quotas(np.bincount(strata), fraction)):
            held[order[strata == stratum][:quota]] = True
        return held


class RandomSplit(Split):
    """Holds out random rows of each stratum."""

    def hold_out(self, rows: LabelledRows, fraction: float, random: np.random.Generator) -> Array:
        order = np.arange(len(rows), dtype=np.int32)
        return self._first_of_each_stratum(rows, random.permuted(order, out=order), fraction)


class LatestSplit(Split):
    """Holds out the last rows of each stratum, which in a file in time order are the latest. Its folds are random."""

    def hold_out(self, rows: LabelledRows, fraction: float, random: np.random.Generator) -> Array:
        return self._first_of_each_stratum(rows, np.arange(len(rows), dtype=np.int32)[::-1], fraction)


def choose(settings: RunSettings, task: Task) -> Split:
    """The split that the settings call for."""
    return RandomSplit(task) if settings.shuffle else LatestSplit(task)


def _quotas(sizes: Array, fraction: float) -> Array:
    """Test rows for each stratum, by largest remainder. Unlike scikit-learn's split, this allows one of one row."""
    exact = sizes * fraction
    quotas = np.floor(exact).astype(np.int32)
    left_over = round(exact.sum()) - quotas.sum()
    quotas[np.argsort(quotas - exact, kind="stable")[:left_over]] += 1
    return np.asarray(np.minimum(quotas, sizes - 1), np.int32)
