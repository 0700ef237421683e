"""What fitting needs to know of a task."""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np

from solvers.matrix import Array


class Reduction(ABC):
    """Splits a task into parts, each of which a solver learns as one model."""

    task: ClassVar[str]
    """Its name among a solver's `tasks`."""

    @property
    def parts(self) -> int:
        """How many models there are."""
        return 1

    def rows(self, targets: Array) -> list[Array]:
        """For each part, the rows that a batch solver sees, in rising order. An online solver sees them all."""
        return [np.arange(len(targets))] * self.parts

    def classes_of(self, part: int) -> tuple[int, ...]:
        """The classes that name a part, if the task has classes."""
        return ()

    @abstractmethod
    def part_targets(self, part: int, targets: Array) -> Array:
        """The `y` that the solver is given for rows with these targets."""

    def combine(self, part_scores: Array) -> Array:
        """From scores of shape (parts, rows) to the task's own, of shape (rows,) or (rows, classes)."""
        return np.asarray(part_scores[0])

    def parts_behind(self, score: int) -> list[int]:
        """The parts that one of a row's combined scores depends on."""
        return [0]

    def slopes(self, score: int, part_scores: Array, at_reference: Array) -> Array:
        """Times each part's change from a reference row, they sum to the change in that score.

        Only the `parts_behind` it are given: `part_scores` is of shape (parts, rows), and `at_reference` (parts, 1).
        """
        return np.ones_like(part_scores)

    @abstractmethod
    def answers(self, scores: Array) -> Array:
        """The target that each row's combined scores stand for."""
