"""Recognises dates, and turns them into days for a model."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from webapp.tables.values import units

_DAY = (
    r"\d{4}[-/.]\d{1,2}[-/.]\d{1,2}|\d{1,2}[-/.]\d{1,2}[-/.](?:\d{4}|\d{2})|\d{4}年\d{1,2}月\d{1,2}日"
    r"|\d{1,2}[- ][A-Za-z]{3,9}[- ]\d{2,4}|[A-Za-z]{3,9} \d{1,2}, \d{4}"
)
_DATE = rf"^(?P<day>{_DAY})(?:[T ]+(?P<hour>\d{{1,2}}):(?P<minute>\d{{2}})[\d:.]* ?(?P<half>[AaPp][Mm])?.{{0,7}})?$"
FORMATS = [
    *(f"%Y{mark}%m{mark}%d" for mark in "-/."),
    *(f"%{a}{mark}%{b}{mark}%{year}" for mark in "-/." for a, b in ("dm", "md") for year in "Yy"),
    *("%Y年%m月%d日", "%d-%b-%Y", "%d-%b-%y", "%d %b %Y", "%b %d, %Y"),
]


def is_date(cell: str) -> bool:
    """Whether it is shaped like one, with or without a time."""
    return bool(re.match(_DATE, cell))


def are_dates(cells: pa.Array) -> bool:
    """Whether nearly all are shaped like dates."""
    present = cells.drop_null()
    return len(present) > 0 and bool(pc.match_substring_regex(present, _DATE).true_count >= 0.95 * len(present))


def format_of(cells: pa.Array) -> str | None:
    """The one format that reads the most cells; None if day and month could be either way round."""
    cells = pc.unique(cells.drop_null())[:2000]
    read = {form: len(cells) - days(cells, form).null_count for form in FORMATS}
    best = [form for form, count in read.items() if count == max(read.values())]
    return best[0] if len(best) == 1 else None


def days(cells: pa.Array, form: str) -> pa.Array:
    """Days since 1970, to the minute; null where a cell is not such a date."""
    parts = pc.extract_regex(cells, _DATE)
    midnight = pc.strptime(pc.struct_field(parts, "day"), form, "s", error_is_null=True)
    midnight = pc.if_else(pc.greater(pc.year(midnight), 999), midnight, None)
    hour, minute = (pc.cast(pc.utf8_lpad(pc.struct_field(parts, name), 1, "0"), "f8") for name in ("hour", "minute"))
    minutes = pc.add(pc.multiply(units.on_the_24_hour_clock(hour, pc.struct_field(parts, "half")), 60), minute)
    return pc.divide(pc.add(pc.cast(pc.cast(midnight, "i8"), "f8"), pc.multiply(minutes, 60)), 86400)
