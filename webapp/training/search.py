"""Cross-validation over a grid of parameters, one fold at a time."""

import math
import time
from collections.abc import Mapping
from itertools import product
from typing import Any

import numpy as np

from solvers import Declined, NotSeparable, OnlineSolver, batch_host
from solvers.classifier import Classifier, winners
from solvers.registry import AnySolver
from webapp import limits
from webapp.errors import TooLarge, UserError
from webapp.tables.columns import Column
from webapp.tables.table import Table
from webapp.training import data as rows
from webapp.training import result, task
from webapp.training.data import Data, Rows
from webapp.training.online import Lesson
from webapp.training.outcome import Progress
from webapp.training.settings import SearchSettings, build_solver

Scores = list[float | None]
"""One for each point of the grid; None where the solver declined, failed or ran out of time."""


def checked_grid(settings: SearchSettings, grid: dict[str, list[Any]]) -> dict[str, list[Any]]:
    """With numbers in rising order."""
    if (size := math.prod(map(len, grid.values()))) > limits.GRID_POINTS:
        raise TooLarge(f"The grid has {size:,} settings, over the limit of {limits.GRID_POINTS}.", field="grid")
    checked = {}
    for name, values in grid.items():
        solvers = [build_solver(settings.solver, settings.parameters | {name: value}, "grid") for value in values]
        distinct = list(dict.fromkeys(solver.model_dump(mode="json")[name] for solver in solvers))
        checked[name] = sorted(distinct) if all(type(value) in (int, float) for value in distinct) else distinct
    return checked


def points(grid: dict[str, list[Any]]) -> list[dict[str, Any]]:
    """Neighbours differ in the first parameter, by name, along which a solver can start from its last answer."""
    names = sorted(grid)
    return [dict(zip(names, values[::-1], strict=True)) for values in product(*(grid[name] for name in names[::-1]))]


def refusal(settings: SearchSettings, point: dict[str, Any], columns: Mapping[str, Column]) -> UserError | None:
    """Why a point could not be trained on all the training rows, as its refit would be."""
    try:
        task.check_size(_solver_at(settings, point), settings, columns)
    except UserError as error:
        return error
    return None


def require_a_trainable_point(settings: SearchSettings, columns: Mapping[str, Column]) -> None:
    """Refuse a search of which every point would be refused as a run."""
    candidates = points(settings.grid or {})
    if all(refusal(settings, point, columns) for point in candidates):
        task.check_size(_solver_at(settings, candidates[0]), settings, columns)


def _solver_at(settings: SearchSettings, point: dict[str, Any]) -> AnySolver:
    return build_solver(settings.solver, settings.parameters | point)


def effective(settings: SearchSettings, point: dict[str, Any]) -> dict[str, Any]:
    """A point without the parameters that have no effect there."""
    solver = _solver_at(settings, point)
    return {name: value for name, value in point.items() if solver.applies(name)}


def _default_grid(table: Table, train: Rows, settings: SearchSettings) -> dict[str, list[Any]]:
    """The solver's own ranges. Every fold finds the same, from the same sample of the training rows."""
    sample = train.take(np.arange(0, len(train), len(train) // 2000 + 1))
    X = rows.encode(
        table, sample, table, sample.take(np.arange(0)), settings.model_copy(update={"class_weight": "none"})
    ).train.X
    return checked_grid(settings, build_solver(settings.solver, settings.parameters).search_space(X))


def score_fold(table: Table, settings: SearchSettings, fold: int, progress: Progress) -> dict[str, Any]:
    """The `grid`, and the fold's `scores` on it."""
    train, _, _ = rows.split(table, settings)
    grid = _default_grid(table, train, settings) if settings.grid is None else settings.grid
    data = _fold(table, train, settings, fold)
    deadline, candidates = time.monotonic() + settings.time_limit, points(grid)
    distinct = [effective(settings, point) for point in candidates]
    chain = len(grid[min(grid)]) if grid else 1
    scores: Scores = []
    earlier = None

    def report(share: float) -> None:
        progress((len(scores) + share) / len(candidates), live=lambda: {"grid": grid, "scores": scores})

    for at, point in enumerate(candidates):
        if (twin := distinct.index(distinct[at])) < at:
            scores.append(scores[twin])
            continue
        solver, classifier = _solver_at(settings, point), None
        try:
            if time.monotonic() > deadline or refusal(settings, point, table.columns):
                earlier = None
            elif isinstance(solver, OnlineSolver):
                classifier = _learn(solver, data, settings, deadline, report)
            else:
                earlier = batch_host.train(
                    solver,
                    data.train.X,
                    data.train.labels,
                    data.class_weights[data.train.labels],
                    time_limit=(deadline - time.monotonic()) / min(4, len(candidates) - at),
                    progress=report,
                    earlier=earlier if at % chain else None,
                )
                classifier = None if earlier.reason else earlier.classifier
        except (Declined, NotSeparable):
            earlier = None
        scores.append(None if classifier is None else _score(classifier, data, settings))
    return {"grid": grid, "scores": scores}


def _fold(table: Table, train: Rows, settings: SearchSettings, fold: int) -> Data:
    """Folds are cut from the training rows alone. A class of one row is always trained on."""
    order = np.random.default_rng(settings.seed).permutation(len(train))
    held = np.zeros(len(train), bool)
    held[order[np.argsort(train.labels[order], kind="stable")][fold :: settings.folds]] = (
        True  # dealt out class by class
    )
    held &= np.bincount(train.labels)[train.labels] > 1
    if not held.any():
        raise UserError(f"There are too few training rows for {settings.folds} folds. Use fewer.", field="folds")
    return rows.encode(table, train.take(~held), table, train.take(held), settings)


def _learn(
    solver: OnlineSolver, data: Data, settings: SearchSettings, deadline: float, report: Any
) -> Classifier | None:
    lesson = Lesson(solver.resolve(data.train.X), data, deadline)
    for epoch in range(solver.epochs):
        for _ in lesson.feed(lesson.order(settings.shuffle, settings.seed, epoch)):
            report(epoch / solver.epochs)
    return None if lesson.cut_short else lesson.learner.classifier()


def _score(classifier: Classifier, data: Data, settings: SearchSettings) -> float:
    found = result.score(data.test.labels, winners(classifier.scores(data.test.X)), data.classes, data.classes)
    return found.balanced_accuracy if settings.class_weight == "balanced" else found.accuracy


def summarise(grid: dict[str, list[Any]], folds: list[Scores]) -> list[dict[str, Any]]:
    """Each point's mean and spread over the folds that have reached it; no score if it failed in any."""
    table = []
    for at, point in enumerate(points(grid)):
        reached = [scores[at] for scores in folds if at < len(scores)]
        known = [] if None in reached else [score for score in reached if score is not None]
        mean, spread = (float(np.mean(known)), float(np.std(known))) if known else (None, None)
        table.append({"parameters": point, "score": mean, "spread": spread, "folds": len(known)})
    return table
