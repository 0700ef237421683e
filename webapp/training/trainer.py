"""Fits a solver to the data of a run or a fold, within the site's limits."""

import numpy as np

from solvers import NotSeparable, OnlineSolver, fitting
from solvers.contract import AnySolver
from solvers.fitting import Calibrated, Fitted, Observer, Schedule
from solvers.matrix import Array
from solvers.study import Validation
from webapp.errors import UserError
from webapp.schemas.runs import RunSettings
from webapp.training import checks
from webapp.training.data import Data


def fit(
    solver: AnySolver,
    data: Data,
    schedule: Schedule,
    time_limit: float,
    progress: fitting.Progress,
    warm_start: Fitted | None = None,
    validation: Validation | None = None,
) -> Fitted:
    """`fitting.fit`, with each refusal as a `UserError` that numbers rows as the file does."""
    reduction = data.task.reduction(solver.kind)
    checks.check_state_size(solver, data.encoder.width, reduction.parts)
    try:
        with checks.declines_as_errors():
            return fitting.fit(
                solver,
                reduction,
                data.examples(),
                time_limit=time_limit,
                progress=progress,
                warm_start=warm_start,
                schedule=schedule,
                validation=validation,
            )
    except NotSeparable as error:
        raise UserError(str(error.renumbered((data.train.positions + 1).tolist())), code="not_separable") from None


def calibrate(fitted: Fitted, data: Data, settings: RunSettings, progress: fitting.Progress) -> Calibrated:
    """By folds of the run's own split."""
    validation = data.validation(settings)
    return fitting.calibrate(
        fitted, data.examples(), validation=validation, time_limit=settings.time_limit, progress=progress
    )


def usual_schedule(data: Data, settings: RunSettings, observer: Observer | None = None) -> Schedule:
    """All of an online solver's epochs. The rows were shuffled for the first when they were encoded."""

    def row_order(epoch: int) -> Array | None:
        return _permutation(len(data.train), settings.seed, epoch) if settings.shuffle and epoch else None

    return Schedule(row_order=row_order, observer=observer or Observer())


def one_shuffled_pass(
    resolved: OnlineSolver, data: Data, settings: RunSettings, number: int, observer: Observer
) -> Schedule:
    """A first pass in another order, the same for the same `number`. The solver's parameters stay as they are."""
    order = _permutation(len(data.train), settings.seed, number)
    untrained = fitting.untrained(resolved, data.task.reduction(resolved.kind), data.encoder.width)
    return Schedule(passes=1, row_order=lambda epoch: order, states=untrained.states, observer=observer)


def _permutation(rows: int, seed: int, number: int) -> Array:
    return np.random.default_rng([seed, number]).permutation(rows)
