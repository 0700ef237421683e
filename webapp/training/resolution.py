"""Checks a run's settings against a dataset's description, and fills in the rest, without reading a row."""

from collections.abc import Mapping

from webapp.errors import UserError, listed, quoted
from webapp.schemas.runs import RunSettings, Settings, build_solver
from webapp.tables.columns.column import Column
from webapp.tasks import registry as tasks
from webapp.tasks.base import Task
from webapp.training.splits import defaults

REASONS_GIVEN = 5


def resolve(settings: Settings, columns: list[Column], suggested: str, test_columns: list[Column] | None) -> Settings:
    """With no default left open, but for the solver's parameters that depend on the rows."""
    solver = build_solver(settings.solver, settings.parameters)
    by_name = {column.name: column for column in columns}
    target = _column(by_name, settings.target or suggested, "target")
    task = tasks.for_target(target)
    settings = settings.model_copy(update={"target": target.name, "parameters": solver.model_dump(mode="json")})
    settings = task.resolve(settings, target)
    if settings.split_by is not None:
        _column(by_name, settings.split_by, "split_by")
    settings.split, settings.split_by = defaults.resolve(settings, by_name, target.name)
    if settings.features is None:
        settings.features = _default_features(by_name, target, settings.split_by)
    else:
        settings.features = _chosen_features(by_name, target, settings.features, settings.split_by)
    if test_columns is not None:
        _check_test_columns(test_columns, [*settings.features, target.name])
    if settings.test_dataset:
        settings.test_fraction = 0
    return settings


def task_of(settings: RunSettings, columns: Mapping[str, Column]) -> Task:
    """The task of resolved settings, on their dataset's columns."""
    return tasks.for_target(columns[settings.target or ""]).of(settings)


def _column(columns: dict[str, Column], name: str, field: str) -> Column:
    if name not in columns:
        raise UserError(f"The dataset has no column {quoted(name)}. It has {listed(columns, 12)}.", field=field)
    return columns[name]


def _chosen_features(columns: dict[str, Column], target: Column, wanted: list[str], split_by: str | None) -> list[str]:
    if target.name in wanted:
        raise UserError(f"{quoted(target.name)} is the target, so it cannot be a feature too.", field="features")
    features = [name for name in dict.fromkeys(wanted) if name != split_by]
    if not features:
        raise UserError(
            f"The rows are split by {quoted(split_by)}, so it is no feature. Choose others, or split at random.",
            field="features",
        )
    for name in features:
        column = _column(columns, name, "features")
        if column.type == "date" and not column.date_format:
            raise UserError(
                f"In {quoted(name)}, day and month could be either way round. Write its dates as "
                "2024-01-31, or set its type to category.",
                field="features",
            )
    return features


def _default_features(columns: dict[str, Column], target: Column, split_by: str | None) -> list[str]:
    others = [column for column in columns.values() if column is not target]
    if not others:
        raise UserError(
            "The dataset has only one column. Check its separator, or add columns to learn from.", field="features"
        )
    left_out = {
        column.name: "what splits the rows" if column.name == split_by else column.left_out for column in others
    }
    usable = [name for name, reason in left_out.items() if not reason]
    if not usable:
        reasons = "; ".join(f"{quoted(name)} is {left_out[name]}" for name in list(left_out)[:REASONS_GIVEN])
        raise UserError(
            f"No column is left to learn from: {reasons}. Choose features to use them anyway.", field="features"
        )
    return usable


def _check_test_columns(columns: list[Column], needed: list[str]) -> None:
    present = {column.name for column in columns}
    if absent := [name for name in needed if name not in present]:
        raise UserError(
            f"The test dataset lacks the column {listed(absent)}. Give both files the same header.",
            field="test_dataset",
        )
