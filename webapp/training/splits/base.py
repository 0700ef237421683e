"""What every kind of split does."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from solvers.matrix import Array
from webapp.tasks.base import LabelledRows, Task


class Sides(NamedTuple):
    """Masks over some rows. A row may be on neither side."""

    train: Array
    test: Array


@dataclass(frozen=True)
class Split(ABC):
    """Its methods mark rows, and leave their order alone."""

    in_time_order: ClassVar[bool] = False
    """Whether its `clusters` are stretches of time."""

    task: Task

    @abstractmethod
    def hold_out(self, rows: LabelledRows, fraction: float, random: np.random.Generator) -> Array:
        """Marks about this fraction of rows that are in the file's order."""

    @abstractmethod
    def fold(self, rows: LabelledRows, number: int, folds: int, random: np.random.Generator) -> Sides:
        """One of so many folds. Generators in the same state give folds that share no test row."""

    def groups_of(self, rows: LabelledRows) -> Array | None:
        """A number for each row, equal for those that must stay on one side. None if each row stands alone."""
        return None

    def clusters(self, rows: LabelledRows) -> Array | None:
        """Numbers from 0 the sets of rows whose mistakes go together. None if each row stands alone."""
        return None

    def natural_order(self, rows: LabelledRows) -> Array | slice:
        """From the file's order to the one in which the rows are learned when they are not shuffled."""
        return slice(None)


def dealt(strata: Array, number: int, folds: int, random: np.random.Generator) -> Array:
    """Marks one fold of some items, dealt out at random, stratum by stratum. A stratum of one is always trained on."""
    shuffled = random.permutation(len(strata))
    order = shuffled[np.argsort(strata[shuffled], kind="stable")]
    held = np.zeros(len(strata), bool)
    held[order[number::folds]] = True
    return np.asarray(held & (np.bincount(strata)[strata] > 1))
