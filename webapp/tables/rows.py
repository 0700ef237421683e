"""From JSON rows to the columns that an encoder takes."""

import re
from collections.abc import Container
from typing import Any, NamedTuple

import pyarrow as pa

from webapp import limits
from webapp.errors import TooLarge, UserError, counted, listed, quoted
from webapp.tables.columns.column import Column, unique_names
from webapp.tables.columns.plans import Rules, UnreadableCells
from webapp.tables.columns.profile import Profile
from webapp.tables.lines import layout, records
from webapp.tables.lines.bad_lines import BadLines
from webapp.tables.lines.layout import LineRole
from webapp.tables.options import ReadOptions
from webapp.tables.table import Block
from webapp.tables.values import numbers


def check(rows: Any, width: int = 1) -> list[dict[str, Any]]:
    """Refuse what is not a list of rows, or is too long once each row is encoded to `width` values."""
    if not (isinstance(rows, list) and rows and all(isinstance(row, dict) for row in rows)):
        raise UserError('Send "rows": a list of objects, each with a value for each column.', field="rows")
    most = min(limits.REQUEST_ROWS, limits.REQUEST_CELLS // width)
    if len(rows) > most:
        raise TooLarge(f"A request takes up to {most:,} rows. Send them in smaller batches.", field="rows")
    return rows


class Pasted(NamedTuple):
    """Rows as a request would send them, and how their text was split."""

    rows: list[dict[str, Any]]
    delimiter: str
    notes: list[str]


def from_text(text: str) -> Pasted:
    """Pasted rows under a header line, split as a file's would be."""
    lines = re.findall(r"[^\r\n]*(?:\r\n|\r|\n|$)", text)
    shape = layout.detect(lines, ReadOptions(header=True, skip_rows=0), lambda: lines)
    names = unique_names(shape.names)
    found = []
    bad = BadLines()
    skipped = 0
    for record in records.split(lines, shape.dialect):
        role = shape.role(record)
        if role is LineRole.ROW:
            cells = zip(names, shape.names, record.cells, strict=False)
            found.append({name: cell for name, heading, cell in cells if heading or cell})
        elif role is LineRole.BAD:
            bad.add(record.line, record.text, shape.fault(record))
        elif role is not LineRole.HEADER and any(record.cells):
            skipped += 1
        if len(found) > limits.REQUEST_ROWS:
            break
    if bad.count:
        raise UserError(" ".join(bad.shown), field="rows")
    if not found:
        raise UserError("Paste a line of column names, and at least one row below it.", field="rows")
    notes = [f"Skipped {counted(skipped, 'line')} of headings or comments."] if skipped else []
    return Pasted(found, shape.dialect.delimiter, notes)


def typed(rows: list[dict[str, Any]], names: list[str], delimiter: str) -> tuple[list[Column], Block, list[str]]:
    """The columns, their values and notes, by the rules of an upload."""
    given = list(to_block(rows, names).values())
    true_numbers = frozenset(at for at, values in enumerate(given) if not pa.types.is_string(values.type))
    cells = [values.cast(pa.string()).fill_null("") for values in given]
    try:
        profile = Profile(names, cells, Rules(delimiter=delimiter, true_numbers=true_numbers))
        block = profile.convert(cells)
        profile.refuse_strays(lambda found: [f"row {row + 1}" for row in found])
    except UnreadableCells as error:
        raise UserError(f"{error.fault} Send plain numbers, with null for a missing one.", field="rows") from None
    described, notes = profile.describe()
    return described, {column.name: column.respelled(block[column.name]) for column in described}, notes


def to_block(rows: list[dict[str, Any]], names: list[str], with_decimal_comma: Container[str] = ()) -> Block:
    """A column that mixes numbers with text becomes text, with its numbers written as its text will be read."""
    block = {}
    try:
        for name in names:
            block[name] = _column(name, [row[name] for row in rows], "," if name in with_decimal_comma else ".")
    except KeyError:
        _refuse_absent(rows, names)
        raise
    return block


def _refuse_absent(rows: list[dict[str, Any]], names: list[str]) -> None:
    for number, row in enumerate(rows, 1):
        if absent := [name for name in names if name not in row]:
            raise UserError(
                f"Row {number} lacks the column {listed(absent)}. Add it, with null if the value is unknown.",
                field="rows",
            ) from None


def _column(name: str, values: list[Any], decimal: str) -> pa.Array:
    try:
        if set(map(type, values)) <= {float, int, type(None)}:
            return pa.array(values, pa.float64(), from_pandas=True)
    except (pa.ArrowInvalid, OverflowError):
        pass  # an integer too long for a float keeps its digits as text
    if any(isinstance(value, list | dict) for value in values):
        raise UserError(f"The column {quoted(name)} should hold numbers or text, not lists or objects.", field="rows")
    return pa.array([_as_text(value, decimal) for value in values], pa.string())


def _as_text(value: Any, decimal: str) -> str | None:
    if isinstance(value, float):
        return numbers.label(value).replace(".", decimal)
    return None if value is None else str(value).strip()
