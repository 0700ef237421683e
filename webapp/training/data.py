"""From tables to the encoded rows that a solver learns from and is tested on."""

import tempfile
from dataclasses import dataclass
from functools import cache
from itertools import accumulate

import numpy as np

from solvers.fitting import Examples
from solvers.matrix import Array, Matrix
from solvers.study import Validation
from webapp import limits
from webapp.features.encoder import Encoder, check_width, feature_type
from webapp.features.remarks import Remarks
from webapp.schemas.runs import RunSettings
from webapp.tables.table import Table
from webapp.tasks.base import LabelledRows, Outcomes, Task
from webapp.training import splits
from webapp.training.resolution import task_of
from webapp.training.splits import copies
from webapp.training.splits.copies import Copies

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
    split: splits.Split
    encoder: Encoder
    train: EncodedRows
    test: EncodedRows
    notes: list[str]

    @property
    def judged(self) -> EncodedRows:
        """The test rows, or with none the training rows."""
        return self.test if len(self.test) else self.train

    def examples(self) -> Examples:
        """What the solver is given."""
        return Examples(self.train.X, self.train.targets, self.task.sample_weight(self.train.targets))

    def validation(self, settings: RunSettings) -> Validation:
        """The run's split and metric, for calibrating and for a solver that tunes itself."""

        def metric(targets: Array, answers: Array, scores: Array) -> float:
            return self.task.tuning_score(Outcomes(targets, answers, scores), settings)

        clusters = cache(lambda: self.split.clusters(self.train))
        has_shares = settings.metric != "log_loss"  # which needs probabilities; a solver's own loss is nearest to it
        return Validation(clusters, self.split.in_time_order, metric if has_shares else None)


@dataclass(frozen=True)
class HoldOut:
    """A run's rows, before they are encoded."""

    task: Task
    split: splits.Split
    train: LabelledRows
    """In the order of learning."""
    test: LabelledRows
    """In their file's order."""
    held: Array
    """Marks the test rows among the training file's labelled ones."""
    clusters: Array | None
    """Of the test rows, as `Outcomes` has them."""
    copies: Copies | None
    notes: list[str]


def hold_out(table: Table, test_table: Table | None, settings: RunSettings) -> HoldOut:
    """Split the rows of a run, which tests on `test_table` if there is one."""
    notes: list[str] = []
    task = task_of(settings, table.columns)
    rows = task.read_targets(table, notes)
    separate = None
    if test_table is not None:
        separate = (test_table, task.read_test_targets(test_table, table.columns[task.target], notes))
    equal = copies.find(settings.features or [], table, rows, separate)
    split = splits.choose(settings, task, table, rows, equal)
    random = np.random.default_rng(settings.seed)
    held = split.hold_out(rows, settings.test_fraction, random)
    if settings.test_fraction and not held.any():
        notes.append("No rows could be held out for testing: there are too few, or this split keeps them together.")
    kept = np.arange(len(rows), dtype=np.int32)[~held]
    if settings.shuffle:
        random.shuffle(kept)
    else:
        kept = kept[split.natural_order(rows.take(kept))]
    if separate:
        test = separate[1]
        clusters = splits.clusters_of_test_file(*separate, table, settings)
    else:
        test = rows.take(held)
        clusters = split.clusters(test)
    return HoldOut(task, split, rows.take(kept), test, held, clusters, equal, notes)


def encode(
    split: splits.Split,
    table: Table,
    train: LabelledRows,
    test_table: Table,
    test: LabelledRows,
    settings: RunSettings,
) -> Data:
    """Fit the task and the encoder on the training rows, and apply them to both sides."""
    task = split.task.fitted(train.targets, settings)
    encoder = fit_encoder(table, train, settings)
    remarks = Remarks()
    if test_table is table:
        encoded_train, encoded_test = encode_rows(table, [train, test], encoder, remarks)
    else:
        (encoded_train,) = encode_rows(table, [train], encoder, remarks)
        (encoded_test,) = encode_rows(test_table, [test], encoder, remarks)
    return Data(task, split, encoder, encoded_train, encoded_test, remarks.sentences())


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
