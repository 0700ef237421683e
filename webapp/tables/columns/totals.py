"""Finds a row of totals, which is no example."""

import math
import re
from collections.abc import Sequence

import numpy as np

from webapp.errors import Unreadable
from webapp.tables.columns.tally import Tally
from webapp.tables.lines.cells import Cells

TOTAL = re.compile(
    r"(grand |sub)?totals?( général)?:?|sum|summe|gesamt|somme|average|mean|合計|総計|平均", re.IGNORECASE
)


def check(cells: Cells, first_row: Sequence[str], last_rows: list[tuple[str, ...]], tallies: list[Tally]) -> None:
    """Refuse a table that begins or ends with such rows, and name them."""
    rows = tallies[0].rows
    measured = [tally for tally in tallies if tally.plan.type == "number" and tally.least < tally.most]
    at_the_ends = [(0, first_row), *enumerate(last_rows, rows - len(last_rows))]
    suspects = [at for at, row in at_the_ends if _says_total(row, tallies)]
    if sum(map(_ends_with_its_sum, measured)) > max(1, len(measured) / 2):
        suspects.append(rows - 1)
    if suspects and rows > 2:
        first, *others = cells.lines_of(sorted(set(suspects)))
        likewise = f", and so does line {' and '.join(map(str, others))}" if others else ""
        raise Unreadable(
            f"Line {first} looks like a row of totals{likewise}. "
            "Remove it, or list it under lines to ignore; if it is data, choose to keep totals.",
            field="ignore_lines",
        )


def _ends_with_its_sum(tally: Tally) -> bool:
    is_half_the_total = bool(tally.last) and math.isclose(tally.total / 2, tally.last, rel_tol=1e-4)
    return bool(is_half_the_total and np.count_nonzero(tally.sample) > 3)


def _says_total(row: Sequence[str], tallies: list[Tally]) -> bool:
    """Its first filled cell is a word such as Total, which no other row has."""
    for cell, tally in zip(map(str.strip, row), tallies, strict=False):
        if cell:
            return bool(TOTAL.fullmatch(cell)) and (tally.spellings is None or tally.spellings[cell] <= 1)
    return False
