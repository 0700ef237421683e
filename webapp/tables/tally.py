"""Converts one column block by block, and keeps the counts that describe it."""

from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webapp.tables import numbers
from webapp.tables.options import ReadOptions
from webapp.tables.plans import Plan, present

LISTED_VALUES = 200
COUNTED_WORDS = 20_000
STRAYS_KEPT = 200


class Tally:
    def __init__(self, plan: Plan, options: ReadOptions, columns: int) -> None:
        self.plan, self.rows, self.missing = plan, 0, 0
        self.counts: Counter[str] | None = Counter()
        """Rows for each value, until there are too many values."""
        self.marks: Counter[str] = Counter()
        """How often each mark of a missing value was met."""
        self.strays: list[tuple[int, str]] = []
        """The first rows and cells of a number column that are not numbers."""
        self.stray_count = 0
        self.least, self.most, self.total, self.last = np.inf, -np.inf, 0.0, np.nan
        self.whole, self.rises, self.unit_steps = True, 0, 0
        self.sample = np.empty(0)
        self._sample_size, self._stride = min(20_000, 5_000_000 // columns), 1
        self._marks = options.missing + (numbers.DASHES if plan.type == "number" else [])
        self._numeric_marks = any(map(numbers.is_number, options.missing))

    def convert(self, cells: pa.Array) -> pa.Array:
        values = self._numbers(cells) if self.plan.type == "number" else self._present(cells)
        if self.plan.type == "number":
            self._measure(numbers.floats(values.drop_null()))
        if self.counts is not None:
            self._count(values.drop_null(), self.counts)
        self.rows += len(values)
        self.missing += values.null_count
        return values

    def _present(self, cells: pa.Array) -> pa.Array:
        kept = present(cells, self._marks)
        if kept.null_count:
            self.marks.update(value_counts(pc.utf8_trim_whitespace(cells.filter(kept.is_null()))))
        return kept

    def _numbers(self, cells: pa.Array) -> pa.Array:
        if self.plan.decimal != "," and not (self._numeric_marks or self.missing):
            values = numbers.parse_plain(cells)
            if values is not None:
                return values
        cells = self._present(cells)
        values = numbers.parse(cells, self.plan.decimal)
        if values.null_count > cells.null_count:
            self.stray_count += values.null_count - cells.null_count
            rows = pc.indices_nonzero(pc.and_(values.is_null(), cells.is_valid()))[: STRAYS_KEPT - len(self.strays)]
            self.strays += [(self.rows + row, cells[row].as_py()) for row in rows.to_pylist()]
        return values

    def _measure(self, values: np.ndarray) -> None:
        if not len(values):
            return
        with np.errstate(over="ignore", invalid="ignore"):
            self.least, self.most = min(self.least, values.min()), max(self.most, values.max())
            self.total += values.sum()
            self.whole = self.whole and bool((values == np.floor(values)).all())
            if self.whole:
                steps = np.diff(values, prepend=self.last)
                self.rises += int(np.count_nonzero(steps > 0))
                self.unit_steps += int(np.count_nonzero(np.abs(steps) == 1))
        self.last = values[-1]
        self.sample = np.append(self.sample, values[:: self._stride])
        while len(self.sample) > self._sample_size:
            self.sample, self._stride = self.sample[::2].copy(), self._stride * 2

    def _count(self, values: pa.Array, counts: Counter[str]) -> None:
        most = LISTED_VALUES if self.plan.type == "number" else COUNTED_WORDS
        too_many = len(pc.unique(values[: 2 * most])) > most
        if not too_many:
            counts.update(value_counts(values))
        if too_many or len(counts) > most:
            self.counts = None


def value_counts(values: pa.Array) -> Counter[str]:
    """Rows for each value that is present, with numbers written as labels."""
    found, counts = pc.value_counts(values.drop_null()), Counter[str]()
    for value, count in zip(found.field("values").to_pylist(), found.field("counts").to_pylist(), strict=True):
        counts[value if isinstance(value, str) else numbers.label(value)] += count
    return counts
