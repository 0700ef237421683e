"""Works out a file's separator, where its table starts, and whether that has a header."""

import contextlib
import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from webapp import limits
from webapp.errors import TooLarge, Unreadable, counted
from webapp.tables import libsvm, numbers, records
from webapp.tables.header import column_names, is_header
from webapp.tables.options import LIBSVM, SPACES, ReadOptions
from webapp.tables.records import Record

DELIMITERS = ["\t", ";", "|", ","]  # in a tie the earlier wins: a comma may be a decimal mark
SAMPLE_LINES, SAMPLE_CHARACTERS = 1000, 50_000


@dataclass(frozen=True)
class Layout:
    delimiter: str
    skip_rows: int
    header: bool
    names: list[str]
    """One for each cell of a row; empty where the file gives none."""
    lines_above_data: int
    row_names: bool = False
    """Whether the header was one name short, and so was taken to begin at the second column."""


def detect(path: Path, options: ReadOptions) -> Layout:
    lines = _sample(path, options)
    skip, delimiter = options.skip_rows or 0, options.delimiter
    if lines and (declared := re.fullmatch(r'"?sep=([\t!#-~])"?[\s,;]*', lines[0], re.IGNORECASE)):
        skip, delimiter = max(skip, 1), delimiter or declared[1]
    if delimiter == LIBSVM or (delimiter is None and libsvm.recognise(lines[skip:])):
        return Layout(LIBSVM, skip, False, libsvm.column_names(path, skip), skip)

    found = {
        mark: _records(lines, mark, skip, options) for mark in ([delimiter] if delimiter else [*DELIMITERS, SPACES])
    }
    delimiter = delimiter or _best_delimiter(found)
    rows = found[delimiter]
    if not rows:
        next(records.split(lines, delimiter, skip, options.ignore_lines), None)  # names an unclosed quote
        raise Unreadable("The file is empty. Upload a table with one row for each example.")
    width = _usual_width(rows)
    if rows[0].cells[0] == "#" and len(rows[0].cells) == width + 1:  # as NumPy marks a header
        rows[0] = Record(rows[0].line, rows[0].cells[1:])
    if width > limits.COLUMNS:
        raise TooLarge(f"The file has {width:,} columns, over the limit of {limits.COLUMNS:,}. Upload fewer.")
    start = 0 if options.skip_rows is not None else _first_of_table(rows, width, options)
    first, rest = rows[start], rows[start + 1 :]
    header = is_header(first, rest, width, options) if options.header is None else options.header
    if start and not header and options.header is None and _filled(rows[start - 1]) > max(1, width // 2):
        raise wrong_width(rows[start - 1], width)
    quoted = bool(rest) and lines[rest[0].line - 1].startswith('"')
    names = column_names(first, rest, width, quoted) if header else [""] * width
    above = first.line + sum(cell.count("\n") for cell in first.cells) if header else first.line - 1
    return Layout(delimiter, first.line - 1, header, names, above, header and len(first.cells) < width and not names[0])


def wrong_width(record: Record, width: int) -> Unreadable:
    return Unreadable(
        f"Line {record.line} has {counted(len(record.cells), 'cell')} where the table has {width}. "
        "Correct that line, or list it under lines to ignore.",
        field="ignore_lines",
    )


def _sample(path: Path, options: ReadOptions) -> list[str]:
    with path.open(encoding="utf-8") as text:
        lines = list(islice(text, (options.skip_rows or 0) + 12))
        return lines + text.readlines(SAMPLE_CHARACTERS)[:SAMPLE_LINES]


def _records(lines: list[str], delimiter: str, skip: int, options: ReadOptions) -> list[Record]:
    found: list[Record] = []
    with contextlib.suppress(Unreadable):  # the sample may end inside a quote; the full read will judge
        found.extend(records.split(lines, delimiter, skip, options.ignore_lines))
    return found


def _usual_width(rows: list[Record]) -> int:
    widths = Counter(len(row.cells) for row in rows)
    if len(widths) > 1 and widths[1] < 0.8 * len(rows):
        del widths[1]  # titles
    return widths.most_common(1)[0][0] if widths else 0


def _agreement(rows: list[Record]) -> float:
    width = _usual_width(rows)
    if width < 2:
        return 0
    near_header = len(rows[0].cells) > 1 and abs(len(rows[0].cells) - width) == 1
    return sum(len(row.cells) == width for row in rows) + near_header / 2


def _best_delimiter(found: dict[str, list[Record]]) -> str:
    best = max(DELIMITERS, key=lambda mark: _agreement(found[mark]))
    spaced = found[SPACES]
    if not _agreement(found[best]):
        best = ","
    if _agreement(spaced) <= max(_agreement(found[best]), 0.8 * len(spaced)):
        return best
    if best == "\t":  # columns lined up with runs of tabs
        return SPACES if _usual_width(spaced) == _usual_width(found[best]) else best
    cut_through = [any(best in cell and not numbers.is_number(cell) for cell in row.cells) for row in spaced]
    return best if sum(cut_through) > len(spaced) / 2 else SPACES


def _filled(record: Record) -> int:
    return sum(map(bool, record.cells))


def _first_of_table(rows: list[Record], width: int, options: ReadOptions) -> int:
    for at, row in enumerate(rows[:50]):
        below = rows[at + 1 :]
        if row.cells[0].startswith("#") and len(row.cells) != width:
            continue
        if len(row.cells) == width - 1 or _filled(row) <= max(1, width // 2):
            # A title padded to the table's width is told from a header or a row by the header below it.
            following = next((k for k, other in enumerate(below[:20]) if _filled(other) > max(1, width // 2)), None)
            if following is not None and is_header(
                below[following], below[following + 1 :], width, options, sure=_filled(row) > 1
            ):
                continue
        if len(row.cells) == width or (len(row.cells) > width and not any(row.cells[width:])):
            return at
        if len(row.cells) == width - 1 and _filled(row) > 1:
            return at
    return 0
