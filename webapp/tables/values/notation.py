"""How the numbers of one column are written. Files, streams and predictions all read them by this."""

import re
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel

from webapp.tables.options import MISSING
from webapp.tables.values import marks, numbers, spelling, units


class Parsed(NamedTuple):
    """Some cells of a number column, as read."""

    values: pa.Array
    """Floats, with a null for each cell that is missing or a stray."""
    strays: pa.Array
    """The positions of the cells that are neither a number nor a mark."""


class Notation(BaseModel):
    """What plans, columns and features have in common."""

    marks: list[str] = MISSING
    """What counts as missing, besides a blank."""
    decimal: str | None = None
    unit: str | None = None
    """What is written beside each number; `h:mm` for times, which are read in hours."""
    words_are_missing: bool = False
    """Whether the user has said that this is a number column in spite of any words in it."""

    def notation(self) -> dict[str, Any]:
        """These fields alone, to hand on."""
        return {name: getattr(self, name) for name in Notation.model_fields}

    def parse(self, cells: pa.Array, flag: bool = False) -> Parsed:
        """In a `flag`, a column of 0s and 1s, a word for true or false counts as one of those."""
        strays = pa.array([], pa.uint64())
        values = numbers.parse_plain(cells) if self.decimal != "," and self.unit is None else None
        if values is None:
            absent = self.marks + marks.AMONG_NUMBERS
            bare = marks.present(cells, absent)
            if self.unit:
                bare = marks.present(units.remove(bare, self.unit), absent)
            if flag:
                bare = spelling.truth_as_digits(bare)
            values = numbers.parse(bare, self.decimal)
            if values.null_count > bare.null_count:
                strays = pc.indices_nonzero(pc.and_(values.is_null(), marks.without_errors(bare).is_valid()))
        return Parsed(self.without_codes(values), strays)

    def without_codes(self, values: pa.Array) -> pa.Array:
        """A mark that is a number, such as -9999, is missing however it is spelled."""
        codes = [mark for mark in self.marks if re.search(r"\d", mark)]
        if not codes:
            return values
        written = pa.array(codes)
        known = pc.coalesce(
            numbers.parse(written, self.decimal), numbers.parse(pc.replace_substring(written, ",", "."), None)
        )
        return pc.if_else(pc.is_in(values, known.drop_null()), None, values)
