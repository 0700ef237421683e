"""Describes each column, and judges which would make a good target or a bad feature."""

import re
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webapp.errors import listed, quoted
from webapp.tables import dates, numbers, spelling
from webapp.tables.notation import Notation
from webapp.tables.options import ColumnType, ReadOptions
from webapp.tables.plans import Plan
from webapp.tables.tally import LISTED_VALUES, Tally

BARS = 16
IDENTIFIER = re.compile(r"(?i:(^|[\W_])(id|uuid)$|^id[\W_]|^(index|key|no|nr|unnamed: 0)\.?$)|[a-z]I[Dd]$")
MAYBE_IDENTIFIER = re.compile(r"(id|number|[\W_](no|nr|key|code))\.?$", re.IGNORECASE)
NINES = re.compile(r"-?9{2,}(\.9+)?|-9(\.9+)?")
SURE_TARGETS = {"target", "label", "labels"}
LIKELY_TARGETS = {"outcome", "diagnosis", "species", "survived", "churn", "result", "variety"}


class Column(Notation):
    name: str
    type: ColumnType
    missing: int
    distinct: int | None = None
    """Unknown when there are very many values."""
    counts: dict[str, int] | None = None
    minimum: float | None = None
    maximum: float | None = None
    whole: bool = False
    histogram: list[int] = []
    left_out: str | None = None
    """Why the column is not a feature unless asked for."""
    spellings: dict[str, str] = {}
    """Other spellings, and the value that each is read as. For numbers, how each is written as a class."""
    maybe_missing: str | None = None
    """A value that was read as it stands, but may be meant as a mark of a missing one."""
    fold_case: bool | None = None
    date_format: str | None = None

    @property
    def values(self) -> list[str]:
        """The counted values in sorted order, which is the order of classes."""
        return spelling.in_order(self.counts or {})

    def respelled(self, values: pa.Array) -> pa.Array:
        """Some of its values, each in its usual spelling."""
        if not self.spellings or self.type == "number":
            return values
        usual = pa.array(list(self.spellings.values())).take(pc.index_in(values, pa.array(list(self.spellings))))
        return pc.coalesce(usual, values)

    def plan(self) -> Plan:
        """How to read the same column in another file."""
        if self.type != "number":
            return Plan(type="text", marks=self.marks)
        flag = self.whole and {self.minimum, self.maximum} <= {0, 1}
        return Plan(type="number", flag=flag, **self.notation())


def unique_names(names: list[str]) -> list[str]:
    taken, result = set(names), dict[str, None]()
    for at, given in enumerate(names):
        stem = name = " ".join(given.split())[:200] or f"column {at + 1}"
        copy = 1
        while name in result or (name != given and name in taken):
            copy += 1
            name = f"{stem} ({copy})"
        result[name] = None
    return list(result)


def describe(
    name: str, unnamed: bool, tally: Tally, sample: pa.Array, options: ReadOptions
) -> tuple[Column, list[str]]:
    """The column, and what the user should be told about it. `unnamed` marks a column of row names."""
    column = Column(name=name, type=tally.plan.type, missing=tally.missing, **tally.plan.notation())
    counts, filled = tally.counts(), tally.rows - tally.missing
    notes = []
    if column.type == "number" and filled:
        column.minimum, column.maximum, column.whole = float(tally.least), float(tally.most), tally.whole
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
    column.left_out = _reason_to_leave_out(column, unnamed, tally)
    return column, notes


def _far_off_value(tally: Tally) -> float | None:
    """An extreme that recurs far from the rest. For a run of nines, the usual code, a smaller gap is enough."""
    if tally.spellings is not None and len(tally.spellings) <= 2:
        return None
    for value in (float(tally.least), float(tally.most)):
        rest = tally.sample[np.abs(tally.sample / 2 - value / 2) > abs(value) / 200]
        if len(rest) < len(tally.sample) / 4 or not len(rest):
            continue
        least, most = float(rest.min()), float(rest.max())
        gap, span = max(least - value, value - most), most - least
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
    notes, column.fold_case = [], fold_case
    if merged := spelling.variants(counts, fold_case):
        column.spellings = {other: usual for usual, *others in merged for other in others}
        for other, usual in column.spellings.items():
            counts[usual] += counts.pop(other)
        likewise = ", and likewise for other values" if len(merged) > 1 else ""
        notes.append(f"In {quoted(column.name)}, {listed(merged[0])} are read as one value{likewise}.")
    if apart := spelling.variants(counts, True):
        notes.append(f"In {quoted(column.name)}, {listed(apart[0])} differ only in case and are kept apart.")
    return notes


def _reason_to_leave_out(column: Column, unnamed: bool, tally: Tally) -> str | None:
    filled = tally.rows - tally.missing
    if not filled:
        return "empty"
    if column.distinct == 1 and not column.missing:
        return "the same in every row"
    if column.type == "date":
        return "a date"
    if column.type != "number":
        if filled >= 8 and column.distinct == filled:
            return "different in every row, like an identifier"
        return "free text or identifiers" if column.type == "text" else None
    if not tally.whole or filled < 5:
        return None
    variety = len(np.unique(tally.sample)) / len(tally.sample)
    counting = tally.unit_steps >= 0.9 * (filled - 1) and variety > 0.25 and (filled >= 20 or variety == 1)
    shuffled = variety == 1 and tally.most - tally.least == filled - 1
    if counting or (filled >= 20 and shuffled):
        return "a row number"
    if (unnamed or IDENTIFIER.search(column.name)) and (variety > 0.5 or (column.distinct or filled) > 20):
        return "an identifier"
    if filled >= 20 and tally.rises == filled - 1:
        return "always rising, like a row number"
    return "an identifier" if filled >= 20 and variety == 1 and MAYBE_IDENTIFIER.search(column.name) else None


def suggest_target(columns: list[Column], rows: int) -> str:
    """A column with a telling name, or else the last, or else the first, among those that hold classes."""
    candidates = [
        column
        for column in columns
        if not column.left_out
        and 2 <= (column.distinct or 0) <= max(2, min(100 if column.type == "category" else 30, rows / 2))
        and (column.type == "category" or column.whole)
    ]
    last = columns[-1]
    if last.name.casefold() in SURE_TARGETS | LIKELY_TARGETS | {"class"} or not candidates:
        return last.name
    for names in (SURE_TARGETS, LIKELY_TARGETS, set() if last.distinct == 2 else {"class"}):
        for column in reversed(candidates):
            if column.name.casefold() in names:
                return column.name
    worded = [column for column in candidates if column.type == "category"]
    for column in (last, *worded[: len(worded) == 1], columns[0]):
        if column in candidates:
            return column.name
    repeats = not last.left_out and 2 <= (last.distinct or 0) <= min(
        100 if last.whole or last.type != "number" else 5, 0.6 * rows
    )
    return last.name if repeats else candidates[-1].name
