"""From tables to the encoded rows that a solver learns from and is tested on."""

import tempfile
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from solvers.fitting import Examples
from solvers.matrix import Array, Matrix
from webapp import limits
from webapp.features.encoder import Encoder, check_width, feature_type
from webapp.features.remarks import Remarks
from webapp.schemas.runs import RunSettings
from webapp.tables.table import Table
from webapp.tasks.base import LabelledRows, Task
from webapp.training import splits
from webapp.training.resolution import task_of

LARGEST_IN_MEMORY = 200 * limits.MB
NOT_WANTED = -1


@dataclass(frozen=True)
class EncodedRows(LabelledRows):
    """With a row of X for each position."""

    X: Matrix


@dataclass(frozen=True)
class Data:
    """The task and the encoder are fitted on the training rows alone, which are in the order of learning."""

    task: Task
    encoder: Encoder
    train: EncodedRows
    test: EncodedRows
    notes: list[str]

    def examples(self) -> Examples:
        """What the solver is given."""
        return Examples(self.train.X, self.train.targets, self.task.sample_weight(self.train.targets))


def prepare(table: Table, test_table: Table | None, settings: RunSettings) -> Data:
    """The data of a run, which tests on `test_table` if there is one."""
    notes: list[str] = []
    task = task_of(settings, table.columns)
    train, test = hold_out(table, task, settings, notes)
    if test_table is not None:
        test = task.read_test_targets(test_table, table.columns[task.target], notes)
    return encode(task, table, train, test_table or table, test, settings, notes)


def hold_out(table: Table, task: Task, settings: RunSettings, notes: list[str]) -> tuple[LabelledRows, LabelledRows]:
    """The training rows in the order of learning, and the held-out rows in the file's."""
    rows = task.read_targets(table, notes)
    random = np.random.default_rng(settings.seed)
    held = splits.choose(settings, task).hold_out(rows, settings.test_fraction, random)
    if settings.test_fraction and not held.any():
        notes.append("There are too few rows to hold any out for testing.")
    train = np.arange(len(rows), dtype=np.int32)[~held]
    if settings.shuffle:
        random.shuffle(train)
    return rows.take(train), rows.take(held)


def encode(
    task: Task,
    table: Table,
    train: LabelledRows,
    test_table: Table,
    test: LabelledRows,
    settings: RunSettings,
    notes: list[str],
) -> Data:
    """Fit the task and the encoder on the training rows, and apply them to both sides."""
    encoder = fit_encoder(table, train, settings)
    remarks = Remarks()
    if test_table is table:
        encoded_train, encoded_test = encode_rows(table, [train, test], encoder, remarks)
    else:
        (encoded_train,) = encode_rows(table, [train], encoder, remarks)
        (encoded_test,) = encode_rows(test_table, [test], encoder, remarks)
    task = task.fitted(train.targets, settings)
    return Data(task, encoder, encoded_train, encoded_test, notes + remarks.sentences())


def fit_encoder(table: Table, rows: LabelledRows, settings: RunSettings) -> Encoder:
    """From these rows alone."""
    in_file_order = np.sort(rows.positions)
    features = []
    for name in settings.features or []:
        column = table.columns[name]
        features.append(feature_type(column).fit(column, table.column(name).take(in_file_order), settings.scaling))
    encoder = Encoder(features=features)
    check_width(encoder.width)
    return encoder


def encode_rows(table: Table, wanted: list[LabelledRows], encoder: Encoder, remarks: Remarks) -> list[EncodedRows]:
    """Several sets of rows in one pass over the table, which puts each row in its place in one matrix."""
    positions = np.concatenate([rows.positions for rows in wanted])
    places = np.full(table.rows, NOT_WANTED, np.int32)
    places[positions] = np.arange(len(positions), dtype=np.int32)
    X = _empty_matrix(len(positions), encoder.width)
    start = 0
    for block in table.blocks(encoder.names, encoder.width):
        block_places = places[start : start + len(block[encoder.features[0].name])]
        start += len(block_places)
        kept = block_places != NOT_WANTED
        if not kept.all():
            block = {name: values.filter(kept) for name, values in block.items()}
            block_places = block_places[kept]
        X[block_places] = encoder.encode(block, remarks)
    ends = accumulate(map(len, wanted))
    return [
        EncodedRows(rows.positions, rows.targets, X[end - len(rows) : end])
        for rows, end in zip(wanted, ends, strict=True)
    ]


def _empty_matrix(rows: int, width: int) -> Array:
    """A large matrix lives in a nameless file, so the system can drop its pages when memory is short."""
    if 8 * rows * width <= LARGEST_IN_MEMORY:
        return np.empty((rows, width))
    with tempfile.TemporaryFile() as backing:
        return np.asarray(np.memmap(backing, np.float64, "w+", shape=(rows, width)))
