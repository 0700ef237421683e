"""Describes a column from its tally, with what the user should be told about it."""

import re
from collections import Counter

import numpy as np
import pyarrow as pa

from webapp.errors import listed, quoted
from webapp.tables.columns import roles
from webapp.tables.columns.column import Column
from webapp.tables.columns.tally import LISTED_VALUES, Tally
from webapp.tables.options import ReadOptions
from webapp.tables.values import dates, numbers, spelling

BARS = 16
NINES = re.compile(r"-?9{2,}(\.9+)?|-9(\.9+)?")


def describe_column(
    name: str, unnamed: bool, tally: Tally, sample: pa.Array, options: ReadOptions
) -> tuple[Column, list[str]]:
    """The column, and what the user should be told about it. `unnamed` marks a column of row names."""
    column = Column(name=name, type=tally.plan.type, missing=tally.missing, **tally.plan.notation())
    counts = tally.counts()
    filled = tally.rows - tally.missing
    notes = []
    if column.type == "number" and filled:
        column.minimum = float(tally.least)
        column.maximum = float(tally.most)
        column.whole = tally.whole
        span = tally.most / 2 - tally.least / 2 or 1.0
        bars = ((tally.sample / 2 - tally.least / 2) / span * BARS).astype(int).clip(0, BARS - 1)
        column.histogram = (np.bincount(bars, minlength=BARS) * filled // len(bars)).tolist()
        column.spellings = tally.labels()
        if (far := _far_off_value(tally)) is not None:
            column.maybe_missing = numbers.label(far).replace(".", column.decimal or ".")
            notes.append(
                f"In {quoted(name)}, {column.maybe_missing} lies far from the other values. It may stand for missing."
            )
    elif column.type == "date":
        column.date_format = dates.format_of(sample)
    elif column.type == "category":
        if options.types.get(name) != "category" and (counts is None or len(counts) > max(20, filled / 2)):
            column.type = "text"
        elif counts is not None:
            notes += _merge_spellings(column, counts, options.fold_case)
        if "NA" in options.missing and "NA" not in column.marks:
            notes += _settle_na(column, counts)
    if counts is not None:
        column.distinct = len(counts)
        if len(counts) <= LISTED_VALUES:
            column.counts = {value: counts[value] for value in spelling.in_order(counts)}
        if column.type != "number":
            column.histogram = [count for _, count in counts.most_common(BARS)]
    column.left_out = roles.reason_to_leave_out(column, unnamed, tally)
    return column, notes


def _far_off_value(tally: Tally) -> float | None:
    """An extreme that recurs far from the rest. For a run of nines, the usual code, a smaller gap is enough."""
    if tally.spellings is not None and len(tally.spellings) <= 2:
        return None
    for value in (float(tally.least), float(tally.most)):
        rest = tally.sample[np.abs(tally.sample / 2 - value / 2) > abs(value) / 200]
        if len(rest) < len(tally.sample) / 4 or not len(rest):
            continue
        least = float(rest.min())
        most = float(rest.max())
        gap = max(least - value, value - most)
        span = most - least
        if NINES.fullmatch(numbers.label(value)):
            if span and (gap > span / 5 or value < 0 <= least):
                return value
        elif gap > 5 * span and np.count_nonzero(tally.sample == value) > 2 and len(np.unique(rest)) > 4:
            return value
    return None


def _settle_na(column: Column, counts: Counter[str] | None) -> list[str]:
    """The column's values are codes like NA. If it has no NA after all, a later one is missing as usual."""
    if counts is not None and "NA" not in counts:
        column.marks = ["NA", *column.marks]
        return []
    column.maybe_missing = "NA"
    return [f"In {quoted(column.name)}, “NA” is read as a code like the others. It can be marked as missing."]


def _merge_spellings(column: Column, counts: Counter[str], fold_case: bool | None) -> list[str]:
    notes = []
    column.fold_case = fold_case
    if merged := spelling.variants(counts, fold_case):
        column.spellings = {other: usual for usual, *others in merged for other in others}
        for other, usual in column.spellings.items():
            counts[usual] += counts.pop(other)
        likewise = ", and likewise for other values" if len(merged) > 1 else ""
        notes.append(f"In {quoted(column.name)}, {listed(merged[0])} are read as one value{likewise}.")
    if apart := spelling.variants(counts, True):
        notes.append(f"In {quoted(column.name)}, {listed(apart[0])} differ only in case and are kept apart.")
    return notes
