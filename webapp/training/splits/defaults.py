"""Settles a run's split from the dataset's description, and says in a sentence what it is and why."""

from collections.abc import Mapping
from typing import NamedTuple

from webapp.errors import UserError, quoted
from webapp.schemas.runs import RunSettings, SplitKind
from webapp.tables.columns.column import Column, Grouping
from webapp.tables.structure import times

Columns = Mapping[str, Column]


class Choice(NamedTuple):
    """The settings `split` and `split_by`."""

    kind: SplitKind
    column: str | None = None


def usual(columns: Columns, target: str, shuffle: bool = True) -> Choice:
    """What the data call for. A log is split by time, unless the target belongs to the person rather than the row."""
    logs = [column for column in columns.values() if column.time_order and column.name != target]
    clock = min(logs, key=lambda column: column.type == "number").name if logs else None
    if not shuffle:
        return Choice("time", clock)
    if clock is None:
        return timeless(columns, target)
    personal = [name for name, grouping in _groupings(columns, target) if target in grouping.constant]
    return Choice("group", personal[0]) if personal else Choice("time", clock)


def timeless(columns: Columns, target: str) -> Choice:
    """What the data call for if their order means nothing."""
    found = _groupings(columns, target)
    return Choice("group", found[0][0]) if found else Choice("random")


def resolve(settings: RunSettings, columns: Columns, target: str) -> Choice:
    """Check what the user gave, and fill in the rest."""
    if settings.split_by is not None:
        return _by_column(settings.split, columns[settings.split_by], target)
    if settings.split == "group":
        if (found := timeless(columns, target)).column is None:
            raise UserError("No column looks like an identifier that repeats. Name one to split by.", field="split_by")
        return found
    if settings.split:
        return Choice(settings.split)
    choice = usual(columns, target, settings.shuffle)
    wanted_as_feature = choice.column in (settings.features or [])
    if wanted_as_feature and columns[choice.column or ""].time_order == "rising":
        return Choice("time")  # the file's order is the same, and leaves the column free
    return choice


def describe(choice: Choice, columns: Columns, target: str) -> str:
    """For the form and the result. A choice against the data's advice comes with that advice."""
    advised = usual(columns, target)
    sentence = _method(choice, columns)
    if choice.kind == advised.kind == "random":
        return f"Nothing in the file marks groups or an order in time. {sentence}"
    if choice == advised:
        return f"{_reason(advised, columns)}. {sentence}"
    same_in_effect = choice.kind == advised.kind == "time" and columns[advised.column or ""].time_order == "rising"
    if choice.column is None and advised.column and not same_in_effect:
        return f"{sentence} {_reason(advised, columns)}, so the score may be higher than on new rows."
    return sentence


def describe_folds(choice: Choice) -> str:
    """For a search."""
    if choice.kind == "time":
        return "Each fold trains on the rows before some time, and tests on those that follow."
    if choice.kind == "group":
        return f"Each group of {quoted(choice.column)} lies whole in one fold."
    return "The folds are drawn at random from each class."


def _groupings(columns: Columns, target: str) -> list[tuple[str, Grouping]]:
    """The coarsest first: keeping a person together keeps their sessions together too."""
    classes = len(columns[target].counts or {}) if target in columns else 0
    found = []
    for name, column in columns.items():
        grouping = column.grouping
        if grouping and name != target:
            names_the_class = target in grouping.constant and grouping.groups < 2 * classes  # as cat_1 and dog_1 do
            if not names_the_class:
                found.append((name, grouping))
    return sorted(found, key=lambda named: named[1].groups)


def _by_column(kind: SplitKind | None, column: Column, target: str) -> Choice:
    name = quoted(column.name)
    if column.name == target:
        raise UserError(f"{name} is the target, so the rows cannot be split by it.", field="split_by")
    if kind == "random":
        raise UserError(f"A random split takes no column. Omit {name}, or split by group or time.", field="split_by")
    kind = kind or ("time" if column.type == "date" or column.is_time else "group")
    if kind == "time" and not times.can_order(column):
        raise UserError(
            f"{name} does not tell earlier from later. Choose a column of numbers, or of dates like 2024-01-31.",
            field="split_by",
        )
    if kind == "group" and not column.grouping and column.type != "number" and max(column.histogram, default=0) == 1:
        raise UserError(f"No value of {name} repeats, so it makes no groups. Choose another column.", field="split_by")
    return Choice(kind, column.name)


def _reason(choice: Choice, columns: Columns) -> str:
    column = columns[choice.column or ""]
    if choice.kind == "time":
        way = ", newest first" if column.time_order == "falling" else ""
        return f"The file is a log, in the order of {quoted(column.name)}{way}"
    what = "whose stem repeats, as S01 does in S01_1 and S01_2" if _has_stem(column) else "that repeats"
    return f"{quoted(column.name)} is an identifier {what}"


def _method(choice: Choice, columns: Columns) -> str:
    if choice.kind == "random":
        return "Test rows are drawn at random from each class."
    if choice.column is None:
        return "The last rows of the file are the test rows."
    name = quoted(choice.column)
    if choice.kind == "time":
        return f"The latest rows by {name} are the test rows."
    shared = f"stem in {name}" if _has_stem(columns[choice.column]) else name
    return f"Rows with the same {shared} stay on one side, so the test is on groups new to the model."


def _has_stem(column: Column) -> bool:
    return bool(column.grouping and column.grouping.stem)
