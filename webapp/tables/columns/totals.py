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
        first, *others = cells.lines_of(sorted(set(suspects)))
        likewise = f", and so does line {' and '.join(map(str, others))}" if others else ""
        raise Unreadable(
            f"Line {first} looks like a row of totals{likewise}. "
            "Remove it, or list it under lines to ignore; if it is data, choose to keep totals.",
            field="ignore_lines",
        )


def _says_total(row: Sequence[str], tallies: list[Tally]) -> bool:
    """Its first filled cell is a word such as Total, which no other row has."""
    cell, tally = next(
        ((cell.strip(), tally) for cell, tally in zip(row, tallies, strict=False) if cell.strip()), ("", tallies[0])
    )
    return bool(TOTAL.fullmatch(cell)) and (tally.spellings is None or tally.spellings[cell] <= 1)
