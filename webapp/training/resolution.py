"""Checks a run's settings against a dataset's description, and fills in the rest, without reading a row."""

from collections.abc import Mapping

from webapp.errors import UserError, listed, quoted
from webapp.schemas.runs import RunSettings, Settings, build_solver
from webapp.tables.columns.column import Column
from webapp.tasks import registry as tasks
from webapp.tasks.base import Task

REASONS_GIVEN = 5


def resolve(settings: Settings, columns: list[Column], suggested: str, test_columns: list[Column] | None) -> Settings:
    """With no default left open, but for the solver's parameters that depend on the rows."""
    solver = build_solver(settings.solver, settings.parameters)
    by_name = {column.name: column for column in columns}
    target = _column(by_name, settings.target or suggested, "target")
    task = tasks.for_target(target)
    settings = settings.model_copy(update={"target": target.name, "parameters": solver.model_dump(mode="json")})
    settings = task.resolve(settings, target)
    if settings.features is None:
        settings.features = _default_features(by_name, target)
    else:
        settings.features = _chosen_features(by_name, target, settings.features)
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


def _chosen_features(columns: dict[str, Column], target: Column, wanted: list[str]) -> list[str]:
    if target.name in wanted:
        raise UserError(f"{quoted(target.name)} is the target, so it cannot be a feature too.", field="features")
    for name in wanted:
        column = _column(columns, name, "features")
        if column.type == "date" and not column.date_format:
            raise UserError(
                f"In {quoted(name)}, day and month could be either way round. Write its dates as "
                "2024-01-31, or set its type to category.",
                field="features",
            )
    return list(dict.fromkeys(wanted))


def _default_features(columns: dict[str, Column], target: Column) -> list[str]:
    others = [column for column in columns.values() if column is not target]
    if not others:
        raise UserError(
            "The dataset has only one column. Check its separator, or add columns to learn from.", field="features"
        )
    usable = [column.name for column in others if not column.left_out]
    if not usable:
        reasons = "; ".join(f"{quoted(column.name)} is {column.left_out}" for column in others[:REASONS_GIVEN])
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
