"""Converts one column block by block, and keeps the counts that describe it."""

import re
from collections import Counter, defaultdict
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webapp.tables.columns.plans import Plan
from webapp.tables.values import marks, numbers
from webapp.tables.values.notation import Parsed

LISTED_VALUES = 200
COUNTED_WORDS = 20_000
STRAYS_KEPT = 200
SPARE_FOR_MARKS = 30
KEPT_SPELLING = re.compile(r"-?(0[0-9]+(\.[0-9]+)?|[0-9]+\.0*[1-9][0-9]*)")  # 07 and 1.10, but not 1.0 or +1


class Stray(NamedTuple):
    """A cell of a number column that is no number. Its row counts from 0."""

    row: int
    cell: str


class Tally:
    """One column's plan, and what its cells have shown so far. A table of more `columns` keeps smaller samples."""

    def __init__(self, plan: Plan, columns: int) -> None:
        self.plan = plan
        self.rows = 0
        self.missing = 0
        self.spellings: Counter[str] | None = Counter()
        """Rows for each cell as it is written, until there are too many."""
        self.marks: Counter[str] = Counter()
        """How often each mark of a missing value was met."""
        self.strays: list[Stray] = []
        """The first few."""
        self.stray_count = 0
        self.least = np.inf
        self.most = -np.inf
        self.total = 0.0
        self.last = np.nan
        self.whole = True
        self.rises = 0
        self.unit_steps = 0
        self.sample = np.empty(0)
        self._most_spellings = LISTED_VALUES if plan.type == "number" else COUNTED_WORDS
        self._sample_size = min(20_000, 5_000_000 // columns)
        self._stride = 1

    def convert(self, cells: pa.Array) -> pa.Array:
        """Floats for a number column, or else trimmed text; null where missing."""
        coded = self._coded(cells)
        values = self._convert_each(cells) if coded is None else self._convert_distinct(cells, coded)
        if self.plan.type == "number":
            self._measure(numbers.floats(values.drop_null()))
        self.rows += len(values)
        self.missing += values.null_count
        return values

    def counts(self) -> Counter[str] | None:
        """Rows for each value, unless there are too many."""
        if self.spellings is None:
            return None
        if self.plan.type != "number":
            return Counter(self.spellings)
        labels = self.labels()
        counts = Counter[str]()
        for label, cells in self._written.items():
            counts[labels.get(label, label)] = sum(self.spellings[cell] for cell in cells)
        return counts

    def labels(self) -> dict[str, str]:
        """The numbers that keep their one spelling as a class, such as 07, 1.10 and 8:30; by their usual form."""
        only = {label: cells[0] for label, cells in self._written.items() if len(cells) == 1 and cells[0] != label}
        if self.plan.unit:
            return only
        return {
            label: cell for label, cell in only.items() if KEPT_SPELLING.fullmatch(cell) and float(cell) == float(label)
        }

    @cached_property
    def _written(self) -> dict[str, list[str]]:
        """The spellings of each number, once every block is converted."""
        written = defaultdict(list)
        cells = list(self.spellings or [])
        for cell, value in zip(cells, self._read(pa.array(cells, pa.string())).values.to_pylist(), strict=True):
            written[numbers.label(value)].append(cell)
        return written

    def _coded(self, cells: pa.Array) -> pa.DictionaryArray | None:
        """The cells as distinct spellings and indices, while there are few enough to count."""
        most = self._most_spellings + SPARE_FOR_MARKS
        if self.spellings is not None and (len(cells) <= 4 * most or len(pc.unique(cells[: 2 * most])) <= most):
            coded = cells.dictionary_encode()
            if len(coded.dictionary) <= most:
                return coded
        self.spellings = None
        return None

    def _read(self, cells: pa.Array) -> Parsed:
        if self.plan.type == "number":
            return self.plan.parse(cells, self.plan.flag)
        return Parsed(marks.present(cells, self.plan.marks), pa.array([], pa.uint64()))

    def _convert_each(self, cells: pa.Array) -> pa.Array:
        values, strays = self._read(cells)
        self._note_strays(cells, strays)
        if values.null_count > len(strays):
            absent = np.array(values.is_null())
            absent[np.array(strays)] = False
            self.marks.update(value_counts(pc.utf8_trim_whitespace(cells.filter(absent))))
        return values

    def _convert_distinct(self, cells: pa.Array, coded: pa.DictionaryArray) -> pa.Array:
        assert self.spellings is not None
        values, strays = self._read(coded.dictionary)
        if len(strays):
            self._note_strays(cells, pc.indices_nonzero(pc.is_in(coded.indices, strays.cast(coded.indices.type))))
        rows = np.bincount(coded.indices.to_numpy())
        rows[np.array(strays)] = 0
        for cell, count, absent in zip(
            coded.dictionary.to_pylist(), rows.tolist(), values.is_null().to_pylist(), strict=True
        ):
            if count:
                (self.marks if absent else self.spellings)[cell.strip()] += count
        if len(self.spellings) > self._most_spellings:
            self.spellings = None
        return cells if values.equals(coded.dictionary) else values.take(coded.indices)

    def _note_strays(self, cells: pa.Array, rows: pa.Array) -> None:
        self.stray_count += len(rows)
        kept = rows[: STRAYS_KEPT - len(self.strays)].to_pylist()
        self.strays += [Stray(self.rows + row, cells[row].as_py().strip()) for row in kept]

    def _measure(self, values: np.ndarray) -> None:
        if not len(values):
            return
        with np.errstate(over="ignore", invalid="ignore"):
            self.least = min(self.least, values.min())
            self.most = max(self.most, values.max())
            self.total += values.sum()
            self.whole = self.whole and bool((values == np.floor(values)).all())
            if self.whole:
                steps = np.diff(values, prepend=self.last)
                self.rises += int(np.count_nonzero(steps > 0))
                self.unit_steps += int(np.count_nonzero(np.abs(steps) == 1))
        self.last = values[-1]
        self.sample = np.append(self.sample, values[:: self._stride])
        while len(self.sample) > self._sample_size:
            self.sample = self.sample[::2].copy()
            self._stride *= 2


def value_counts(values: pa.Array) -> Counter[str]:
    """Rows for each value that is present, with numbers written as labels."""
    found = pc.value_counts(values.drop_null())
    counts = Counter[str]()
    for value, count in zip(found.field("values").to_pylist(), found.field("counts").to_pylist(), strict=True):
        counts[value if isinstance(value, str) else numbers.label(value)] += count
    return counts
