"""Finds rows with equal features, and tells copies from the repeats that few values bring about by chance."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from solvers.matrix import Array
from webapp.tables.structure import groups
from webapp.tables.table import Table
from webapp.tables.values import numbers
from webapp.tasks.base import LabelledRows

SAMPLED_ROWS = 4000
UNDERESTIMATE = 10  # columns go together, so chance makes many more repeats than independent halves would
CROWDED = 0.3  # a table with every combination of its values has at least 1/3
MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class Repeats(NamedTuple):
    """How a run's test rows repeat its training rows."""

    seen: Array
    """Marks the test rows that equal a training row."""
    expected: float
    """The share of new rows that would do so by chance."""
    are_copies: bool
    """Whether the training file itself has rows that repeat more than chance explains."""


@dataclass(frozen=True)
class Copies:
    """Rows are equal where their keys are. A key is a 64-bit hash of the row's features."""

    keys: Array
    """Of the training file's labelled rows."""
    test_keys: Array
    """Of a test file's."""
    repeated: float
    """The share of the training file's rows that equal another of them."""
    natural: bool
    """Whether chance explains that, so that new rows will repeat these too."""

    def numbers(self) -> Array:
        """From 0, the same for equal rows."""
        return groups.numbered(pa.array(self.keys))

    def across(self, held: Array) -> Repeats:
        """With these rows of the training file held out."""
        tested = pa.array(np.append(self.keys[held], self.test_keys))
        known = pa.array(self.keys[~held])
        in_both = known.filter(pc.is_in(known, tested))  # hashes the smaller side
        return Repeats(np.array(pc.is_in(tested, in_both)), self.repeated if self.natural else 0, not self.natural)


def find(
    names: list[str], table: Table, rows: LabelledRows, test: tuple[Table, LabelledRows] | None = None
) -> Copies | None:
    """None if no two rows are equal. For most tables the first column or two prove that, and the rest go unread.

    If different rows often agree in the first half of the columns, and often in the second, then some agree in both
    by chance. Copies have no such near misses.
    """
    sample = slice(0, len(rows), len(rows) // SAMPLED_ROWS + 1)
    keys = np.zeros(len(rows) + (len(test[1]) if test else 0), np.uint64)
    first_half = keys[sample].copy()
    second_half = first_half.copy()
    for count, name in enumerate(names, 1):
        bits = _bits(_values(name, table, rows, test))
        _mix(keys, bits)
        _mix(first_half if count <= len(names) // 2 else second_half, bits[sample])
        time_to_look = count.bit_count() == 1 or count == len(names)  # after 1, 2, 4... columns
        if time_to_look and not _any_equal(keys[sample]) and not _any_equal(keys):
            return None
    own = keys[: len(rows)]
    sizes = _sizes(own)
    repeated = float(sizes[sizes > 1].sum() / len(own))
    _, distinct = np.unique(keys[sample], return_index=True)
    by_chance = (len(sizes) - 1) * _chance_of_a_match(first_half[distinct]) * _chance_of_a_match(second_half[distinct])
    few_kinds = len(names) == 1 or len(sizes) ** 2 <= 4 * len(own)
    natural = few_kinds or by_chance >= CROWDED or repeated <= 1 - math.exp(-UNDERESTIMATE * by_chance)
    return Copies(own, keys[len(rows) :], repeated, natural)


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


def _any_equal(keys: Array) -> bool:
    ordered = np.sort(keys)
    return bool((ordered[1:] == ordered[:-1]).any())


def _sizes(keys: Array) -> Array:
    return np.unique(keys, return_counts=True)[1]


def _chance_of_a_match(keys: Array) -> float:
    """That two of these rows, drawn at random, have the same key."""
    sizes = _sizes(keys)
    return float(sizes @ (sizes - 1) / max(1, len(keys) * (len(keys) - 1)))
