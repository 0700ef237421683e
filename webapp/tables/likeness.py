"""Judges whether a row is like the rows of a table, which tells data from headings and comments."""

from collections import Counter
from typing import NamedTuple

from webapp.tables import dates, marks, units

LOOKED_AT = 40
FEWEST_ROWS = 3
FEWEST_TO_KNOW_ALL_VALUES = 8


class Votes(NamedTuple):
    like: int
    unlike: int


def is_measure(cell: str) -> bool:
    """Whether a cell is a number, with or without a unit, or a date."""
    return units.of_cell(cell) is not None or dates.is_date(cell)


class Likeness:
    """What each column holds, from some rows that are taken for data."""

    def __init__(self, rows: list[list[str]], missing: list[str]) -> None:
        self._absent = {*missing, *marks.AMONG_NUMBERS}
        self._columns = list(zip(*rows, strict=True))

    def votes(self, cells: list[str]) -> Votes:
        """How many of a row's cells are like their columns, and how many unlike. Others say nothing."""
        verdicts = Counter(self._fits(cell, column) for cell, column in zip(cells, self._columns, strict=False))
        return Votes(verdicts[True], verdicts[False])

    def _fits(self, cell: str, column: tuple[str, ...]) -> bool | None:
        if marks.is_absent(cell, self._absent):
            return None
        values = [value for value in column if not marks.is_absent(value, self._absent)]
        if len(values) < FEWEST_ROWS:
            return None
        if sum(map(is_measure, values[:LOOKED_AT])) >= 0.8 * len(values[:LOOKED_AT]):
            return is_measure(cell.lstrip("<>≤≥=~ ")) or cell in values
        counts = Counter(map(str.casefold, values))
        if cell.casefold() in counts:
            return True if len(counts) > 1 else None  # a survey repeats a box's caption in the rows that ticked it
        met_once = sum(count == 1 for count in counts.values())
        all_known = len(values) >= FEWEST_TO_KNOW_ALL_VALUES and len(counts) > 1 and met_once <= len(values) / 10
        return False if all_known else None
