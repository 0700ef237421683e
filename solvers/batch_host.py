"""Runs a batch solver on any number of classes, one against one."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from solvers.classifier import Classifier, pairs
from solvers.contract import BatchSolver, Fit, Problem
from solvers.errors import OVERFLOW, Declined, NotSeparable
from solvers.models import Array
from solvers.native import threads

DEFAULT_TIME_LIMIT = 600.0


@dataclass(frozen=True)
class Trained:
    solver: BatchSolver
    """With its data-dependent defaults filled in."""
    classifier: Classifier
    fits: list[Fit]
    rows: list[Array]
    """The training rows that each fit saw."""

    @property
    def reason(self) -> str:
        """Why training did not converge; empty if it did."""
        return next((fit.reason or "The solver stopped early." for fit in self.fits if not fit.converged), "")

    def multipliers(self, count: int) -> Array | None:
        """Each training row's largest alpha over the problems it took part in, for an SVM."""
        largest = np.zeros(count)
        for fit, rows in zip(self.fits, self.rows, strict=True):
            if fit.multipliers is None:
                return None
            largest[rows] = np.maximum(largest[rows], np.abs(fit.multipliers))
        return largest


def largest_part(class_sizes: Array) -> int:
    return int(np.sort(class_sizes)[-2:].sum())


def train(
    solver: BatchSolver,
    X: Array,
    labels: Array,
    weights: Array,
    *,
    time_limit: float = DEFAULT_TIME_LIMIT,
    progress: Callable[[float], None] = lambda share: None,
    earlier: Trained | None = None,
) -> Trained:
    """`labels` number the classes from 0, and every class is present."""
    sizes = np.bincount(labels)
    solver.check(Problem(largest_part(sizes), X.shape[1], weighted=bool((weights != 1).any())))
    deadline = time.monotonic() + time_limit
    X, solver = np.require(X, np.float64, ["C", "W"]), solver.resolve(X)
    members = [np.flatnonzero(labels == label) for label in range(len(sizes))]
    parts = pairs(len(sizes))
    rows = [np.sort(np.concatenate([members[negative], members[positive]])) for negative, positive in parts]
    fits: dict[int, Fit] = {}

    def report(share: float) -> bool:
        progress(min(1.0, (len(fits) + share) / len(parts)))
        return time.monotonic() > deadline

    def fit_part(at: int) -> None:
        chosen = rows[at]
        y = np.where(labels[chosen] == parts[at][1], 1.0, -1.0)
        problem = (X if len(parts) == 1 else X.take(chosen, axis=0), y, weights[chosen], report)
        try:
            fits[at] = solver.refit(*problem, earlier.fits[at]) if earlier else solver.fit(*problem)
        except NotSeparable as error:
            raise error.renumbered(chosen.tolist()) from None
        if not fits[at].model.is_finite():
            raise Declined(OVERFLOW)

    largest_first = sorted(range(len(parts)), key=lambda at: -len(rows[at]))
    with threads.blas_threads(1):
        threads.for_each(len(parts), lambda turn: fit_part(largest_first[turn]))
    ordered = [fits[at] for at in range(len(parts))]
    return Trained(solver, Classifier([fit.model for fit in ordered], len(sizes), "one-against-one"), ordered, rows)
