"""Which rows train and which test, for the hold-out and for every fold."""

import numpy as np

from solvers.matrix import Array
from webapp.schemas.runs import RunSettings
from webapp.tables.structure import groups, times
from webapp.tables.table import Table
from webapp.tasks.base import LabelledRows, Task
from webapp.training.splits.base import Split
from webapp.training.splits.by_group import GroupSplit, renumbered
from webapp.training.splits.by_row import RandomSplit
from webapp.training.splits.by_time import TimeSplit
from webapp.training.splits.copies import Copies

__all__ = ["Split", "choose", "clusters_of_test_file"]

LARGEST_JOINED_SHARE = 0.5


def choose(settings: RunSettings, task: Task, table: Table, rows: LabelledRows, copies: Copies | None) -> Split:
    """The split that resolved settings call for. `rows` are those that can be learned from."""
    if settings.split == "time":
        if settings.split_by is None:
            return TimeSplit(task, np.arange(table.rows))
        return TimeSplit(task, times.of_rows(table, table.columns[settings.split_by]))
    found = _groups(table, table, settings)
    if copies and not copies.natural and settings.group_copies:
        same = np.zeros(table.rows, np.int32)
        same[rows.positions] = copies.numbers
        found = same if found is None else _joined(found, same, rows.positions)
    return RandomSplit(task) if found is None else GroupSplit(task, found)


def clusters_of_test_file(test_table: Table, rows: LabelledRows, table: Table, settings: RunSettings) -> Array | None:
    """Its groups, if it has the column that the training file, `table`, is grouped by."""
    found = _groups(test_table, table, settings)
    return None if found is None else renumbered(found[rows.positions])


def _groups(table: Table, training_table: Table, settings: RunSettings) -> Array | None:
    name = settings.split_by or ""
    if settings.split != "group" or name not in table.columns:
        return None
    return groups.numbered(groups.keys(table.column(name), training_table.columns[name]))


def _joined(found: Array, same: Array, positions: Array) -> Array:
    """Groups that share a copy become one, unless a commonplace row would chain most of them together."""
    from scipy.sparse import coo_array, csgraph  # which a plain page has no need of

    count = int(found.max()) + 1
    nodes = count + len(positions)
    links = coo_array((np.ones(len(positions), bool), (found[positions], count + same[positions])), (nodes, nodes))
    joined = np.asarray(csgraph.connected_components(links, directed=False)[1][found])
    return joined if np.bincount(joined[positions]).max() <= LARGEST_JOINED_SHARE * len(positions) else found
