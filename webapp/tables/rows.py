"""From JSON rows to the columns that an encoder takes."""

from collections.abc import Container
from itertools import islice
from typing import Any

import pyarrow as pa

from webapp import limits
from webapp.errors import TooLarge, UserError, listed, quoted
from webapp.tables import numbers, records
from webapp.tables.table import Block


def check(rows: Any, width: int = 1) -> list[dict[str, Any]]:
    """`width` is the larger of the model's encoded features and classes."""
    if not (isinstance(rows, list) and rows and all(isinstance(row, dict) for row in rows)):
        raise UserError('Send "rows": a list of objects, each with a value for each column.', field="rows")
    most = min(limits.REQUEST_ROWS, limits.REQUEST_CELLS // width)
    if len(rows) > most:
        raise TooLarge(f"A request takes up to {most:,} rows. Send them in smaller batches.", field="rows")
    return rows


def from_text(text: str) -> list[dict[str, Any]]:
    """Pasted rows under a header line, separated by tabs, semicolons or commas."""
    lines = text.strip("\r\n").splitlines(keepends=True)
    delimiter = next((mark for mark in "\t;" if lines and mark in lines[0]), ",")
    found = list(islice(records.split(lines, delimiter), limits.REQUEST_ROWS + 2))
    if len(found) < 2:
        raise UserError("Paste a line of column names, and at least one row below it.", field="rows")
    names = found[0].cells
    if odd := next((record for record in found if len(record.cells) != len(names)), None):
        raise UserError(f"Line {odd.line} has {len(odd.cells)} cells where the header has {len(names)}.", field="rows")
    return [dict(zip(names, record.cells, strict=True)) for record in found[1:]]


def to_block(rows: list[dict[str, Any]], names: list[str], with_decimal_comma: Container[str] = ()) -> Block:
    """A column that mixes numbers with text becomes text, with its numbers written as its text will be read."""
    try:
        return {
            name: _column(name, [row[name] for row in rows], "," if name in with_decimal_comma else ".")
            for name in names
        }
    except KeyError:
        at, absent = next(
            (at, absent) for at, row in enumerate(rows, 1) if (absent := [n for n in names if n not in row])
        )
        raise UserError(
            f"Row {at} lacks the column {listed(absent)}. Add it, with null if the value is unknown.", field="rows"
        ) from None


def _column(name: str, values: list[Any], decimal: str) -> pa.Array:
    try:
        if set(map(type, values)) <= {float, int, type(None)}:
            return pa.array(values, pa.float64(), from_pandas=True)
    except (pa.ArrowInvalid, OverflowError):
        pass  # an integer too long for a float keeps its digits as text
    if any(isinstance(value, list | dict) for value in values):
        raise UserError(f"The column {quoted(name)} should hold numbers or text, not lists or objects.", field="rows")
    texts = [
        value
        if value is None
        else numbers.label(value).replace(".", decimal)
        if isinstance(value, float)
        else str(value)
        for value in values
    ]
    return pa.array([text and text.strip() for text in texts], pa.string())
