"""Finds the values of a column among known ones."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from solvers.matrix import Array
from webapp.tables.options import MISSING
from webapp.tables.values import marks, numbers
from webapp.tables.values.spelling import UNKNOWN, Vocabulary

ABSENT = -2


class Located(NamedTuple):
    """What `locate` found."""

    positions: Array
    """For each value, its place in the vocabulary, or `UNKNOWN`, or `ABSENT` if it is missing. Both are below 0."""
    unknown: list[str]
    """The distinct values that are `UNKNOWN`."""


def locate(values: pa.Array, vocabulary: Vocabulary, missing: list[str] = MISSING) -> Located:
    """Each distinct value is looked up once. A mark of a missing value gives way to a known value that equals it."""
    coded = values.dictionary_encode()
    found = []
    unknown = []
    for value in coded.dictionary.to_pylist():
        text = value if isinstance(value, str) else numbers.label(value)
        position = vocabulary.find(text)
        if position == UNKNOWN and marks.is_absent(text.strip(), missing):
            position = ABSENT
        if position == UNKNOWN:
            unknown.append(text)
        found.append(position)
    codes = coded.indices.fill_null(len(found)).to_numpy()
    return Located(np.array([*found, ABSENT], np.int32)[codes], unknown)
