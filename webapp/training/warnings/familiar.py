"""Notices test rows of people or times that training saw, where no split could keep them apart."""

import numpy as np
import pyarrow.compute as pc

from webapp.errors import counted, quoted
from webapp.schemas.runs import RunSettings
from webapp.tables.structure import groups, times
from webapp.tables.table import Table
from webapp.tasks.summary import Fix, ResultWarning
from webapp.training.data import HoldOut
from webapp.training.splits import defaults
from webapp.training.warnings import overlap

HARMLESS_SHARE = 0.2


def find(table: Table, test_table: Table, rows: HoldOut, settings: RunSettings) -> ResultWarning | None:
    """For a test file, and for the last rows of a file of groups. Any other split was chosen knowingly."""
    choice = defaults.Choice(settings.split or "random", settings.split_by)
    fix = overlap.HELD_OUT_INSTEAD
    if not settings.test_dataset:
        if choice != defaults.Choice("time"):
            return None
        choice = defaults.usual(table.columns, rows.task.target)
        fix = Fix.train(f"Split by {quoted(choice.column)}", split=choice.kind, split_by=choice.column)
    if choice.column is None or choice.column not in test_table.columns:
        return None
    column = table.columns[choice.column]
    known = table.column(column.name).take(rows.train.positions)
    tested = column.respelled(test_table.column(column.name).take(rows.test.positions))
    if tested.type != known.type:
        return None
    if choice.kind == "group":
        share = np.mean(pc.is_in(groups.keys(tested, column), groups.keys(known, column), skip_nulls=True))
        what = f"have a {quoted(column.name)} that training saw"
    elif settings.test_dataset:
        share = times.share_amid(tested, known, column)
        what = f"lie amid the training rows by {quoted(column.name)}"
    else:
        return None
    if share <= HARMLESS_SHARE:
        return None
    message = f"{share:.0%} of the {counted(len(tested), 'test row')} {what}, so the score may not hold on new ones."
    return ResultWarning(code="test_overlap", title="Test rows are not new to the model", message=message, fix=fix)
