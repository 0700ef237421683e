"""Splits text into records one line at a time: slow, but it knows line numbers."""

import csv
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from webapp import limits
from webapp.errors import Unreadable
from webapp.tables import numbers
from webapp.tables.options import SPACES

csv.field_size_limit(limits.CELL_CHARACTERS)


class Record(NamedTuple):
    line: int
    cells: list[str]


def split(lines: Iterable[str], delimiter: str, skip: int = 0, ignore: Collection[int] = ()) -> Iterator[Record]:
    """The records that are not blank, with trimmed cells."""
    taken: list[tuple[int, str]] = []
    exhausted, spaces, ignore = False, delimiter == SPACES, set(ignore)

    def feed() -> Iterator[str]:
        nonlocal exhausted
        for number, line in enumerate(lines, 1):
            if number > skip and number not in ignore:
                taken.append((number, line))
                yield line.replace("\t", " ").strip() + "\n" if spaces else line
        exhausted = True

    try:
        for cells in csv.reader(feed(), delimiter=" " if spaces else delimiter, skipinitialspace=True):
            if exhausted or (len(taken) > 1 and _are_rows([line for _, line in taken], delimiter)):
                raise Unreadable(f"Line {taken[0][0]} opens a quote that is not closed. Close or remove it.")
            cells = [cell.strip() for cell in cells]
            if any(cells):
                yield Record(taken[0][0], cells)
            taken.clear()
    except csv.Error:
        raise Unreadable(
            f"Line {taken[0][0]} opens a quote that is not closed, or has a cell of over "
            f"{limits.CELL_CHARACTERS:,} characters. Close the quote or shorten the cell."
        ) from None


def _are_rows(lines: list[str], delimiter: str) -> bool:
    """Whether the lines of one quoted record are each a row like the first, swallowed by a stray quote."""
    rows = [line.replace('"', "").split(None if delimiter == SPACES else delimiter) for line in lines if line.strip()]
    numeric = [at for at, cell in enumerate(rows[0]) if numbers.is_number(cell)] if rows else []
    alike = [
        len(row) == len(rows[0]) > 1 and (not numeric or any(numbers.is_number(row[at]) for at in numeric))
        for row in rows[1:]
    ]
    return sum(alike) > len(alike) / 2
