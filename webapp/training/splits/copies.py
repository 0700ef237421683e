"""Finds rows with equal features, and tells copies from the repeats that few values bring about by chance."""

import math
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from solvers.matrix import Array
from webapp.tables.structure import groups
from webapp.tables.table import Table
from webapp.tables.values import numbers
from webapp.tasks.base import LabelledRows

SAMPLED_ROWS = 2000
LOOKS = (4, 8, 16, 64, 256)  # after so many columns
QUICK_LOOK_ROWS = 20_000
UNDERESTIMATE = 10  # columns go together, so chance makes many more repeats than independent halves would
CROWDED = 0.3  # a table with every combination of its values has at least 1/3
MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Copies:
    """Equal rows have the same number. Those of the training file run from 0, with none skipped."""

    numbers: Array
    """Of the training file's labelled rows."""
    test_numbers: Array
    """Of a test file's."""
    repeated: float
    """The share of the training file's rows that equal another of them."""
    natural: bool
    """Whether chance explains that, so that new rows will repeat these too."""

    def seen_in_training(self, held: Array) -> Array:
        """Marks the test rows that equal a training row, with these rows of the training file held out."""
        return np.isin(np.append(self.numbers[held], self.test_numbers), self.numbers[~held], kind="table")


def find(
    names: list[str], table: Table, rows: LabelledRows, test: tuple[Table, LabelledRows] | None = None
) -> Copies | None:
    """None if no two rows are equal. For most tables the first few columns prove that, and the rest go unread.

    Rows are compared by a 64-bit hash. If different rows often agree in the first half of the columns, and often in
    the second, then some agree in both by chance. Copies have no such near misses.
    """
    sample = slice(0, len(rows), len(rows) // SAMPLED_ROWS + 1)
    keys = np.zeros(len(rows) + (len(test[1]) if test else 0), np.uint64)
    first_half = keys[sample].copy()
    second_half = first_half.copy()
    may_all_differ = True
    for count, name in enumerate(names, 1):
        bits = _bits(_values(name, table, rows, test))
        _mix(keys, bits)
        _mix(first_half if count <= len(names) // 2 else second_half, bits[sample])
        if may_all_differ and count in LOOKS and _all_differ(keys[:QUICK_LOOK_ROWS]):
            may_all_differ = _all_differ(keys)
            if may_all_differ:
                return None
    numbers = groups.numbered(pa.array(keys))
    if numbers.max() == len(numbers) - 1:
        return None
    sizes = np.bincount(numbers[: len(rows)])
    repeated = 1 - int(np.count_nonzero(sizes == 1)) / len(rows)
    _, distinct = np.unique(keys[sample], return_index=True)
    matches = (len(sizes) - 1) * _chance_of_a_match(first_half[distinct]) * _chance_of_a_match(second_half[distinct])
    by_chance = matches >= CROWDED or repeated <= 1 - math.exp(-UNDERESTIMATE * matches)
    few_kinds = len(names) == 1 or len(sizes) ** 2 <= 4 * len(rows)  # too few to be a dataset of their own
    return Copies(numbers[: len(rows)], numbers[len(rows) :], repeated, by_chance or few_kinds)


def _values(name: str, table: Table, rows: LabelledRows, test: tuple[Table, LabelledRows] | None) -> pa.Array:
    values = table.column(name)
    if len(rows) < table.rows:
        values = values.take(rows.positions)
    if test is None:
        return values
    test_table, test_rows = test
    more = test_table.column(name).take(test_rows.positions)
    if more.type != values.type:  # encoding will refuse the column, or else no value can be equal
        more = pa.nulls(len(more), values.type)
    return pa.concat_arrays([values, table.columns[name].respelled(more)])


def _bits(values: pa.Array) -> Array:
    if pa.types.is_string(values.type):
        return np.array(values.dictionary_encode(null_encoding="encode").indices, np.uint64)
    return np.asarray((numbers.floats(values) + 0.0).view(np.uint64))  # adding 0 makes -0 and 0 one


def _mix(keys: Array, bits: Array) -> None:
    """A product carries bits only upwards, so the high ones, where round floats differ, are first folded down."""
    keys ^= bits
    keys ^= keys >> np.uint64(32)
    keys *= MULTIPLIER


def _all_differ(keys: Array) -> bool:
    ordered = np.sort(keys)
    return bool((ordered[1:] != ordered[:-1]).all())


def _chance_of_a_match(keys: Array) -> float:
    """That two of these rows, drawn at random, have the same key."""
    _, sizes = np.unique(keys, return_counts=True)
    return float(sizes @ (sizes - 1) / max(1, len(keys) * (len(keys) - 1)))
