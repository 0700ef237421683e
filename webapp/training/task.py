"""Checks a run's settings against a dataset's description, and fills in the rest, without reading a row."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TypeVar

import numpy as np

from solvers import Declined, OnlineSolver, Problem
from solvers.batch_host import largest_part
from solvers.registry import AnySolver
from webapp import limits
from webapp.errors import TooLarge, UserError, listed, quoted
from webapp.tables import encoding, spelling
from webapp.tables.columns import Column
from webapp.training.settings import RunSettings, build_solver

Settings = TypeVar("Settings", bound=RunSettings)


@contextmanager
def declines_as_errors() -> Iterator[None]:
    try:
        yield
    except Declined as error:
        raise UserError(str(error), field="solver", code="declined") from None


def resolve(settings: Settings, columns: list[Column], suggested: str, test_columns: list[Column] | None) -> Settings:
    solver = build_solver(settings.solver, settings.parameters)
    by_name = {column.name: column for column in columns}
    target = _column(by_name, settings.target or suggested, "target")
    sizes = _class_sizes(target, settings.classes)
    features = _features(by_name, target, settings.features)
    if test_columns is not None:
        _check_test_columns({column.name: column for column in test_columns}, [*features, target.name])
    fraction = 0 if settings.test_dataset else settings.test_fraction
    resolved = {
        "parameters": solver.model_dump(mode="json"),
        "target": target.name,
        "features": features,
        "classes": list(sizes),
        "positive_class": positive_class(list(sizes), settings.positive_class),
        "test_fraction": fraction,
    }
    return settings.model_copy(update=resolved)


def _column(columns: dict[str, Column], name: str, field: str) -> Column:
    if name not in columns:
        raise UserError(f"The dataset has no column {quoted(name)}. It has {listed(columns, 12)}.", field=field)
    return columns[name]


def _class_sizes(target: Column, wanted: list[str] | None) -> dict[str, int]:
    counts, name = target.counts, quoted(target.name)
    if target.type == "number" and (counts is None or (not target.whole and len(counts) > 20)):
        raise UserError(
            f"{name} holds measurements, not classes, and Marginlab predicts classes. Choose another target, "
            "or add a column that groups the values into bands such as low and high.",
            field="target",
        )
    if counts is not None and wanted is not None:
        kept = {_known_class(list(counts), label, "classes") for label in wanted}
        counts = {label: counts[label] for label in kept}
    if counts is None or len(counts) > limits.CLASSES:
        raise UserError(
            f"{name} has more than {limits.CLASSES} different values, too many to be classes. Choose another target.",
            field="target",
        )
    if len(counts) < 2:
        found = f"only one class, {listed(counts)}" if counts else "no classes"
        way_out = (
            "Keep at least two." if wanted is not None else "Choose another target, or add rows of a second class."
        )
        raise UserError(f"{name} has {found}, to train on. {way_out}", field="target" if wanted is None else "classes")
    return {label: counts[label] for label in spelling.in_order(counts)}


def _known_class(classes: list[str], label: str, field: str) -> str:
    if (at := spelling.Vocabulary(classes).find(label)) < 0:
        raise UserError(f"There is no class {quoted(label)}. The classes are {listed(classes, 12)}.", field=field)
    return classes[at]


def positive_class(classes: list[str], wanted: str | None) -> str | None:
    if len(classes) == 2:
        return classes[1] if wanted is None else _known_class(classes, wanted, "positive_class")
    if wanted is not None:
        raise UserError(
            "Only a task of two classes has a positive class. Keep two, or omit it.", field="positive_class"
        )
    return None


def model_order(classes: list[str], positive: str | None) -> list[str]:
    """The classes as a model numbers them: the positive one last."""
    return sorted(classes, key=lambda label: label == positive)


def _features(columns: dict[str, Column], target: Column, wanted: list[str] | None) -> list[str]:
    if wanted is not None:
        if target.name in wanted:
            raise UserError(f"{quoted(target.name)} is the target, so it cannot be a feature too.", field="features")
        for column in (_column(columns, name, "features") for name in wanted):
            if column.type == "date" and not column.date_format:
                raise UserError(
                    f"In {quoted(column.name)}, day and month could be either way round. Write its dates as "
                    "2024-01-31, or set its type to category.",
                    field="features",
                )
        return list(dict.fromkeys(wanted))
    others = [column for column in columns.values() if column is not target]
    if usable := [column.name for column in others if not column.left_out]:
        return usable
    reasons = "; ".join(f"{quoted(column.name)} is {column.left_out}" for column in others[:5])
    raise UserError(
        f"No column is left to learn from: {reasons}. Choose features to use them anyway."
        if others
        else "The dataset has only one column. Check its separator, or add columns to learn from.",
        field="features",
    )


def _check_test_columns(columns: dict[str, Column], needed: list[str]) -> None:
    if absent := [name for name in needed if name not in columns]:
        raise UserError(
            f"The test dataset lacks the column {listed(absent)}. Give both files the same header.",
            field="test_dataset",
        )


def _width(column: Column) -> int:
    if column.type == "number" or column.date_format:
        return 1
    return min(column.distinct or encoding.MOST_CATEGORIES, encoding.MOST_CATEGORIES) + (column.missing > 0)


def check_size(solver: AnySolver, settings: RunSettings, columns: Mapping[str, Column]) -> None:
    """Refuse a solver that cannot take all the training rows. `settings` are resolved."""
    width = sum(_width(columns[name]) for name in settings.features or [])
    encoding.check_width(width)
    sizes = np.array(list(_class_sizes(columns[settings.target or ""], settings.classes).values()))
    online, rows = isinstance(solver, OnlineSolver), int(sizes.sum())
    most = limits.ONLINE_MATRIX_CELLS if online else limits.BATCH_MATRIX_CELLS
    if rows * width > most:
        raise TooLarge(
            f"{rows:,} rows of {width:,} encoded features are over this solver's limit of {most:,} values. "
            f"Use fewer features or rows{'' if online else ', or an online solver'}.",
            field="features",
        )
    seen = rows if online else largest_part(sizes)
    problem = Problem(int(seen * (1 - settings.test_fraction)), width, weighted=settings.class_weight != "none")
    check_solver(solver, problem, len(sizes))


def check_solver(solver: AnySolver, problem: Problem, classes: int) -> None:
    with declines_as_errors():
        solver.check(problem)
    if isinstance(solver, OnlineSolver):
        one = sum(array.nbytes for array in solver.start(problem.features + solver.fit_intercept).values())
        if one * (1 if classes == 2 else classes) > limits.ONLINE_STATE_BYTES:
            raise TooLarge(
                f"The model would be over the limit of {limits.ONLINE_STATE_BYTES // limits.MB} MB. "
                "Use fewer features or classes, or a diagonal covariance.",
                field="solver",
            )
