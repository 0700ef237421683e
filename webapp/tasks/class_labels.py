"""Finds the classes of a target column, and each row's number among them."""

import numpy as np
import pyarrow as pa

from solvers.matrix import Array
from webapp import limits
from webapp.errors import UserError, counted, listed, quoted
from webapp.tables.columns.column import Column
from webapp.tables.table import Table
from webapp.tables.values import numbers, spelling
from webapp.tables.values.lookup import ABSENT, Located, locate
from webapp.tables.values.spelling import UNKNOWN, Vocabulary
from webapp.tasks.base import LabelledRows

MOST_FRACTIONAL_CLASSES = 20


def holds_measurements(column: Column) -> bool:
    """Whether its numbers are too varied to be the names of classes."""
    if column.type != "number":
        return False
    return column.counts is None or (not column.whole and len(column.counts) > MOST_FRACTIONAL_CLASSES)


def sizes(column: Column, wanted: list[str] | None) -> dict[str, int]:
    """The rows of each class, or of each wanted one, in sorted order. Refuses a column that cannot be learned."""
    name = quoted(column.name)
    if holds_measurements(column):
        raise UserError(
            f"{name} holds measurements, not classes, and Marginlab predicts classes. Choose another target, "
            "or add a column that groups the values into bands such as low and high.",
            field="target",
        )
    counts = column.counts
    if counts is not None and wanted is not None:
        kept = {_known_class(list(counts), label, "classes") for label in wanted}
        counts = {label: counts[label] for label in kept}
    if counts is None or len(counts) > limits.CLASSES:
        raise UserError(
            f"{name} has more than {limits.CLASSES} different values, too many to be classes. Choose another target.",
            field="target",
        )
    if len(counts) < 2:
        found = f"only one class, {listed(counts)}" if counts else "no classes"
        fault = f"{name} has {found}, to train on."
        if wanted is None:
            raise UserError(f"{fault} Choose another target, or add rows of a second class.", field="target")
        raise UserError(f"{fault} Keep at least two.", field="classes")
    return {label: counts[label] for label in spelling.in_order(counts)}


def positive_class(classes: list[str], wanted: str | None) -> str | None:
    """Of two sorted classes, the wanted one or else the second. With more there is none."""
    if len(classes) == 2:
        return classes[1] if wanted is None else _known_class(classes, wanted, "positive_class")
    if wanted is not None:
        raise UserError(
            "Only a task of two classes has a positive class. Keep two, or omit it.", field="positive_class"
        )
    return None


def weights(classes: list[str], given: dict[str, float]) -> dict[str, float]:
    """For every class, from those that a user named."""
    named = {_known_class(classes, label, "class_weight"): weight for label, weight in given.items()}
    return {label: named.get(label, 1.0) for label in classes}


def _known_class(classes: list[str], label: str, field: str) -> str:
    position = Vocabulary(classes).find(label)
    if position == UNKNOWN:
        raise UserError(f"There is no class {quoted(label)}. The classes are {listed(classes, 12)}.", field=field)
    return classes[position]


def of_training_file(table: Table, column: Column, classes: list[str], notes: list[str]) -> LabelledRows:
    """The rows of these classes."""
    located = _locate(table, column, Vocabulary(classes, exact=True))
    return _labelled(located.positions, located.positions == ABSENT, "", notes)


def of_test_file(table: Table, column: Column, classes: list[str], notes: list[str]) -> LabelledRows:
    """The same in another file, which may spell them its own way, but may not have a label that `column` lacks."""
    every = column.values
    found, unknown = _locate(table, column, Vocabulary(every))
    if unknown:
        raise UserError(
            f"The test dataset has the label {listed(unknown)}, but the training labels are {listed(every)}. "
            f"Spell {quoted(column.name)} the same way in both files.",
            field="test_dataset",
        )
    absent = found == ABSENT
    renumbered = np.array([classes.index(label) if label in classes else UNKNOWN for label in every])
    rows = _labelled(np.where(absent, ABSENT, renumbered[found]), absent, " of the test dataset", notes)
    if not len(rows):
        raise UserError("The test dataset has no labelled rows of the chosen classes.", field="test_dataset")
    return rows


def of_batch(values: pa.Array, classes: list[str]) -> Array:
    """The class of every row. Refuses the first that has none."""
    labels, unknown = locate(values, Vocabulary(classes))
    if (labels < 0).any():
        at = int(np.argmax(labels < 0))
        found = "no label" if labels[at] == ABSENT else f"the label {quoted(unknown[0])}"
        raise UserError(f"Row {at + 1} has {found}; the classes are {listed(classes)}.", field="rows")
    return labels


def _locate(table: Table, column: Column, classes: Vocabulary) -> Located:
    """A target's numbers may be written in a way of their own, such as 07."""
    values = table.column(column.name)
    if column.type == "number" and column.spellings and not pa.types.is_string(values.type):
        coded = values.dictionary_encode()
        labels = map(numbers.label, coded.dictionary.to_pylist())
        values = pa.array([column.spellings.get(label, label) for label in labels], pa.string()).take(coded.indices)
    return locate(values, classes)


def _labelled(labels: Array, absent: Array, where: str, notes: list[str]) -> LabelledRows:
    if unlabelled := int(np.count_nonzero(absent)):
        notes.append(f"Left out {counted(unlabelled, 'row')}{where} with no label.")
    positions = np.flatnonzero(labels >= 0).astype(np.int32)
    return LabelledRows(positions, labels[positions].astype(np.int16))
