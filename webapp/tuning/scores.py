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
    left_out: str = ""
    """Why it scores no point, as where its rows are all of one class."""

    def by_point(self) -> dict[str, float | None]:
        """Its scores, under each point's `key`."""
        return dict(zip(map(key, points(self.grid)), self.scores, strict=False))


class GridPoint(BaseModel):
    """One setting, over the folds that have reached it. It has no score if it failed in any."""

    parameters: Point
    score: float | None = Field(description="The search's metric, as a mean over the folds.")
    spread: float | None
    folds: int


def points(grid: Grid) -> list[Point]:
    """Neighbours differ in the first parameter, by name, along which a solver can start from its last answer."""
    names = sorted(grid)
    first_varies_fastest = product(*(grid[name] for name in reversed(names)))
    return [dict(zip(names, reversed(values), strict=True)) for values in first_varies_fastest]


def key(point: Point) -> str:
    """The same for a point in any grid."""
    return repr(sorted(point.items()))


def summarise(grid: Grid, folds: list[FoldScores]) -> list[GridPoint]:
    """Each point's mean and spread."""
    table = []
    by_fold = [fold.by_point() for fold in folds]
    for point in points(grid):
        own = key(point)
        reached = [scores[own] for scores in by_fold if own in scores]
        known = [score for score in reached if score is not None]
        if known and len(known) == len(reached):
            mean = float(np.mean(known))
            table.append(GridPoint(parameters=point, score=mean, spread=float(np.std(known)), folds=len(known)))
        else:
            table.append(GridPoint(parameters=point, score=None, spread=None, folds=0))
    return table
