"""Scores every point of a grid on one fold."""

import time

import numpy as np

from solvers import BatchSolver, fitting
from solvers.fitting import Fitted
from solvers.fitting.records import between
from webapp.errors import UserError
from webapp.features.remarks import Remarks
from webapp.schemas.runs import SearchSettings
from webapp.tables.table import Table
from webapp.tasks.base import LabelledRows
from webapp.training import outcomes, trainer
from webapp.training.data import Data, HoldOut, encode, encode_rows, fit_encoder, hold_out
from webapp.training.progress import Progress
from webapp.tuning import grids
from webapp.tuning.scores import FoldScores, Grid, Point, key, points

ROWS_FOR_DEFAULT_GRID = 2000
SHARES_OF_TIME = 4  # a batch solver gets one of these from the time that is left, so that a slow point spares the rest


class _Unusable(Exception):
    """A fold that could not tell one setting from another. The message says why."""


def score_fold(
    table: Table,
    settings: SearchSettings,
    number: int,
    progress: Progress,
    grid: Grid | None = None,
    earlier: FoldScores | None = None,
) -> FoldScores:
    """Folds are cut from the training rows alone, and are numbered from 0.

    A widened `grid` takes the place of the settings' own, and what the fold scored `earlier` is not fitted again.
    """
    rows = hold_out(table, None, settings)
    if grid is None:
        grid = _default_grid(table, rows.train, settings) if settings.grid is None else settings.grid
    try:
        data = fold_data(table, rows, settings, number)
    except _Unusable as reason:
        return FoldScores(grid=grid, left_out=str(reason))
    known = earlier.by_point() if earlier else {}
    deadline = time.monotonic() + settings.time_limit
    candidates = points(grid)
    effective = [grids.effective(settings, point) for point in candidates]
    chain_length = len(grid[min(grid)]) if grid else 1  # so many points in a row differ only in the first parameter
    found = FoldScores(grid=grid)

    def report(share: float, stage: str = "") -> None:
        progress((len(found.scores) + share) / len(candidates), live=lambda: found)

    def fit_point(point: Point, warm_start: Fitted | None) -> Fitted | None:
        seconds = deadline - time.monotonic()
        if seconds < 0 or grids.refusal(settings, point, table.columns):
            return None
        solver = grids.solver_at(settings, point)
        if isinstance(solver, BatchSolver):
            seconds /= min(SHARES_OF_TIME, len(candidates) - len(found.scores))
        try:
            schedule = trainer.usual_schedule(data, settings)
            return trainer.fit(solver, data, schedule, seconds, report, warm_start, data.validation(settings))
        except UserError:
            return None

    fitted = None
    for at, point in enumerate(candidates):
        twin = effective.index(effective[at])
        if at % chain_length == 0:
            fitted = None
        if key(point) in known:
            found.scores.append(known[key(point)])
        elif twin < at:
            found.scores.append(found.scores[twin])
        else:
            fitted = fit_point(point, warm_start=fitted)
            found.scores.append(_score(fitted, data, settings, between(1, 1, report)))
    return found


def fold_data(table: Table, rows: HoldOut, settings: SearchSettings, number: int) -> Data:
    """One fold, encoded by its own training rows."""
    sides = rows.split.fold(rows.train, number, settings.folds, np.random.default_rng(settings.seed))
    train = rows.train.take(sides.train)
    test = rows.train.take(sides.test)
    if not len(test):
        raise _Unusable("there were too few rows, or groups of rows, to fill it")
    if reason := rows.task.unfit_for_tuning(train.targets, test.targets, settings):
        raise _Unusable(reason)
    return encode(rows.split, table, train, table, test, settings)


def _score(fitted: Fitted | None, data: Data, settings: SearchSettings, progress: fitting.Progress) -> float | None:
    if fitted is None or fitted.stopped_early:
        return None
    try:
        found = outcomes.of(fitted.scorer, data.test, progress)
        if settings.metric == "log_loss":
            calibration = trainer.calibrate(fitted, data, settings, progress).calibration
            found = outcomes.with_probabilities(found, data.test, fitted.scorer, calibration)
    except UserError:
        return None
    return data.task.tuning_score(found, settings)


def _default_grid(table: Table, train: LabelledRows, settings: SearchSettings) -> Grid:
    """The solver's own ranges. Every fold finds the same, from the same sample of the training rows."""
    sample = train.take(slice(None, None, len(train) // ROWS_FOR_DEFAULT_GRID + 1))
    (encoded,) = encode_rows(table, [sample], fit_encoder(table, sample, settings), Remarks())
    return grids.checked(settings, grids.solver_at(settings, {}).search_space(encoded.X))
