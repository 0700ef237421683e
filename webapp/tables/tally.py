"""Converts one column block by block, and keeps the counts that describe it."""

import re
from collections import Counter, defaultdict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webapp.tables import marks, numbers
from webapp.tables.plans import Plan

LISTED_VALUES = 200
COUNTED_WORDS = 20_000
STRAYS_KEPT = 200
KEPT_SPELLING = re.compile(r"-?(0[0-9]+(\.[0-9]+)?|[0-9]+\.0*[1-9][0-9]*)")  # 07 and 1.10, but not 1.0 or +1


class Tally:
    def __init__(self, plan: Plan, columns: int) -> None:
        self.plan, self.rows, self.missing = plan, 0, 0
        self.spellings: Counter[str] | None = Counter()
        """Rows for each cell as it is written, until there are too many."""
        self.marks: Counter[str] = Counter()
        """How often each mark of a missing value was met."""
        self.strays: list[tuple[int, str]] = []
        """The first rows and cells of a number column that are not numbers."""
        self.stray_count = 0
        self.least, self.most, self.total, self.last = np.inf, -np.inf, 0.0, np.nan
        self.whole, self.rises, self.unit_steps = True, 0, 0
        self.sample = np.empty(0)
        self._sample_size, self._stride = min(20_000, 5_000_000 // columns), 1

    def convert(self, cells: pa.Array) -> pa.Array:
        """Floats for a number column, or else trimmed text; null where missing."""
        if self.plan.type == "number":
            values, strays = self.plan.parse(cells, self.plan.flag)
            self._note_strays(cells, strays)
            self._measure(numbers.floats(values.drop_null()))
        else:
            values, strays = marks.present(cells, self.plan.marks), []
        if values.null_count > len(strays):
            absent = np.array(values.is_null())
            absent[np.array(strays, int)] = False
            self.marks.update(value_counts(pc.utf8_trim_whitespace(cells.filter(absent))))
        if self.spellings is not None:
            self._count(cells if self.plan.type == "number" else values, values, self.spellings)
        self.rows += len(values)
        self.missing += values.null_count
        return values

    def counts(self) -> Counter[str] | None:
        """Rows for each value, unless there are too many. A number that has one spelling keeps it."""
        if self.spellings is None or self.plan.type != "number":
            return self.spellings and Counter(self.spellings)
        written = defaultdict(list)
        values = self.plan.parse(pa.array(list(self.spellings), pa.string()), self.plan.flag).values
        for cell, value in zip(self.spellings, values.to_pylist(), strict=True):
            written[value].append(cell)
        counts = Counter[str]()
        for value, cells in written.items():
            kept = len(cells) == 1 and KEPT_SPELLING.fullmatch(cells[0]) and float(cells[0]) == value
            counts[cells[0] if kept else numbers.label(value)] = sum(self.spellings[cell] for cell in cells)
        return counts if len(counts) <= LISTED_VALUES else None

    def _note_strays(self, cells: pa.Array, rows: pa.Array) -> None:
        self.stray_count += len(rows)
        kept = rows[: STRAYS_KEPT - len(self.strays)].to_pylist()
        self.strays += [(self.rows + row, cells[row].as_py().strip()) for row in kept]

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

    def _count(self, cells: pa.Array, values: pa.Array, spellings: Counter[str]) -> None:
        most = 2 * LISTED_VALUES if self.plan.type == "number" else COUNTED_WORDS
        cells = cells.filter(values.is_valid()) if values.null_count else cells
        too_many = len(pc.unique(cells[: 2 * most])) > most
        if not too_many:
            for cell, count in value_counts(cells).items():
                spellings[cell.strip()] += count
        if too_many or len(spellings) > most:
            self.spellings = None


def value_counts(values: pa.Array) -> Counter[str]:
    """Rows for each value that is present, with numbers written as labels."""
    found, counts = pc.value_counts(values.drop_null()), Counter[str]()
    for value, count in zip(found.field("values").to_pylist(), found.field("counts").to_pylist(), strict=True):
        counts[value if isinstance(value, str) else numbers.label(value)] += count
    return counts
