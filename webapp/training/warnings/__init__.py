"""Reasons not to act on a run's score. Each is rare on sound data, since a warning that cries wolf is ignored."""

from webapp.errors import quoted
from webapp.schemas.runs import RunSettings
from webapp.tables.table import Table
from webapp.tasks.base import Outcomes
from webapp.tasks.summary import Fix, ResultWarning, Summary
from webapp.training.data import Data, HoldOut
from webapp.training.online import Learning
from webapp.training.splits import defaults
from webapp.training.warnings import familiar, leaks, order, overlap


def find(
    result: Summary,
    tables: tuple[Table, Table],
    data: Data,
    rows: HoldOut,
    test: Outcomes | None,
    learning: Learning | None,
    settings: RunSettings,
) -> list[ResultWarning]:
    """`tables` are those of the training and test rows. Faults of the data come before those of the model."""
    columns = tables[0].columns
    not_by_time = _not_by_time(defaults.timeless(columns, data.task.target))
    found = [leaks.find(data, rows.split, columns)]
    if test:
        repeats = rows.copies and overlap.find(rows.copies, rows.held, data.task.mistakes(test), settings, not_by_time)
        found.append(repeats or familiar.find(*tables, rows, settings))
    if learning and not settings.shuffle:
        found.append(order.of_run(learning.recorder.curve))
    return [warning for warning in found if warning] + data.task.warnings(result, settings, not_by_time)


def _not_by_time(choice: defaults.Choice) -> Fix:
    label = f"Split by {quoted(choice.column)} instead" if choice.column else "Split at random instead"
    return Fix.train(label, split=choice.kind, split_by=choice.column, group_copies=True, shuffle=True)
