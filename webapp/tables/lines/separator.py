"""Chooses the separator under which the rows agree best on their width, and whether quotes enclose cells."""

from collections import Counter
from collections.abc import Callable, Iterable

from webapp.tables.lines import records
from webapp.tables.lines.records import Dialect, Record
from webapp.tables.options import SPACES
from webapp.tables.values import numbers

DELIMITERS = ["\t", ";", "|", ","]  # in a tie the earlier wins: a comma may be a decimal mark
OFTEN_UNQUOTED = ("\t", "|")
ENOUGH_QUOTED_LINES = 500


def choose(
    split: Callable[[Dialect], list[Record]], given: str | None, read_lines: Callable[[], Iterable[str]] | None
) -> Dialect:
    """`split` gives the first rows under a dialect, and `read_lines` the whole text, if it has any quotes."""
    dialects = {mark: Dialect(mark) for mark in ([given] if given else [*DELIMITERS, SPACES])}
    if read_lines:
        for mark in dialects.keys() & OFTEN_UNQUOTED:
            literal = split(Dialect(mark, quoting=False))
            if _agreement(literal) > 0.8 * len(literal) and _quotes_are_text(read_lines(), mark, usual_width(literal)):
                dialects[mark] = Dialect(mark, quoting=False)
    return dialects[given or _best({mark: split(dialect) for mark, dialect in dialects.items()})]


def usual_width(rows: list[Record]) -> int:
    """The number of cells that most rows have."""
    widths = Counter(len(row.cells) for row in rows)
    if len(widths) > 1 and widths[1] < 0.8 * len(rows):
        del widths[1]  # titles
    return widths.most_common(1)[0][0] if widths else 0


def _quotes_are_text(lines: Iterable[str], delimiter: str, width: int) -> bool:
    """Whether some quote has no partner in its line, although every line with a quote is a whole row."""
    well_quoted = records.well_quoted(delimiter)
    lone = 0
    paired = 0
    for number, line in enumerate(lines, 1):
        if '"' not in line:
            continue
        if line.count(delimiter) + 1 != width and not line.startswith("#"):
            return False
        if well_quoted.fullmatch(line):
            paired += 1
        else:
            lone += 1
        if paired > max(ENOUGH_QUOTED_LINES, number / 2):
            return False
    return lone > 0 and paired <= number / 2


def _agreement(rows: list[Record]) -> float:
    width = usual_width(rows)
    if width < 2:
        return 0
    near_header = len(rows[0].cells) > 1 and abs(len(rows[0].cells) - width) == 1
    agreeing = sum(len(row.cells) == width for row in rows)
    return agreeing + 0.5 if near_header else agreeing


def _best(found: dict[str, list[Record]]) -> str:
    best = max(DELIMITERS, key=lambda mark: _agreement(found[mark]))
    spaced = found[SPACES]
    if not _agreement(found[best]):
        best = ","
    if _agreement(spaced) <= max(_agreement(found[best]), 0.8 * len(spaced)):
        return best
    if best == "\t":  # columns lined up with runs of tabs
        return SPACES if usual_width(spaced) == usual_width(found[best]) else best
    cut_through = [any(best in cell and not numbers.is_number(cell) for cell in row.cells) for row in spaced]
    return best if sum(cut_through) > len(spaced) / 2 else SPACES
