"""Tells a log by a column of times, and puts rows in that column's order."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webapp.tables.columns.column import Column, TimeOrder
from webapp.tables.structure.names import words
from webapp.tables.table import Table
from webapp.tables.values import dates, numbers

TIME_NAME = re.compile(r"(\w+ )?(date|datetime|timestamp)( \w+)?|(unix )?time( stamp)?|ts|epoch|year|\w+ed at")
YEAR_AND_MONTH = r"^\d{4}[-/](0[1-9]|1[0-2])$"
SAMPLED_ROWS = 1000
FIRST_LOOK_ROWS = 50
FEWEST_TIMES = 5
MOST_STEPS_BACK = 0.05  # as where one sensor's log follows another's
LEAST_CORRELATION = 0.97  # between time and place in the file, as where rows arrive a little late
FIRST_DAY = 1900_01_01
LAST_DAY = 2100_12_31


def survey(table: Table, column: Column) -> None:
    """Set its `is_time` and `time_order`. Dates may have come as text, as those of a DataFrame often do."""
    if not _may_hold_times(table, column):
        return
    sample = table.spread(column.name, SAMPLED_ROWS).drop_null()
    if len(sample) >= FEWEST_TIMES:
        column.time_order = _direction(_as_numbers(sample, column))
    plain = column.type == "number" or column.date_format or column.time_order
    column.is_time = bool(plain or _are_months(sample) or dates.format_of(sample))


def can_order(column: Column) -> bool:
    """Whether `of_rows` can tell earlier from later."""
    return column.type == "number" or column.is_time


def of_rows(table: Table, column: Column) -> np.ndarray:
    """A number for each row that rises with its time, and is equal for equal times; NaN where it has none."""
    values = table.column(column.name)
    if column.time_order and column.type != "number" and len(values) > SAMPLED_ROWS and not values.null_count:
        # Reading every date of a long log would take as long as a quick solver does.
        sample = _as_numbers(values.take(np.linspace(0, len(values) - 1, SAMPLED_ROWS, dtype=int)), column)
        sign = 1 if column.time_order == "rising" else -1
        if (sign * np.diff(sample) >= 0).all():
            changes = np.array(pc.not_equal(values[1:], values[:-1]))
            return np.asarray(sign * np.append(0.0, np.cumsum(changes)))
    return _as_numbers(values, column)


def _may_hold_times(table: Table, column: Column) -> bool:
    if column.type == "date":
        return True
    if column.distinct is not None and column.distinct < FEWEST_TIMES:
        return False
    if column.type != "number":
        first = pa.array(list(column.counts)) if column.counts else table.head(column.name, FIRST_LOOK_ROWS)
        return _are_months(first) or dates.are_dates(first)
    are_days = column.whole and FIRST_DAY <= (column.minimum or 0) <= (column.maximum or 0) <= LAST_DAY
    if are_days:
        sample = table.head(column.name, SAMPLED_ROWS).drop_null().cast("i8").cast(pa.string())
        are_days = not pc.strptime(sample, "%Y%m%d", "s", error_is_null=True).null_count
    return are_days or bool(TIME_NAME.fullmatch(words(column.name)))


def _are_months(cells: pa.Array) -> bool:
    return bool(pc.all(pc.match_substring_regex(cells, YEAR_AND_MONTH)).as_py())


def _as_numbers(values: pa.Array, column: Column) -> np.ndarray:
    if column.type == "number":
        return numbers.floats(column.without_codes(values))
    coded = values.dictionary_encode()
    if _are_months(values[:FIRST_LOOK_ROWS]):
        distinct = pc.rank(coded.dictionary).cast("f8")
    else:
        distinct = dates.days(coded.dictionary, column.date_format or _smoothest_format(coded.dictionary))
    return numbers.floats(distinct.take(coded.indices))


def _smoothest_format(cells: pa.Array) -> str:
    """Where day and month could be either way round, a log's order tells: the wrong way jumps by months."""
    sample = cells[:: len(cells) // SAMPLED_ROWS + 1]

    def roughness(form: str) -> tuple[int, float]:
        days = dates.days(sample, form)
        return days.null_count, float(np.nansum(np.abs(np.diff(numbers.floats(days)))))

    return min(dates.FORMATS, key=roughness)


def _direction(times: np.ndarray) -> TimeOrder | None:
    times = times[~np.isnan(times)]
    distinct, ranks = np.unique(times, return_inverse=True)
    if len(distinct) < FEWEST_TIMES:
        return None
    steps = np.sign(np.diff(times))
    rising = np.count_nonzero(steps > 0) / np.count_nonzero(steps)
    correlation = np.corrcoef(ranks, np.arange(len(ranks)))[0, 1]
    if rising >= 1 - MOST_STEPS_BACK or correlation >= LEAST_CORRELATION:
        return "rising"
    if rising <= MOST_STEPS_BACK or correlation <= -LEAST_CORRELATION:
        return "falling"
    return None
