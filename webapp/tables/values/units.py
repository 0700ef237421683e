"""Numbers that carry a unit, such as 19.5 kmpl or USD 12.50, and times of day."""

import re
from collections import Counter

import pyarrow as pa
import pyarrow.compute as pc

from webapp.tables.values import numbers

CLOCK = "h:mm"
"""The unit of a time of day or a duration, which is read in hours."""
STOPWATCH = "m:ss"
"""The same, for durations that show their hours only when there are some: 36:07 beside 1:12:36."""
TIMES = (CLOCK, STOPWATCH)
PERCENT = "%"

MULTIPLIERS = {"k", "m", "b", "mn", "bn"}
CASE_MATTERS = re.compile(r".|[mM](W|Wh|J|V|A|Pa|Hz|Ω)|[kKMGT][bB](ps|/s)?")
_TIME = r"^(?P<hour>\d{1,3}):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:\.\d+)?))?\s*(?:(?P<half>[AaPp])\.?[Mm]\.?)?$"
_AFTER = re.compile(
    r"[-+−]?[\d.,\s']*\d\s*(?P<unit>(?:[a-z]{2}\.? )?[^\d\s.,:/+\-–][^\d\s]{0,11}[23]?|[a-zA-Z]+/100 ?[a-z]+|/[a-zµ]+)"
)
_BEFORE = re.compile(r"-?(?P<unit>[^\W\d_]{2,3}\.?|[^\w\s.,<>≤≥~#+\-−(])\s*-?\d[\d\s']*[.,][\d.,]+")
LOOKED_AT = 200


def of_cell(cell: str) -> str | None:
    """The unit that a cell is written with; "" for a bare number, and None if it is no number."""
    if numbers.is_number(cell):
        return ""
    if re.match(_TIME, cell):
        return CLOCK
    found = _AFTER.fullmatch(cell) or _BEFORE.fullmatch(cell)
    return found["unit"] if found else None


def commonest(cells: pa.Array) -> str | None:
    """The unit that most of the cells have, if there is one."""
    found = [of_cell(cell) for cell in cells[:LOOKED_AT].to_pylist()]
    for unit, _ in Counter(filter(None, found)).most_common(1):
        same = re.compile(_pattern(unit))
        if sum(bool(each and same.fullmatch(each)) for each in found) > len(found) / 2:
            return STOPWATCH if unit == CLOCK and _is_stopwatch(cells) else unit
    return None


def _is_stopwatch(cells: pa.Array) -> bool:
    past_any_hour = pc.match_substring_regex(cells, r"^(2[5-9]|[3-5]\d):\d\d(\.\d+)?$").true_count
    return bool(past_any_hour and pc.match_substring_regex(cells, r"^\d:\d\d:").true_count)


def remove(cells: pa.Array, unit: str | None) -> pa.Array:
    """Trimmed cells without the unit. A time becomes its hours, with a decimal point."""
    if unit is None:
        return cells
    if unit in TIMES:
        hours = _hours(cells)
        if unit == STOPWATCH:
            hours = pc.if_else(pc.equal(pc.count_substring(cells, ":"), 1), pc.divide(hours, 60), hours)
        return pc.coalesce(hours.cast(pa.string()), cells)
    return pc.replace_substring_regex(cells, rf"^(-?){_pattern(unit)}\s*|\s*{_pattern(unit)}$", r"\1")


def is_needed(unit: str) -> bool:
    """Whether a bare number among cells with this unit would be on another scale, as 800 is among 5k and 12k."""
    return unit in TIMES or unit.casefold() in MULTIPLIERS


def _pattern(unit: str) -> str:
    """It takes kg for KG and year for years, but not mW for MW, nor Mb for MB."""
    stem = re.sub(r"([^\w\s\x80-\U0010ffff])", r"\\\1", unit.removesuffix("s") if len(unit) > 2 else unit)
    return stem if CASE_MATTERS.fullmatch(unit) else f"(?i:{stem}s?)"


def _hours(cells: pa.Array) -> pa.Array:
    parts = pc.extract_regex(cells, _TIME)
    hour, minute, second = (
        pc.cast(pc.utf8_lpad(pc.struct_field(parts, name), 1, "0"), "f8") for name in ("hour", "minute", "second")
    )
    return pc.add(
        on_the_24_hour_clock(hour, pc.struct_field(parts, "half")),
        pc.divide(pc.add(pc.multiply(minute, 60), second), 3600),
    )


def on_the_24_hour_clock(hour: pa.Array, half: pa.Array) -> pa.Array:
    """`half` is empty, or begins with the a of AM or the p of PM."""
    hour = pc.if_else(pc.and_(pc.equal(hour, 12), pc.not_equal(half, "")), 0.0, hour)
    return pc.if_else(pc.starts_with(half, "p", ignore_case=True), pc.add(hour, 12), hour)
