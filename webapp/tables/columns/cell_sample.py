"""The cells from which a column's plan is decided."""

from collections import Counter
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

from webapp.errors import quoted
from webapp.tables.columns.plans import Plan, Rules
from webapp.tables.options import MISSING, ColumnType
from webapp.tables.values import marks, numbers, units

COUNTED_SPELLINGS = 200


class CellSample:
    """Some cells of one column, without the missing ones."""

    def __init__(self, name: str, cells: pa.Array, rules: Rules, true_numbers: bool) -> None:
        options = rules.options
        known = (rules.known or {}).get(name)
        self.name = name
        self.known = known
        self.true_numbers = true_numbers
        self.given = options.types.get(name)
        own = [] if known and options.missing == MISSING else options.missing
        self.marks = list(dict.fromkeys([*(known.marks if known else []), *own, *options.missing_in.get(name, [])]))
        self.cells = marks.present(cells, self.marks + marks.AMONG_NUMBERS).drop_null()
        self.unit: str | None = None
        self.seen = numbers.count_marks(self.cells)
        if 0 < self.seen.numbers < len(self.cells):
            self.cells = marks.without_errors(self.cells).drop_null()

    @property
    def words(self) -> int:
        """How many cells are not numbers."""
        return len(self.cells) - self.seen.numbers

    def as_type(self, kind: ColumnType, note: str = "") -> Plan:
        """`note` completes a sentence that begins with the column's name."""
        return Plan(type=kind, marks=self.marks, note=note and f"{quoted(self.name)} {note}")

    def in_unit(self, unit: str | None) -> pa.Array:
        """The cells without this unit."""
        return marks.present(units.remove(self.cells, unit), self.marks + marks.AMONG_NUMBERS).drop_null()

    def adopt(self, unit: str | None) -> None:
        """Take the cells to be in this unit, and count their decimal marks again without it."""
        if unit:
            self.unit = unit
            self.seen = numbers.count_marks(self.in_unit(unit))

    @cached_property
    def distinct(self) -> int:
        return len(pc.unique(self.cells))

    @cached_property
    def counts(self) -> Counter[str]:
        found = pc.value_counts(self.cells)[: COUNTED_SPELLINGS + 1]
        return Counter(dict(zip(*(part.to_pylist() for part in found.flatten()), strict=True)))
