"""Judges which column would make a good target, and which would make a bad feature."""

import re

import numpy as np

from webapp.tables.columns.column import Column
from webapp.tables.columns.tally import Tally

IDENTIFIER = re.compile(r"(?i:(^|[\W_])(id|uuid)$|^id[\W_]|^(index|key|no|nr|unnamed: 0)\.?$)|[a-z]I[Dd]$")
MAYBE_IDENTIFIER = re.compile(r"(id|number|[\W_](no|nr|key|code))\.?$", re.IGNORECASE)
SURE_TARGETS = {"target", "label", "labels"}
LIKELY_TARGETS = {"outcome", "diagnosis", "species", "survived", "churn", "result", "variety"}


def reason_to_leave_out(column: Column, unnamed: bool, tally: Tally) -> str | None:
    """Why a column is no feature by default, if it is not. `unnamed` marks a column of row names."""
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
    candidates = [column for column in columns if _holds_classes(column, rows)]
    last = columns[-1]
    if last.name.casefold() in SURE_TARGETS | LIKELY_TARGETS | {"class"} or not candidates:
        return last.name
    telling_names = [SURE_TARGETS, LIKELY_TARGETS]
    if last.distinct != 2:  # beside a last column of two values, "class" is as likely a passenger's
        telling_names.append({"class"})
    for names in telling_names:
        for column in reversed(candidates):
            if column.name.casefold() in names:
                return column.name
    if last in candidates:
        return last.name
    worded = [column for column in candidates if column.type == "category"]
    if len(worded) == 1:
        return worded[0].name
    if columns[0] in candidates:
        return columns[0].name
    return last.name if _values_repeat(last, rows) else candidates[-1].name


def _holds_classes(column: Column, rows: int) -> bool:
    if column.left_out or not (column.type == "category" or column.whole):
        return False
    most = 100 if column.type == "category" else 30
    return 2 <= (column.distinct or 0) <= max(2, min(most, rows / 2))


def _values_repeat(column: Column, rows: int) -> bool:
    """A looser test than `_holds_classes`, for the last column, which is where a target usually stands."""
    most = 100 if column.whole or column.type != "number" else 5
    return not column.left_out and 2 <= (column.distinct or 0) <= min(most, 0.6 * rows)
