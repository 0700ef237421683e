"""Scores every point of a grid on one fold."""

import time

import numpy as np

from solvers import BatchSolver
from solvers.fitting import Fitted
from webapp.errors import UserError
from webapp.features.remarks import Remarks
from webapp.schemas.runs import SearchSettings
from webapp.tables.table import Table
from webapp.tasks.base import LabelledRows, Outcomes, Task
from webapp.training import splits, trainer
from webapp.training.data import Data, encode, encode_rows, fit_encoder, hold_out
from webapp.training.progress import Progress
from webapp.training.resolution import task_of
from webapp.tuning import grids
from webapp.tuning.scores import FoldScores, Grid, Point, points

ROWS_FOR_DEFAULT_GRID = 2000
SHARES_OF_TIME = 4  # a batch solver gets one of these from the time that is left, so that a slow point spares the rest


def score_fold(table: Table, settings: SearchSettings, number: int, progress: Progress) -> FoldScores:
    """Folds are cut from the training rows alone, and are numbered from 0."""
    task = task_of(settings, table.columns)
    train, _ = hold_out(table, task, settings, [])
    grid = _default_grid(table, train, settings) if settings.grid is None else settings.grid
    data = fold_data(table, task, train, settings, number)
    deadline = time.monotonic() + settings.time_limit
    candidates = points(grid)
    effective = [grids.effective(settings, point) for point in candidates]
    chain_length = len(grid[min(grid)]) if grid else 1  # so many points in a row differ only in the first parameter
    found = FoldScores(grid=grid)

    def report(share: float) -> None:
        progress((len(found.scores) + share) / len(candidates), live=lambda: found)

    def fit_point(point: Point, warm_start: Fitted | None) -> Fitted | None:
        seconds = deadline - time.monotonic()
        if seconds < 0 or grids.refusal(settings, point, table.columns):
            return None
        solver = grids.solver_at(settings, point)
        if isinstance(solver, BatchSolver):
            seconds /= min(SHARES_OF_TIME, len(candidates) - len(found.scores))
        try:
            return trainer.fit(solver, data, trainer.usual_schedule(data, settings), seconds, report, warm_start)
        except UserError:
            return None

    fitted = None
    for at, point in enumerate(candidates):
        twin = effective.index(effective[at])
        if twin < at:
            found.scores.append(found.scores[twin])
            continue
        fitted = fit_point(point, warm_start=fitted if at % chain_length else None)
        if fitted is None or fitted.stopped_early:
            found.scores.append(None)
        else:
            outcomes = Outcomes(data.test.targets, fitted.scorer.answers(data.test.X))
            found.scores.append(task.tuning_score(outcomes, settings))
    return found


def fold_data(table: Table, task: Task, train: LabelledRows, settings: SearchSettings, number: int) -> Data:
    """One fold, encoded by its own training rows."""
    held = splits.choose(settings, task).fold(train, number, settings.folds, np.random.default_rng(settings.seed))
    if not held.any():
        raise UserError(f"There are too few training rows for {settings.folds} folds. Use fewer.", field="folds")
    return encode(task, table, train.take(~held), table, train.take(held), settings, [])


def _default_grid(table: Table, train: LabelledRows, settings: SearchSettings) -> Grid:
    """The solver's own ranges. Every fold finds the same, from the same sample of the training rows."""
    sample = train.take(slice(None, None, len(train) // ROWS_FOR_DEFAULT_GRID + 1))
    (encoded,) = encode_rows(table, [sample], fit_encoder(table, sample, settings), Remarks())
    return grids.checked(settings, grids.solver_at(settings, {}).search_space(encoded.X))
