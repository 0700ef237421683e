"""Finds rows that are not data: units, a repeated header, totals, or words among numbers."""

import math
import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webapp.errors import Unreadable, counted, quoted
from webapp.tables import numbers
from webapp.tables.cells import Cells
from webapp.tables.options import ReadOptions
from webapp.tables.tally import Tally

TOTAL = re.compile(
    r"(grand |sub)?totals?( général)?:?|sum|summe|gesamt|somme|average|mean|合計|総計|平均", re.IGNORECASE
)


def _refusal(cells: Cells, row: int, what: str, otherwise: str = "") -> Unreadable:
    return Unreadable(
        f"Line {cells.line_of(row)} {what}. Remove it, or list it under lines to ignore{otherwise}.",
        field="ignore_lines",
    )


def check_units(cells: Cells, block: list[pa.Array], options: ReadOptions) -> None:
    """The first row holds words, or nothing, wherever the rows below hold numbers."""
    absent = {"", *options.missing, *numbers.DASHES}
    if {column[0].as_py().strip() for column in block} <= {"", *numbers.DASHES}:
        raise _refusal(cells, 0, "holds only dashes, like a row of units")
    firsts = []
    for column in block:
        first, *below = (cell.strip() for cell in column[:12].to_pylist())
        below = [cell for cell in below if cell not in absent]
        if len(below) >= 3 and sum(map(numbers.is_number, below)) >= 0.8 * len(below) and first not in absent:
            firsts.append(first)
    words = [first for first in firsts if not numbers.is_number(first)]
    if words and len(words) > len(firsts) / 2 and (len(words) > 1 or words[0][0] in "([") and not options.types:
        raise _refusal(cells, 0, f"looks like units or a second header ({quoted(words[0])}), not data")


def check_repeated_header(cells: Cells, block: list[pa.Array], first_row: int) -> None:
    named = [(name, column) for name, column in zip(cells.layout.names, block, strict=True) if name]
    if len(named) < 2 or all(numbers.is_number(name) for name, _ in named) or not cells.layout.header:
        return
    same = pa.scalar(True)
    for name, column in named:
        same = pc.and_(same, pc.equal(pc.utf8_trim_whitespace(column), name))
        if not same.true_count:
            return
    raise _refusal(cells, first_row + pc.index(same, True).as_py(), "repeats the header")


def check_totals(
    cells: Cells, first_row: Sequence[str], last_rows: list[tuple[str, ...]], tallies: list[Tally]
) -> None:
    rows = tallies[0].rows
    measured = [tally for tally in tallies if tally.plan.type == "number" and tally.least < tally.most]
    suspects = [
        at for at, row in [(0, first_row), *enumerate(last_rows, rows - len(last_rows))] if _says_total(row, tallies)
    ]
    sums = sum(
        bool(tally.last and math.isclose(tally.total / 2, tally.last, rel_tol=1e-4))
        and np.count_nonzero(tally.sample) > 3
        for tally in measured
    )
    if sums > max(1, len(measured) / 2):
        suspects.append(rows - 1)
    if suspects and rows > 2:
        raise _refusal(cells, suspects[0], "looks like a row of totals", "; if it is data, choose to keep totals")


def _says_total(row: Sequence[str], tallies: list[Tally]) -> bool:
    """Its first filled cell is a word such as Total, which no other row has."""
    cell, tally = next(
        ((cell.strip(), tally) for cell, tally in zip(row, tallies, strict=False) if cell.strip()), ("", tallies[0])
    )
    return bool(TOTAL.fullmatch(cell)) and (tally.counts is None or tally.counts[cell] <= 1)


def stray_words(cells: Cells, name: str, tally: Tally) -> Unreadable:
    row, cell = tally.strays[0]
    title = " If that line is the header, skip the lines above it." if row == 0 else ""
    others = f", and {counted(tally.stray_count - 1, 'more cell')} like it" if tally.stray_count > 1 else ""
    return Unreadable(
        f"The column {quoted(name)} holds numbers, but line {cells.line_of(row)} has {quoted(cell)}{others}. "
        f"Correct the file, add that to the marks of a missing value, or set the column's type.{title}",
        field=f"types.{name}",
    )
