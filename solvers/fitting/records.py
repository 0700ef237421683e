"""What `fit` is given, and what it gives back."""

from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from solvers import matrix
from solvers.contract import AnySolver, Fit, Problem, State
from solvers.matrix import Array, Matrix
from solvers.reductions.base import Reduction
from solvers.reductions.scorer import Scorer
from solvers.study import Findings


class Progress(Protocol):
    """Takes the share of the work that is done, and the name of a stage as that begins."""

    def __call__(self, share: float, stage: str = "", /) -> None:
        """May raise, to cancel."""


def no_progress(share: float, stage: str = "") -> None:
    """For work that nobody watches."""


def between(start: float, end: float, progress: Progress) -> Progress:
    """For one stage of the work, whose own shares run from 0 to 1."""

    def report(share: float, stage: str = "") -> None:
        progress(start + (end - start) * share, stage)

    return report


@dataclass(frozen=True)
class Examples:
    """Finite rows, with their targets as the reduction takes them."""

    X: Matrix
    targets: Array
    """(rows,)"""
    sample_weight: Array | None = None
    """(rows,); None counts every row as 1."""

    def __len__(self) -> int:
        return len(self.targets)

    def take(self, rows: slice | Array) -> "Examples":
        """Some of the rows. A slice copies nothing."""
        X = self.X[rows] if isinstance(rows, slice) else matrix.take(self.X, rows)
        sample_weight = None if self.sample_weight is None else self.sample_weight[rows]
        return Examples(X, self.targets[rows], sample_weight)

    def weight_of_each(self) -> Array:
        """A fresh array, which a solver may change."""
        return np.ones(len(self)) if self.sample_weight is None else self.sample_weight.astype(np.float64)

    def problem(self, reduction: Reduction, rows: int) -> Problem:
        """What a solver's `check` is shown, if its largest part has so many rows."""
        weighted = self.sample_weight is not None and bool((self.sample_weight != 1).any())
        return Problem(rows, self.X.shape[1], weighted, reduction.task)


@dataclass(frozen=True)
class Fitted:
    """A solver's answer to a whole task."""

    solver: AnySolver
    """With the defaults that depend on the data filled in."""
    scorer: Scorer
    seconds: float = 0.0
    stopped_early: str = ""
    """Why, as a sentence for the user; empty if training finished."""
    fits: list[Fit] = field(default_factory=list)
    """From a batch solver, one for each part."""
    rows: list[Array] = field(default_factory=list)
    """The examples that each of the `fits` saw."""
    states: list[State] = field(default_factory=list)
    """From an online solver, one for each part."""
    findings: Findings = field(default_factory=Findings)

    def training_scores(self) -> Array | None:
        """The scorer's scores of the examples, if the solver found them as it went."""
        if len(self.fits) != 1 or self.fits[0].scores is None:
            return None
        return self.scorer.reduction.combine(np.array([self.fits[0].scores]))
