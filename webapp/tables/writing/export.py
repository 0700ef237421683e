"""Keeps text that a spreadsheet would run as a formula from being run: it gets a leading apostrophe."""

import io
import re
from collections.abc import Mapping
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from webapp.tables.values import marks, numbers

SIGNS = "=+@＝＋－＠-"


def is_formula(cell: str) -> bool:
    """A signed number is none, in any notation; nor is a dash that marks a missing value."""
    cell = cell.strip()
    return cell.startswith(tuple(SIGNS)) and not (numbers.is_number(cell) or cell in marks.AMONG_NUMBERS)


def defused(values: pa.Array) -> pa.Array:
    """A column of text, made safe."""
    distinct = pc.unique(values).drop_null()
    suspects = distinct.filter(pc.match_substring_regex(distinct, f"^[^0-9A-Za-z]*[{SIGNS}]"))
    formulas = pa.array(filter(is_formula, suspects.to_pylist()), pa.string())
    return pc.if_else(pc.is_in(values, formulas), pc.binary_join_element_wise("'", values, ""), values)


def quoted(values: pa.Array, delimiter: str) -> pa.Array:
    """A column of text, with quotes around the cells that need them."""
    enclosed = pc.binary_join_element_wise('"', pc.replace_substring(values, '"', '""'), '"', "")
    needed = pc.or_(pc.match_substring(values, delimiter), pc.match_substring_regex(values, '["\r\n]'))
    return pc.if_else(needed, enclosed, values)


class LineGuard:
    """Makes one record of delimited text safe, and changes nothing else in it."""

    def __init__(self, delimiter: str, quoting: bool) -> None:
        self.delimiter = delimiter
        mark = re.escape(delimiter)
        # Most lines have no sign but those of plain numbers and of dates, and this passes them at once.
        digits = "0-9." if delimiter == "," else "0-9.,"
        more_than_a_number = rf'(?:^|[^0-9A-Za-z])-[{digits}]*[^{digits}{mark}]|"\s*-[{digits}]*{mark}'
        self._suspect = re.compile(f"[{SIGNS.removesuffix('-')}]|{more_than_a_number}")
        enclosed = (
            r'(?P<opening> *")(?P<inside>(?:[^"]|"")*)' if quoting else rf'(?P<opening> *"+)(?P<inside>[^"{mark}]*)'
        )
        self._cell = re.compile(rf"{enclosed}(?P<rest>[^{mark}]*)|[^{mark}]+")

    def __call__(self, line: str) -> str:
        return self._cell.sub(self._defuse, line) if self._suspect.search(line) else line

    def each(self, lines: pa.Array) -> pa.Array:
        """The same for many records."""
        suspect = pc.match_substring_regex(lines, self._suspect.pattern)
        return pc.replace_with_mask(lines, suspect, pa.array(map(self, lines.filter(suspect).to_pylist()), pa.string()))

    @staticmethod
    def _defuse(cell: re.Match[str]) -> str:
        opening = cell["opening"] or ""
        shown = cell["inside"] + cell["rest"].removeprefix('"') if opening else cell[0]
        return f"{opening}'{cell[0][len(opening) :]}" if is_formula(shown) else cell[0]


def as_csv(columns: Mapping[str, Any]) -> bytes:
    """A whole table, made safe."""
    arrays = [pa.array(values) for values in columns.values()]
    safe = [defused(values) if pa.types.is_string(values.type) else values for values in arrays]
    out = io.BytesIO()
    pyarrow.csv.write_csv(pa.record_batch(safe, defused(pa.array(list(columns))).to_pylist()), out)
    return out.getvalue()
