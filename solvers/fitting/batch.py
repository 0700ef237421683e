"""Runs a batch solver on each part of a task, several at once."""

import time

import numpy as np

from solvers.contract import BatchSolver, Fit
from solvers.errors import OVERFLOW, Declined, NotSeparable
from solvers.fitting.records import Examples, Fitted, Progress
from solvers.matrix import Array
from solvers.models import sets
from solvers.native import threads
from solvers.reductions.base import Reduction
from solvers.reductions.scorer import Scorer


def fit_parts(
    solver: BatchSolver,
    reduction: Reduction,
    examples: Examples,
    rows: list[Array],
    warm_start: Fitted | None,
    deadline: float,
    progress: Progress,
) -> Fitted:
    """`rows` are the examples of each part, and `deadline` is by the monotonic clock."""
    began = time.perf_counter()
    done: dict[int, Fit] = {}
    shares = np.zeros(len(rows))
    work = np.array([len(own) for own in rows]) / sum(map(len, rows))

    def fit_part(part: int) -> None:
        def report(share: float) -> bool:
            shares[part] = max(shares[part], share)
            progress(min(1.0, float(shares @ work)))
            return time.monotonic() > deadline

        own = examples if len(rows[part]) == len(examples) else examples.take(rows[part])
        y = reduction.part_targets(part, own.targets)
        try:
            if warm_start:
                fit = solver.refit(own.X, y, own.weight_of_each(), report, warm_start.fits[part])
            else:
                fit = solver.fit(own.X, y, own.weight_of_each(), report)
        except NotSeparable as error:
            raise error.renumbered(rows[part].tolist()) from None
        if not fit.model.is_finite():
            raise Declined(OVERFLOW)
        done[part] = fit
        shares[part] = 1

    largest_first = sorted(range(len(rows)), key=lambda part: -len(rows[part]))
    with threads.blas_threads(1):
        threads.for_each(len(rows), lambda turn: fit_part(largest_first[turn]))
    fits = [done[part] for part in range(len(rows))]
    reasons = (fit.reason or "The solver stopped early." for fit in fits if not fit.converged)
    return Fitted(
        solver,
        Scorer(sets.gather([fit.model for fit in fits]), reduction),
        seconds=time.perf_counter() - began,
        stopped_early=next(reasons, ""),
        fits=fits,
        rows=rows,
    )
