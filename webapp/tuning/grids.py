"""Checks a grid, and says what each of its points comes to."""

import math
from collections.abc import Mapping

from solvers.contract import AnySolver
from webapp import limits
from webapp.errors import TooLarge, UserError
from webapp.schemas.runs import SearchSettings, build_solver
from webapp.tables.columns.column import Column
from webapp.training import checks
from webapp.tuning.scores import Grid, Point, points


def checked(settings: SearchSettings, grid: Grid) -> Grid:
    """With each value once, as the solver takes it, and numbers in rising order."""
    size = math.prod(map(len, grid.values()))
    if size > limits.GRID_POINTS:
        raise TooLarge(f"The grid has {size:,} settings, over the limit of {limits.GRID_POINTS}.", field="grid")
    found = {}
    for name, values in grid.items():
        solvers = [build_solver(settings.solver, settings.parameters | {name: value}, "grid") for value in values]
        distinct = list(dict.fromkeys(solver.model_dump(mode="json")[name] for solver in solvers))
        found[name] = sorted(distinct) if all(map(is_number, distinct)) else distinct
    return found


def is_number(value: object) -> bool:
    """True and false are not."""
    return type(value) in (int, float)


def solver_at(settings: SearchSettings, point: Point) -> AnySolver:
    """With the point's values over the search's own parameters."""
    return build_solver(settings.solver, settings.parameters | point)


def effective(settings: SearchSettings, point: Point) -> Point:
    """A point without the parameters that have no effect there."""
    solver = solver_at(settings, point)
    return {name: value for name, value in point.items() if solver.applies(name)}


def refusal(settings: SearchSettings, point: Point, columns: Mapping[str, Column]) -> UserError | None:
    """Why a point could not be trained on all the training rows, as its refit would be."""
    try:
        checks.check_size(solver_at(settings, point), settings, columns)
    except UserError as error:
        return error
    return None


def require_a_trainable_point(settings: SearchSettings, columns: Mapping[str, Column]) -> None:
    """Refuse a search of which every point would be refused as a run."""
    candidates = points(settings.grid or {})
    if all(refusal(settings, point, columns) for point in candidates):
        checks.check_size(solver_at(settings, candidates[0]), settings, columns)
