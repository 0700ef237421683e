"""Which point of a grid is best, and what the user should know about that choice."""

from collections.abc import Mapping

from webapp.errors import UserError, counted
from webapp.schemas.runs import SearchSettings
from webapp.tables.columns.column import Column
from webapp.tuning import grids
from webapp.tuning.scores import GridPoint

TIE_DIGITS = 12  # equal means differ beyond this by the order in which their folds were added


def leader(table: list[GridPoint]) -> GridPoint | None:
    """The point with the highest score. Of equals the first wins, which has the smallest values."""
    scored = [point for point in table if point.score is not None]
    return max(scored, key=lambda point: _rounded_score(point) or 0, default=None)


def best(settings: SearchSettings, table: list[GridPoint]) -> GridPoint:
    """The leader, with only the parameters that have an effect."""
    point = leader(table)
    if point is None:
        raise UserError("No setting could be trained in every fold. Raise the time limit, or train one to see why.")
    return point.model_copy(update={"parameters": grids.effective(settings, point.parameters)})


def notes(settings: SearchSettings, table: list[GridPoint], columns: Mapping[str, Column]) -> list[str]:
    """On the points that have no score, and on each parameter whose best value needs a caution."""
    found = []
    if unscored := [point.parameters for point in table if point.score is None]:
        refusals = (grids.refusal(settings, point, columns) for point in unscored)
        reason = next((f" {error.message}" for error in refusals if error), "")
        found.append(f"{counted(len(unscored), 'setting')} could not be trained in time, or at all.{reason}")
    if winner := leader(table):
        cautions = (_caution(settings, table, winner, name) for name in winner.parameters)
        found += filter(None, cautions)
    return found


def _rounded_score(point: GridPoint) -> float | None:
    return None if point.score is None else round(point.score, TIE_DIGITS)


def _caution(settings: SearchSettings, table: list[GridPoint], winner: GridPoint, name: str) -> str:
    chosen = winner.parameters
    if reason := grids.solver_at(settings, chosen).idle_because(name):
        return f"{name} has no effect when {reason}, so it has no best value."
    line = [point for point in table if point.parameters | {name: chosen[name]} == chosen]
    if len(line) > 1 and len(set(map(_rounded_score, line))) == 1:
        return f"Every {name} that was tried scored the same here, so the first was taken."
    if len(line) > 2 and grids.is_number(chosen[name]) and winner in (line[0], line[-1]):
        end = "largest" if winner == line[-1] else "smallest"
        return f"The best {name} is the {end} that was tried, so a grid that goes further may do better."
    return ""
