"""The part of the training form that chooses the split, and says why."""

from collections.abc import Mapping
from typing import Any, get_args

from webapp.models import Dataset
from webapp.schemas.runs import SplitKind
from webapp.tables.columns.column import Column
from webapp.tables.structure import times
from webapp.training.splits import defaults
from webapp.training.splits.defaults import Choice

LABELS = {"random": "Random", "group": "By group", "time": "By time"}


def read(form: Mapping[str, Any]) -> dict[str, Any]:
    """Each kind of split has its own list of columns, and only the chosen one's counts."""
    column = form.get(f"split_by.{form.get('split')}")
    return {"split_by": column} if column else {}


def read_if_chosen(form: Mapping[str, Any]) -> dict[str, Any]:
    """Nothing if the user left the form's own suggestion, which should then follow their other choices."""
    values = {"split": form.get("split")} | read(form)
    return {} if _key(values["split"], values.get("split_by")) == form.get("usual_split") else values


def context(dataset: Dataset, values: Mapping[str, Any]) -> dict[str, Any]:
    """For parts/split.html. `values` are the form's, and need not be valid."""
    columns = dataset.by_name
    target = values.get("target") or ""
    others = [column for column in columns.values() if column.name != target]
    offered = {
        "group": [column.name for column in sorted(others, key=_group_likeness) if _can_group(column, dataset)],
        "time": [column.name for column in sorted(others, key=_time_likeness) if times.can_order(column)],
    }
    usual = defaults.usual(columns, target, values.get("shuffle") != "no")
    choice = _valid(values, offered) or usual
    dated = [name for name in offered["time"] if columns[name].is_time]
    selected = {"group": next(iter(offered["group"]), None), "time": next(iter(dated), None)}
    selected[choice.kind] = choice.column
    return {
        "split": {
            "kinds": [(kind, label) for kind, label in LABELS.items() if kind != "group" or offered["group"]],
            "chosen": choice.kind,
            "offered": offered,
            "selected": selected,
            "usual": _key(*usual),
            "sentence": defaults.describe(choice, columns, target),
            "folds_only": bool(values.get("test_dataset")),
        }
    }


def _valid(values: Mapping[str, Any], offered: dict[str, list[str]]) -> Choice | None:
    kind: Any = values.get("split")
    column = values.get("split_by") or None
    if kind not in get_args(SplitKind):
        return None
    return Choice(kind, column) if column in offered.get(kind, []) or (column is None and kind != "group") else None


def _key(kind: str | None, column: str | None) -> str:
    return f"{kind} {column or ''}"


def _can_group(column: Column, dataset: Dataset) -> bool:
    is_measurement = column.type == "number" and not column.whole
    return bool(column.grouping) or not (is_measurement or column.distinct in (0, 1, dataset.rows))


def _group_likeness(column: Column) -> tuple[bool, bool, int]:
    return not column.grouping, column.type == "number", -(column.distinct or 0)


def _time_likeness(column: Column) -> tuple[bool, bool]:
    return not column.time_order, not column.is_time
