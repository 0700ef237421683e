"""Splits text into records one line at a time: slow, but it knows line numbers and keeps the text."""

import csv
import re
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from webapp import limits
from webapp.tables.options import SPACES
from webapp.tables.values import numbers

csv.field_size_limit(limits.CELL_CHARACTERS)

UNCLOSED = "opens a quote that is not closed"
TOO_LONG = f"has a cell of over {limits.CELL_CHARACTERS:,} characters"
END_OF_FILE = "\x1a"  # as old DOS programs write it
LONGEST_ADDRESS = 4  # lines; a quoted cell with more, each shaped like a row, is a stray quote that swallowed rows


class Dialect(NamedTuple):
    """How a line is split into cells."""

    delimiter: str
    quoting: bool = True
    """Whether a quote at the start of a cell encloses it. If not, it is a character like any other."""


class Record(NamedTuple):
    """One row of the file, which may span lines. `line` is its first, counted from 1."""

    line: int
    cells: list[str]
    """Trimmed. A line that is skipped, ignored or at fault has none."""
    text: str
    """As in the file, with its line end."""
    fault: str = ""


def split(lines: Iterable[str], dialect: Dialect, skip: int = 0, ignore: Collection[int] = ()) -> Iterator[Record]:
    """Every line is in just one record. After a quote that is not closed, reading goes on from the next line."""
    numbered = enumerate(lines, 1)
    ignore = set(ignore)
    separator = None if dialect.delimiter == SPACES else dialect.delimiter
    returned: list[tuple[int, str]] = []  # lines that a faulty record took, the earliest last

    def take() -> tuple[int, str] | None:
        return returned.pop() if returned else next(numbered, None)

    for first in iter(take, None):
        number, line = first
        if number <= skip or number in ignore or line == END_OF_FILE:
            yield Record(number, [], line)
        elif len(line) > limits.CELL_CHARACTERS and max(map(len, line.split(separator))) > limits.CELL_CHARACTERS:
            yield Record(number, [], line, TOO_LONG)
        elif '"' not in line or not dialect.quoting:
            yield Record(number, list(map(str.strip, line.split(separator))), line)
        else:
            cells, taken = _quoted(first, iter(take, None), dialect.delimiter)
            if cells is None:
                returned += reversed(taken[1:])
                yield Record(number, [], line, UNCLOSED)
            else:
                yield Record(number, cells, "".join(text for _, text in taken))


def _quoted(
    first: tuple[int, str], rest: Iterator[tuple[int, str]], delimiter: str
) -> tuple[list[str] | None, list[tuple[int, str]]]:
    """The cells of a record that has quotes, or None if one is not closed; and the lines that it took."""
    taken = [first]
    spaces = delimiter == SPACES

    def feed() -> Iterator[str]:
        while True:
            yield taken[-1][1].replace("\t", " ").strip() + "\n" if spaces else taken[-1][1]
            if (following := next(rest, None)) is None:
                raise csv.Error
            taken.append(following)

    try:
        cells = next(csv.reader(feed(), delimiter=" " if spaces else delimiter, skipinitialspace=True))
    except csv.Error:
        return None, taken
    if len(taken) > 1 and _swallowed([text for _, text in taken], delimiter, len(cells)):
        return None, taken
    return list(map(str.strip, cells)), taken


def _swallowed(lines: list[str], delimiter: str, width: int) -> bool:
    """Whether the lines of one quoted record are rows that a stray quote has joined."""
    if delimiter != SPACES and not well_quoted(delimiter).fullmatch("".join(lines)):
        return True
    rows = [line.replace('"', "").split(None if delimiter == SPACES else delimiter) for line in lines if line.strip()]
    if width < 2 or any(len(row) != width for row in rows):
        return False
    if numeric := [at for at, cell in enumerate(rows[0]) if numbers.is_number(cell)]:
        return all(numbers.is_number(row[at]) for row in rows for at in numeric if row[at].strip())
    return len(rows) > LONGEST_ADDRESS


@cache
def well_quoted(delimiter: str) -> re.Pattern[str]:
    """Matches a record in which each cell that begins with a quote ends with its partner."""
    mark = re.escape(delimiter)
    cell = rf'(?: *+"(?:[^"]++|"")*+" *+|(?! *+")[^{mark}\r\n]*+)'
    return re.compile(rf"{cell}(?:{mark}{cell})*+[\r\n]*")
