"""Judges whether a row is like the rows of a table, which tells data from headings and comments."""

from collections import Counter
from enum import Enum

from webapp.tables.values import dates, marks, units

LOOKED_AT = 40
FEWEST_ROWS = 3
FEWEST_TO_KNOW_ALL_VALUES = 8


class Match(Enum):
    """What a cell says of its row. The value is its weight as evidence that the row is not data."""

    USUAL = -8.0
    SILENT = 0.0
    NEW_VALUE = 0.5
    """Not among a category's values, but it could be a rare one."""
    CAPTION = 1.0
    """Not among them, and not like them either."""
    WORD_AMONG_NUMBERS = 2.0


NOT_DATA = 2.0
GAP = 1.0  # for blanks where every row has a number, however many


def is_measure(cell: str) -> bool:
    """Whether a cell is a number, with or without a unit, or a date."""
    return units.of_cell(cell) is not None or dates.is_date(cell)


class Likeness:
    """What each column holds, from some rows that are taken for data."""

    def __init__(self, rows: list[list[str]], missing: list[str]) -> None:
        self._absent = {*missing, *marks.AMONG_NUMBERS}
        self._columns = list(zip(*rows, strict=True))

    def matches(self, cells: list[str]) -> list[Match]:
        """One for each cell of a row."""
        uses = Counter(cells)
        return [self._match(cell, column, uses[cell] > 1) for cell, column in zip(cells, self._columns, strict=False)]

    def strangeness(self, cells: list[str]) -> float:
        """The evidence against a row, of which `NOT_DATA` is enough."""
        blank_above = (column for cell, column in zip(cells, self._columns, strict=False) if not cell)
        gap = any(len(column) >= FEWEST_ROWS and all(map(is_measure, column[:LOOKED_AT])) for column in blank_above)
        return sum(match.value for match in self.matches(cells)) + (GAP if gap else 0)

    def _match(self, cell: str, column: tuple[str, ...], repeated: bool) -> Match:
        if marks.is_absent(cell, self._absent):
            return Match.SILENT
        values = [value for value in column if not marks.is_absent(value, self._absent)]
        if len(values) < FEWEST_ROWS:
            return Match.SILENT
        if cell in values:  # a survey repeats a box's caption in the rows that ticked it, and 1 is also a unit
            return Match.USUAL if cell != "1" and any(value != cell for value in values) else Match.SILENT
        first = values[:LOOKED_AT]
        if sum(map(is_measure, first)) >= 0.8 * len(first):
            return _among_measures(cell, first)
        return _among_words(cell, values, repeated)


def _among_measures(cell: str, values: list[str]) -> Match:
    if cell == "1":
        return Match.SILENT
    unit = units.of_cell(cell.lstrip("<>≤≥=~ "))
    if unit == "" or dates.is_date(cell) or (unit and any(map(units.of_cell, values))):
        return Match.USUAL
    return Match.WORD_AMONG_NUMBERS


def _among_words(cell: str, values: list[str], repeated: bool) -> Match:
    counts = Counter(map(str.casefold, values))
    if cell.casefold() in counts:
        return Match.USUAL
    met_once = sum(count == 1 for count in counts.values())
    if len(values) < FEWEST_TO_KNOW_ALL_VALUES or len(counts) < 2 or met_once > max(1, len(values) / 10):
        return Match.SILENT
    usual_length = max(len(value) for value, count in counts.items() if count > 1)
    if repeated or len(cell) > 2 * usual_length or cell.endswith(("?", ")", "]", "}")):
        return Match.CAPTION
    return Match.NEW_VALUE
