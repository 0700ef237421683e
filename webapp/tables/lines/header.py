"""Tells a row of column names from a row of data."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise

from webapp.errors import Unreadable, counted
from webapp.tables.lines.likeness import LOOKED_AT, NOT_DATA, Likeness, is_measure
from webapp.tables.lines.records import Record
from webapp.tables.options import ReadOptions
from webapp.tables.values import dates, marks, numbers

MOST_FURTHER_ROWS = 4
MOSTLY_MEASURES = 0.75
RULE = re.compile(r"[-–—=:+ ]*")


def is_header(first: Record, rest: list[Record], width: int, options: ReadOptions, sure: bool = False) -> bool:
    """With `sure`, a row of words above other rows of words does not count."""
    body = [row.cells for row in rest if len(row.cells) == width and row.cells != first.cells]
    common = sum(row.cells == first.cells for row in rest) > max(1, len(rest) / 4)
    if len(first.cells) == width - 1 or not body:
        return not common and not all(numbers.is_number(cell) for cell in first.cells if cell)
    columns = _compare(first.cells, body, options)
    words = columns.words_over_numbers
    numbers_above = columns.numbers_over_numbers
    if words > len(numbers_above) and columns.recurring <= words:
        return True
    if not numbers_above:
        return not sure and not common and columns.recurring <= 2 * columns.not_recurring
    if columns.recurring:
        return False
    whole = all(name.isdecimal() for name, _ in numbers_above)
    return _name_columns(numbers_above) or (whole and words >= len(numbers_above))


@dataclass
class _Comparison:
    """How the cells of one row stand to the columns below them."""

    words_over_numbers: int = 0
    numbers_over_numbers: list[tuple[str, list[str]]] = field(default_factory=list)
    """Each such cell, with its column's values."""
    recurring: int = 0
    """Cells that are among their column's values."""
    not_recurring: int = 0
    """Cells that are not, although those values repeat."""


def _compare(cells: list[str], body: list[list[str]], options: ReadOptions) -> _Comparison:
    absent = {*options.missing, *marks.AMONG_NUMBERS}
    found = _Comparison()
    for cell, column in zip(cells, zip(*body, strict=True), strict=False):
        values = [value for value in column if not marks.is_absent(value, absent)]
        if not values or marks.is_absent(cell, absent):
            continue
        first_values = values[:LOOKED_AT]
        if sum(map(is_measure, first_values)) < MOSTLY_MEASURES * len(first_values):
            spellings = {value.casefold() for value in values}
            if cell.casefold() in spellings:
                found.recurring += 1
            elif len(spellings) <= len(values) / 2:
                found.not_recurring += 1
        elif numbers.is_number(cell) or (is_measure(cell) and _shape(cell) in map(_shape, values)):
            found.numbers_over_numbers.append((cell, values))
        elif cell in values:
            found.recurring += 1
        else:
            found.words_over_numbers += 1
    return found


def _shape(cell: str) -> str:
    """What is left of a date or a quantity without its digits. The name 10k above plain numbers is a word."""
    return re.sub(r"[\d\s.,]", "", cell) if not dates.is_date(cell) else "date"


def further_rows(rows: list[Record], width: int, options: ReadOptions) -> int:
    """How many of the rows under a row of names are unlike their columns: units, questions, types or a ruled line."""
    if options.skip_under_header is not None:
        return options.skip_under_header
    for at, row in enumerate(rows[: min(MOST_FURTHER_ROWS, len(rows) - 1)]):
        likeness = Likeness([each.cells for each in rows[at + 1 :] if len(each.cells) == width], options.missing)
        strangeness = likeness.strangeness(row.cells)
        if at and not all(row.cells):  # a header's last row may mark a single column, as Orange marks the class
            strangeness *= 4
        if strangeness < NOT_DATA and not RULE.fullmatch("".join(row.cells)):
            return at
    return max(0, min(MOST_FURTHER_ROWS, len(rows) - 1))


def _name_columns(columns: list[tuple[str, list[str]]]) -> bool:
    """Whether numbers are names: pandas' 0, 1, 2, or years or wavelengths in order, unlike the values below."""
    names = [name for name, _ in columns]
    if len(names) > 2 and names == [str(at) for at in range(len(names))]:
        return True
    if len(names) < 2 or (len(names) == 2 and len(columns[0][1]) < 5) or any(_plain(name) is None for name in names):
        return False
    steps = [float(b) - float(a) for a, b in pairwise(names)]
    if min(steps) * max(steps) <= 0 or max(map(abs, steps)) > 12 * min(map(abs, steps)):
        return False
    return all(_stands_apart(float(name), values) for name, values in columns)


def _plain(cell: str) -> float | None:
    return float(cell) if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", cell) else None


def _stands_apart(name: float, cells: list[str]) -> bool:
    values = [value for cell in cells if (value := _plain(cell.replace(",", "."))) is not None] or [name]
    reach = 2 * (max(values) - min(values))
    return len(values) > 2 and not min(values) - reach <= name <= max(values) + reach


def column_names(header: Record, further: list[Record], rest: list[Record], width: int) -> list[str]:
    """One name for each cell of a row. One that is blank or shared is completed from the header's further rows."""
    names = _own_names(header, rest, width)
    uses = Counter(names)
    below = [row.cells for row in further if len(row.cells) == width and not RULE.fullmatch("".join(row.cells))]
    return [
        name if name and uses[name] == 1 else " ".join(filter(None, [name, *(cells[at] for cells in below)]))
        for at, name in enumerate(names)
    ]


def _own_names(header: Record, rest: list[Record], width: int) -> list[str]:
    names = header.cells
    quoted_first = bool(rest) and rest[0].text.startswith('"')
    if len(names) == width - 1:
        ends = [row.cells[-1] for row in rest if len(row.cells) == width]
        if not any(ends):
            return [*names, ""]
        if sum(map(bool, ends)) > len(ends) / 2 and _are_row_names([row.cells[0] for row in rest], quoted_first):
            return ["", *names]
    if len(names) < width or any(names[width:]):
        raise Unreadable(
            f"The header on line {header.line} has {counted(len(names), 'name')}, but the rows have "
            f"{counted(width, 'cell')}. Correct it, or choose the separator and the lines to skip.",
            field="skip_rows",
        )
    return names[:width]


def _are_row_names(cells: list[str], quoted: bool) -> bool:
    """As R writes them, with no name above: all different, and quoted, words, or counting up."""
    if len(set(cells)) < len(cells):
        return False
    counting = all(map(str.isdecimal, cells)) and all(int(a[:18]) < int(b[:18]) for a, b in pairwise(cells))
    return quoted or counting or not any(map(numbers.is_number, cells))
