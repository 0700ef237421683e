"""Recognises the file that a run was trained on, and tells which side each of its rows was on."""

import numpy as np

from solvers.matrix import Array
from webapp.features.encoder import Encoder
from webapp.features.remarks import Remarks
from webapp.tables.table import Table
from webapp.tasks.base import LabelledRows
from webapp.training.data import encode_rows
from webapp.training.evidence import Evidence, Sides

NAMES = ["unused", "train", "test"]
UNUSED, TRAIN, TEST = range(3)


def record(rows: int, trained: Array, held_out: Array) -> Sides:
    """From the positions of both sides in a file of so many rows."""
    marks = np.zeros((2, rows), bool)
    marks[0, trained] = True
    marks[1, held_out] = True
    return Sides(np.asarray(rows), *np.packbits(marks, axis=1))


def sides_in(table: Table, encoder: Encoder, evidence: Evidence) -> Array | None:
    """One of the `NAMES` for each row, by number; None unless the table has the run's own rows, in their order.

    It goes by the sampled rows, so the same file counts however it was uploaded or saved, with or without its labels.
    """
    sides = evidence.sides
    if sides is None or sides.rows != table.rows:
        return None
    sample = evidence.sample
    known = LabelledRows(sample.row - 1, sample.label).take(~sample.test)
    (encoded,) = encode_rows(table, [known], encoder, Remarks())
    if not np.allclose(encoded.X, sample.X[~sample.test]):
        return None
    trained, held_out = (np.unpackbits(side, count=table.rows) for side in (sides.trained, sides.held_out))
    return np.asarray(TRAIN * trained + TEST * held_out)
