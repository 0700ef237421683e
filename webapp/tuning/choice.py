"""Which point of a grid is best, and what the user should know about that choice."""

from collections.abc import Mapping

from webapp.errors import UserError, counted
from webapp.schemas.runs import SearchSettings
from webapp.tables.columns.column import Column
from webapp.tasks import class_metrics
from webapp.tuning import grids
from webapp.tuning.scores import FoldScores, GridPoint

TIE_DIGITS = 12  # equal means differ beyond this by the order in which their folds were added


def leader(table: list[GridPoint], metric: str | None) -> GridPoint | None:
    """The point with the best score. Of equals the first wins, which has the smallest values."""
    scored = [point for point in table if point.score is not None]
    return max(scored, key=lambda point: class_metrics.merit(metric, _rounded_score(point) or 0), default=None)


def best(settings: SearchSettings, table: list[GridPoint]) -> GridPoint:
    """The leader, with only the parameters that have an effect."""
    point = leader(table, settings.metric)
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
    if winner := leader(table, settings.metric):
        cautions = (_caution(settings, table, winner, name) for name in winner.parameters)
        found += filter(None, cautions)
    return found


def fold_notes(folds: list[FoldScores]) -> list[str]:
    """On those that took no part. Refuses a search in which none did."""
    if all(fold.left_out for fold in folds):
        raise UserError(
            f"No fold could be scored. In the first, {folds[0].left_out}. Use fewer folds, or another split.",
            field="folds",
        )
    return [f"Fold {number} was left out, as {fold.left_out}." for number, fold in enumerate(folds, 1) if fold.left_out]


def beaten_neighbour(
    settings: SearchSettings, table: list[GridPoint], winner: GridPoint, name: str
) -> GridPoint | None:
    """The point next to the winner, if the winner has the largest or smallest value of a number, and scores better."""
    line = _line(table, winner, name)
    if len(line) < 2 or not all(grids.is_number(point.parameters[name]) for point in line):
        return None
    if winner not in (line[0], line[-1]) or not grids.solver_at(settings, winner.parameters).applies(name):
        return None
    neighbour = line[1] if winner == line[0] else line[-2]
    return None if _rounded_score(neighbour) == _rounded_score(winner) else neighbour


def _line(table: list[GridPoint], winner: GridPoint, name: str) -> list[GridPoint]:
    """The points that differ from the winner in this parameter alone, and the winner."""
    return [point for point in table if point.parameters | {name: winner.parameters[name]} == winner.parameters]


def _rounded_score(point: GridPoint) -> float | None:
    return None if point.score is None else round(point.score, TIE_DIGITS)


def _caution(settings: SearchSettings, table: list[GridPoint], winner: GridPoint, name: str) -> str:
    if reason := grids.solver_at(settings, winner.parameters).idle_because(name):
        return f"{name} has no effect when {reason}, so it has no best value."
    line = _line(table, winner, name)
    if len(line) > 1 and len(set(map(_rounded_score, line))) == 1:
        return f"Every {name} that was tried scored the same here, so the first was taken."
    if len(line) > 2 and beaten_neighbour(settings, table, winner, name):
        end = "largest" if winner == line[-1] else "smallest"
        return f"The best {name} is the {end} that was tried, so a grid that goes further may do better."
    return ""
