"""What the folds of a search find."""

from itertools import product
from typing import Any

import numpy as np
from pydantic import BaseModel, Field

Grid = dict[str, list[Any]]
Point = dict[str, Any]
"""A value for each parameter of a grid."""


class FoldScores(BaseModel):
    """One fold's, so far."""

    grid: Grid
    scores: list[float | None] = []
    """For each of the grid's `points` in turn; None where the solver declined, failed or ran out of time."""


class GridPoint(BaseModel):
    """One setting, over the folds that have reached it. It has no score if it failed in any."""

    parameters: Point
    score: float | None = Field(description="Mean accuracy over the folds; balanced, under balanced class weights.")
    spread: float | None
    folds: int


def points(grid: Grid) -> list[Point]:
    """Neighbours differ in the first parameter, by name, along which a solver can start from its last answer."""
    names = sorted(grid)
    first_varies_fastest = product(*(grid[name] for name in reversed(names)))
    return [dict(zip(names, reversed(values), strict=True)) for values in first_varies_fastest]


def summarise(grid: Grid, folds: list[FoldScores]) -> list[GridPoint]:
    """Each point's mean and spread."""
    table = []
    for at, point in enumerate(points(grid)):
        reached = [fold.scores[at] for fold in folds if at < len(fold.scores)]
        known = [score for score in reached if score is not None]
        if known and len(known) == len(reached):
            mean = float(np.mean(known))
            table.append(GridPoint(parameters=point, score=mean, spread=float(np.std(known)), folds=len(known)))
        else:
            table.append(GridPoint(parameters=point, score=None, spread=None, folds=0))
    return table
