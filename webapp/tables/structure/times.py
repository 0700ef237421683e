"""Tells a log by a column of times, and puts rows in that column's order."""

import re
from collections.abc import Sequence
from itertools import takewhile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webapp.tables.columns.column import Column, TimeOrder
from webapp.tables.structure.names import words
from webapp.tables.table import Table
from webapp.tables.values import dates, numbers

TIME_NAME = re.compile(r"(\w+ )?(date|datetime|timestamp)( \w+)?|(unix )?time( stamp)?|ts|epoch|year|\w+ed at")
BIRTH = re.compile(r"birth|\b(dob|born)\b")  # people in order of age are no log
PERIOD = r"^\d{4}([-/](0[1-9]|1[0-2])|[-/ ]?(Q[1-4]|W[0-5]\d))$"
"""Months, quarters and weeks, which sort as text."""
STAMPS = ["%b %Y", "%b-%Y", "%m/%Y", "%d/%b/%Y:%H:%M:%S %z", "%a %b %d %H:%M:%S %Y", "%b %d %H:%M:%S"]
"""Ways of writing a time that make no column of dates."""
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
    sample = table.spread(column.name, SAMPLED_ROWS)
    if len(sample) - sample.null_count >= FEWEST_TIMES and not BIRTH.search(words(column.name)):
        finer = [table.spread(name, SAMPLED_ROWS) for name in _finer_parts(table, column)]
        column.time_order = _direction(_as_numbers(sample, column, finer))
    plain = column.type == "number" or column.date_format or column.time_order
    column.is_time = bool(plain or _are_periods(sample) or _stamp_format(sample) or dates.format_of(sample))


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
    return _as_numbers(values, column, [table.column(name) for name in _finer_parts(table, column)])


def share_amid(values: pa.Array, known: pa.Array, column: Column) -> float:
    """About what share of some times lie between the first and the last of the `known` ones."""
    samples = [each[:: len(each) // SAMPLED_ROWS + 1] for each in (known, values)]
    known_times, times = np.split(_as_numbers(pa.concat_arrays(samples), column), [len(samples[0])])
    return float(np.mean((times > np.fmin.reduce(known_times)) & (times < np.fmax.reduce(known_times))))


def _may_hold_times(table: Table, column: Column) -> bool:
    if column.type == "date" or _finer_parts(table, column):
        return True
    if column.distinct is not None and column.distinct < FEWEST_TIMES:
        return False
    if column.type != "number":
        first = pa.array(list(column.counts)) if column.counts else table.head(column.name, FIRST_LOOK_ROWS)
        return _are_periods(first) or dates.are_dates(first) or bool(_stamp_format(first))
    are_days = column.whole and FIRST_DAY <= (column.minimum or 0) <= (column.maximum or 0) <= LAST_DAY
    if are_days:
        sample = table.head(column.name, SAMPLED_ROWS).drop_null().cast("i8").cast(pa.string())
        are_days = not pc.strptime(sample, "%Y%m%d", "s", error_is_null=True).null_count
    return are_days or bool(TIME_NAME.fullmatch(words(column.name)))


def _finer_parts(table: Table, column: Column) -> list[str]:
    """The columns that make up a date with a column of years."""
    if column.type != "number" or words(column.name) != "year":
        return []
    by_meaning = {words(name): name for name, each in table.columns.items() if each.type == "number"}
    return [by_meaning[part] for part in takewhile(by_meaning.__contains__, ("month", "day", "hour"))]


def _are_periods(cells: pa.Array) -> bool:
    return bool(pc.all(pc.match_substring_regex(cells[:FIRST_LOOK_ROWS], PERIOD)).as_py())


def _stamp_format(cells: pa.Array) -> str | None:
    first = cells.drop_null()[:FIRST_LOOK_ROWS]
    fits = (form for form in STAMPS if not pc.strptime(first, form, "s", error_is_null=True).null_count)
    return next(fits, None) if len(first) else None


def _as_numbers(values: pa.Array, column: Column, finer_parts: Sequence[pa.Array] = ()) -> np.ndarray:
    if column.type == "number":
        found = numbers.floats(column.without_codes(values))
        for part in finer_parts:
            found = 100 * found + np.nan_to_num(numbers.floats(part))
        return found
    coded = values.dictionary_encode()
    cells = coded.dictionary
    if _are_periods(cells):
        distinct = pc.rank(cells)
    elif form := _stamp_format(cells):
        distinct = pc.strptime(cells, form, "s", error_is_null=True).cast("i8")
    else:
        distinct = dates.days(cells, column.date_format or _smoothest_format(cells))
    return numbers.floats(distinct.cast("f8").take(coded.indices))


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
