"""Takes a grid further where its best point lies on an edge."""

import math
from collections.abc import Mapping

from webapp import limits
from webapp.errors import UserError
from webapp.schemas.runs import SearchSettings
from webapp.tables.columns.column import Column
from webapp.tuning import choice, grids
from webapp.tuning.scores import Grid, GridPoint, Point

MOST_ROUNDS = 3
STEPS_A_ROUND = 2


def wider(settings: SearchSettings, grid: Grid, table: list[GridPoint], columns: Mapping[str, Column]) -> Grid | None:
    """None if the best lies inside the grid, or the grid can go no further."""
    winner = choice.leader(table, settings.metric)
    if winner is None:
        return None
    found = dict(grid)
    for name, values in grid.items():
        if inner := choice.beaten_neighbour(settings, table, winner, name):
            beyond = _beyond(winner.parameters[name], inner.parameters[name])
            allowed = [value for value in beyond if _is_allowed(settings, winner.parameters | {name: value}, columns)]
            trial = found | {name: sorted({*values, *allowed})}
            if math.prod(map(len, trial.values())) <= limits.GRID_POINTS:
                found = trial
    return None if found == grid else found


def _beyond(edge: float, inner: float) -> list[float]:
    """By the grid's own last step: its ratio, unless that has no meaning."""
    steps = range(1, STEPS_A_ROUND + 1)
    if edge > 0 and inner > 0:
        values = [edge * (edge / inner) ** step for step in steps]
    else:
        values = [edge + (edge - inner) * step for step in steps]
    if isinstance(edge, int):
        return [round(value) for value in values]
    return [float(f"{value:.2g}" if abs(value) < 1 else f"{value:.4g}") for value in values]


def _is_allowed(settings: SearchSettings, point: Point, columns: Mapping[str, Column]) -> bool:
    try:
        grids.solver_at(settings, point)
    except UserError:  # past the parameter's bounds
        return False
    return grids.refusal(settings, point, columns) is None
