"""Works out a file's separator, where its table starts, and whether that has a header."""

import contextlib
import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice, pairwise
from pathlib import Path

from webapp import limits
from webapp.errors import TooLarge, Unreadable, counted
from webapp.tables import dates, libsvm, numbers, records
from webapp.tables.options import LIBSVM, SPACES, ReadOptions
from webapp.tables.records import Record

DELIMITERS = ["\t", ";", "|", ","]  # in a tie the earlier wins: a comma may be a decimal mark
SAMPLE_LINES, SAMPLE_CHARACTERS = 1000, 200_000


@dataclass(frozen=True)
class Layout:
    delimiter: str
    skip_rows: int
    header: bool
    names: list[str]
    """One for each cell of a row; empty where the file gives none."""
    lines_above_data: int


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
    if width > limits.COLUMNS:
        raise TooLarge(f"The file has {width:,} columns, over the limit of {limits.COLUMNS:,}. Upload fewer.")
    start = 0 if options.skip_rows is not None else _first_of_table(rows, width, options)
    first, rest = rows[start], rows[start + 1 :]
    header = _is_header(first, rest, width, options) if options.header is None else options.header
    if start and not header and options.header is None and _filled(rows[start - 1]) > max(1, width // 2):
        raise wrong_width(rows[start - 1], width)
    names = _names(first, rest, width) if header else [""] * width
    above = first.line + sum(cell.count("\n") for cell in first.cells) if header else first.line - 1
    return Layout(delimiter, first.line - 1, header, names, above)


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
            if following is not None and _is_header(
                below[following], below[following + 1 :], width, options, sure=_filled(row) > 1
            ):
                continue
        if len(row.cells) == width or (len(row.cells) > width and not any(row.cells[width:])):
            return at
        if len(row.cells) == width - 1 and _filled(row) > 1:
            return at
    return 0


def _is_header(first: Record, rest: list[Record], width: int, options: ReadOptions, sure: bool = False) -> bool:
    """With `sure`, a row of words above other rows of words does not count."""
    body = [row.cells for row in rest if len(row.cells) == width and row.cells != first.cells]
    if len(first.cells) == width - 1 or not body:
        return not all(numbers.is_number(cell) for cell in first.cells if cell)
    absent = {"", *options.missing, *numbers.DASHES}
    numeric_names, recurs = [], []
    for name, column in zip(first.cells, zip(*body, strict=True), strict=False):
        values = [cell for cell in column if cell not in absent]
        if not values or name in absent:
            continue
        if sum(map(_is_measure, values[:40])) >= 0.75 * len(values[:40]):
            if not _is_measure(name):
                return True
            numeric_names.append(name)
        elif len(set(values)) < len(values):
            recurs.append(name.casefold() in {value.casefold() for value in values})
    if not numeric_names:
        return not sure and sum(recurs) <= len(recurs) / 3
    # Columns may be named by numbers, such as years, wavelengths or pandas' 0, 1, 2.
    if len(numeric_names) < 2 or any(recurs) or not all(re.fullmatch(r"\d+(\.\d+)?", name) for name in numeric_names):
        return False
    rising = all(float(a) < float(b) for a, b in pairwise(numeric_names))
    counting = numeric_names == [str(at) for at in range(len(numeric_names))]
    return (rising and bool(recurs) and len(body) >= 10) or (counting and len(numeric_names) > 2)


def _is_measure(cell: str) -> bool:
    return numbers.is_number(cell) or dates.is_date(cell)


def _names(header: Record, rest: list[Record], width: int) -> list[str]:
    names = header.cells
    if len(names) == width - 1:
        if not any(row.cells[-1] for row in rest if len(row.cells) == width):
            return [*names, ""]
        row_names = [row.cells[0] for row in rest]
        if len(set(row_names)) == len(row_names) and not any(re.fullmatch(r"-?\d*[.,]\d+", name) for name in row_names):
            return ["", *names]  # as R writes it
    if len(names) < width or any(names[width:]):
        raise Unreadable(
            f"The header on line {header.line} has {counted(len(names), 'name')}, but the rows have "
            f"{counted(width, 'cell')}. Correct it, or choose the separator and the lines to skip.",
            field="skip_rows",
        )
    return names[:width]
