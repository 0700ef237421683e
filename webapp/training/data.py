"""Chooses the training and test rows, and encodes them."""

import tempfile
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from solvers.models import Array
from webapp import limits
from webapp.errors import UserError, counted, listed, quoted
from webapp.tables import encoding
from webapp.tables.columns import Column
from webapp.tables.encoding import Encoder, Remarks
from webapp.tables.spelling import Vocabulary
from webapp.tables.table import Table
from webapp.training.settings import RunSettings
from webapp.training.task import model_order

LARGEST_IN_MEMORY = 200 * limits.MB


@dataclass(frozen=True)
class Rows:
    """Positions in a table, from 0, with their class numbers."""

    positions: Array
    labels: Array

    def __len__(self) -> int:
        return len(self.positions)

    def take(self, chosen: Array) -> "Rows":
        return Rows(self.positions[chosen], self.labels[chosen])


@dataclass(frozen=True)
class Part(Rows):
    X: Array


@dataclass
class Data:
    classes: list[str]
    """In the order in which the model numbers them."""
    encoder: Encoder
    train: Part
    test: Part
    class_weights: Array
    notes: list[str] = field(default_factory=list)


def prepare(table: Table, test_table: Table | None, settings: RunSettings) -> Data:
    train, test, notes = split(table, settings)
    if test_table is not None:
        test = _test_rows(test_table, settings, table.columns[settings.target or ""], notes)
    data = encode(table, train, test_table or table, test, settings)
    data.notes[:0] = notes
    return data


def classes_of(settings: RunSettings) -> list[str]:
    return model_order(settings.classes or [], settings.positive_class)


def split(table: Table, settings: RunSettings) -> tuple[Rows, Rows, list[str]]:
    """The training rows in training order, the held-out rows in file order, and notes."""
    assert settings.target is not None
    target, classes = table.columns[settings.target], Vocabulary(classes_of(settings), exact=True)
    rows, notes = _labelled(encoding.locate_classes(table.column(target.name), target, classes)[0], "")
    random, held = np.random.default_rng(settings.seed), np.zeros(len(rows), bool)
    order = np.arange(len(rows), dtype=np.int32)
    order = random.permuted(order, out=order) if settings.shuffle else order[::-1]  # in time order, the latest
    labels = rows.labels[order]
    for label, quota in enumerate(_quotas(np.bincount(labels), settings.test_fraction)):
        held[order[labels == label][:quota]] = True
    train = np.arange(len(rows), dtype=np.int32)[~held]
    if settings.shuffle:
        random.shuffle(train)
    if settings.test_fraction and not held.any():
        notes.append("There are too few rows to hold any out for testing.")
    return rows.take(train), rows.take(held), notes


def _quotas(sizes: Array, fraction: float) -> Array:
    """Test rows for each class, by largest remainder. Unlike scikit-learn's split, this allows a class of one row."""
    exact = sizes * fraction
    quotas = np.floor(exact).astype(np.int32)
    quotas[np.argsort(quotas - exact, kind="stable")[: round(exact.sum()) - quotas.sum()]] += 1
    return np.asarray(np.minimum(quotas, sizes - 1), np.int32)


def _labelled(labels: Array, where: str) -> tuple[Rows, list[str]]:
    positions = np.flatnonzero(labels >= 0).astype(np.int32)
    unlabelled = int(np.count_nonzero(labels == -2))
    notes = [f"Left out {counted(unlabelled, 'row')}{where} with no label."] if unlabelled else []
    return Rows(positions, labels[positions].astype(np.int16)), notes


def _test_rows(table: Table, settings: RunSettings, target: Column, notes: list[str]) -> Rows:
    classes, every = classes_of(settings), target.values
    found, unknown = encoding.locate_classes(table.column(target.name), target, Vocabulary(every))
    if unknown:
        raise UserError(
            f"The test dataset has the label {listed(unknown)}, but the training labels are {listed(every)}. "
            f"Spell {quoted(target.name)} the same way in both files.",
            field="test_dataset",
        )
    renumbered = np.array([*(classes.index(label) if label in classes else -1 for label in every), -2, -1])
    rows, remarks = _labelled(renumbered[found], " of the test dataset")
    if not len(rows):
        raise UserError("The test dataset has no labelled rows of the chosen classes.", field="test_dataset")
    notes += remarks
    return rows


def encode(table: Table, train: Rows, test_table: Table, test: Rows, settings: RunSettings) -> Data:
    """Fit the encoder on the training rows alone, and apply it to both sides."""
    in_file_order = np.sort(train.positions)
    features = [
        encoding.blank_feature(table.columns[name]).fitted(table.column(name).take(in_file_order), settings.scaling)
        for name in settings.features or []
    ]
    encoder, remarks = Encoder(features=features), Counter[tuple[str, str]]()
    encoding.check_width(encoder.width)
    sizes = np.bincount(train.labels)
    weights = len(train) / (len(sizes) * sizes) if settings.class_weight == "balanced" else np.ones(len(sizes))
    if test_table is table:
        parts = _parts(table, [train, test], encoder, remarks)
    else:
        parts = _parts(table, [train], encoder, remarks) + _parts(test_table, [test], encoder, remarks)
    return Data(classes_of(settings), encoder, parts[0], parts[1], weights, encoding.sentences(remarks))


def _parts(table: Table, wanted: list[Rows], encoder: Encoder, remarks: Remarks) -> list[Part]:
    """One pass over the table, which puts each row in its place in one matrix."""
    positions = np.concatenate([rows.positions for rows in wanted])
    places = np.full(table.rows, -1, np.int32)
    places[positions] = np.arange(len(positions), dtype=np.int32)
    X, start = _matrix(len(positions), encoder.width), 0
    for block in table.blocks(encoder.names, encoder.width):
        place = places[start : start + len(block[encoder.features[0].name])]
        start += len(place)
        if (unused := place < 0).any():
            block, place = {name: values.filter(~unused) for name, values in block.items()}, place[~unused]
        X[place] = encoder.encode(block, remarks)
    ends = np.cumsum([len(rows) for rows in wanted])
    return [Part(rows.positions, rows.labels, X[end - len(rows) : end]) for rows, end in zip(wanted, ends, strict=True)]


def _matrix(rows: int, width: int) -> Array:
    """A large matrix lives in a nameless file, so the system can drop its pages when memory is short."""
    if 8 * rows * width <= LARGEST_IN_MEMORY:
        return np.empty((rows, width))
    with tempfile.TemporaryFile() as backing:
        return np.asarray(np.memmap(backing, np.float64, "w+", shape=(rows, width)))
