"""Numbers as people write them: decimal commas, thousands separators, percent and currency signs."""

import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

# A lone symbol says too little for the guess at an encoding. These are the bytes of £, ¥, € and a no-break space in
# Windows-1252, as the likely wrong guesses read them, so that no number depends on the guess.
_MISREAD_SIGNS = "".join(b"\xa3\xa5\x80".decode(guess) for guess in ("cp1250", "cp1251", "cp932"))
_SPACE = " \u00a0\u202f" + b"\xa0".decode("cp932")
_SIGN = f"[{_SPACE}]*(?:US\\$|R\\$|[$€£¥￥₹%％{_MISREAD_SIGNS}])[{_SPACE}]*"


def _grammar(decimal: str, grouping: str) -> str:
    whole = f"(?:[1-9][0-9]{{0,2}}(?:[{grouping}{_SPACE}'’][0-9]{{2,3}})*[{grouping}{_SPACE}'’][0-9]{{3}}|[0-9]+)"
    return f"^[+-]?(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][+-]?[0-9]{{1,3}})?$"


GRAMMARS = {".": _grammar(".", ","), ",": _grammar(",", "."), None: _grammar(".", "")}
"""By decimal mark. With none known, a comma is never read."""


class MarkCounts(NamedTuple):
    """How many cells are numbers only with a decimal point, only with a comma, or with either."""

    point: int
    comma: int
    either: int
    two_readings: str | None
    """A cell, such as 1,234, whose value depends on the mark."""

    @property
    def mark(self) -> str | None:
        """The decimal mark that more cells need; None if none needs either."""
        if self.comma > self.point:
            return ","
        return "." if self.point else None

    @property
    def numbers(self) -> int:
        """How many cells are numbers under that mark."""
        return self.either + max(self.point, self.comma)


def _undecorated(cells: pa.Array) -> pa.Array:
    cells = pc.replace_substring_regex(cells, _SIGN, "")
    if pc.string_is_ascii(cells).false_count:
        cells = pc.replace_substring(pc.utf8_normalize(cells, "NFKC"), "−", "-")
    accountants_negative = r"^\((.+)\)$|^(.+[.,][0-9]+|[0-9]{3,})-$"
    return pc.replace_substring_regex(cells, accountants_negative, r"-\1\2")


def count_marks(cells: pa.Array) -> MarkCounts:
    """From trimmed cells, none of them missing."""
    if parse_plain(cells) is not None:
        return _count_plain(cells)
    bare = _undecorated(cells)
    point, comma = (pc.match_substring_regex(bare, GRAMMARS[mark]) for mark in ".,")
    either = bare.filter(pc.and_(point, comma))
    marked = either.filter(pc.match_substring_regex(either, "[.,]"))
    example = marked[0].as_py() if len(marked) else None
    return MarkCounts(point.true_count - len(either), comma.true_count - len(either), len(either), example)


def _count_plain(cells: pa.Array) -> MarkCounts:
    """The same for bare numbers, without the grammars, which are slow to compile for each of many columns."""
    points = pc.match_substring(cells, ".").true_count
    marked = cells.filter(pc.match_substring_regex(cells, r"^[+-]?[1-9]\d?\d?\.\d\d\d$")) if points else cells[:0]
    point = points - len(marked)
    return MarkCounts(point, 0, len(cells) - point, marked[0].as_py() if len(marked) else None)


def parse_plain(cells: pa.Array) -> pa.Array | None:
    """The fast way, for a column of bare finite numbers; None for any other."""
    try:
        pc.cast(cells.slice(0, 50), pa.float64())  # a cast that fails is slow, so fail on few cells
        values = pc.cast(cells, pa.float64())
    except pa.ArrowInvalid:
        return None
    return None if pc.is_finite(values).false_count else values


def parse(cells: pa.Array, decimal: str | None) -> pa.Array:
    """Trimmed cells as floats, with a null for each that is not a number."""
    if decimal != "," and (values := parse_plain(cells)) is not None:
        return values
    if decimal == "," and not pc.match_substring(cells, ".").true_count:
        values = parse_plain(pc.replace_substring(cells, ",", "."))
        if values is not None:
            return values
    bare = _undecorated(cells)
    bare = pc.if_else(pc.match_substring_regex(bare, GRAMMARS[decimal]), bare, None)
    bare = pc.replace_substring_regex(bare, f"[{'.' if decimal == ',' else ','}{_SPACE}'’]", "")
    values = pc.cast(pc.replace_substring(bare, ",", "."), pa.float64())
    return pc.if_else(pc.is_finite(values), values, None)


_ANY_NUMBER = re.compile(f"{GRAMMARS['.']}|{GRAMMARS[',']}")


def is_number(cell: str) -> bool:
    """Under either decimal mark."""
    if cell.isascii() and cell.removeprefix("-").replace(".", "", 1).isdigit():
        return True
    return bool(_ANY_NUMBER.match(re.sub(_SIGN, "", cell.strip()).replace("−", "-").strip("()")))


def label(value: float) -> str:
    """A number as a class or category: 1.0 and 1 are the same one."""
    return str(int(value)) if value.is_integer() and abs(value) < 1e16 else repr(value)


def floats(values: pa.Array) -> np.ndarray:
    """With NaN for each null."""
    return np.asarray(values.to_numpy(zero_copy_only=False))
