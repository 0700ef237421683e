"""Reasons not to act on a run's score. Each is rare on sound data, since a warning that cries wolf is ignored."""

from webapp.schemas.runs import RunSettings
from webapp.tables.table import Table
from webapp.tasks.base import Outcomes
from webapp.tasks.summary import ResultWarning, Summary
from webapp.training.data import Data, HoldOut
from webapp.training.online import Learning
from webapp.training.warnings import leaks, order, overlap


def find(
    result: Summary,
    table: Table,
    data: Data,
    rows: HoldOut,
    test: Outcomes | None,
    learning: Learning | None,
    settings: RunSettings,
) -> list[ResultWarning]:
    """Faults of the data come before those of the model, which they may explain."""
    found = [leaks.find(data, rows.split, table.columns)]
    if test and rows.copies:
        found.append(overlap.find(rows.copies, rows.held, data.task.mistakes(test), settings))
    if learning and not settings.shuffle:
        found.append(order.of_run(learning.recorder.curve))
    return [warning for warning in found if warning] + data.task.warnings(result, settings)
