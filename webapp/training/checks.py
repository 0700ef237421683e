"""Refuses a problem that is too large for the site, or that its solver declines."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from solvers import Declined, OnlineSolver, Problem, fitting
from solvers.contract import AnySolver
from solvers.fitting.online import first_state
from webapp import limits
from webapp.errors import TooLarge, UserError
from webapp.features.encoder import check_width, feature_type
from webapp.schemas.runs import RunSettings
from webapp.tables.columns.column import Column
from webapp.training.resolution import task_of


@contextmanager
def declines_as_errors() -> Iterator[None]:
    """Shows the user a solver's refusal."""
    try:
        yield
    except Declined as error:
        raise UserError(str(error), field="solver", code="declined") from None


def check_size(solver: AnySolver, settings: RunSettings, columns: Mapping[str, Column]) -> None:
    """Refuse a solver that cannot take all the training rows, before any is read. `settings` are resolved."""
    features = [columns[name] for name in settings.features or []]
    width = sum(feature_type(column).expected_width(column) for column in features)
    check_width(width)
    task = task_of(settings, columns)
    rows = task.row_counts(columns[task.target], solver.kind)
    _check_cells(solver, rows.usable, width)
    problem = Problem(
        rows=int(rows.largest_part * (1 - settings.test_fraction)),
        features=width,
        weighted=settings.class_weight != "none",
        task=task.name,
    )
    with declines_as_errors():
        fitting.check(solver, problem)
    check_state_size(solver, width, task.reduction(solver.kind).parts)


def _check_cells(solver: AnySolver, rows: int, width: int) -> None:
    most = limits.BATCH_MATRIX_CELLS
    advice = "Use fewer features or rows, or an online solver."
    if isinstance(solver, OnlineSolver):
        most = limits.ONLINE_MATRIX_CELLS
        advice = "Use fewer features or rows."
    if rows * width > most:
        raise TooLarge(
            f"{rows:,} rows of {width:,} encoded features are over this solver's limit of {most:,} values. {advice}",
            field="features",
        )


def check_state_size(solver: AnySolver, width: int, parts: int) -> None:
    """Refuse an online learner whose state, for so many parts of a task, would be too large to store."""
    if not isinstance(solver, OnlineSolver):
        return
    state = first_state(solver, width)
    if parts * sum(array.nbytes for array in state.values()) > limits.ONLINE_STATE_BYTES:
        raise TooLarge(
            f"The model would be over the limit of {limits.ONLINE_STATE_BYTES // limits.MB} MB. "
            "Use fewer features or classes, or a diagonal covariance.",
            field="solver",
        )
