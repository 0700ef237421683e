"""Finds the task for a target, or for a stored model."""

from webapp.errors import WrongState
from webapp.tables.columns.column import Column
from webapp.tasks.base import Task
from webapp.tasks.classification import Classification

TASKS: list[type[Task]] = [Classification]


def for_target(column: Column) -> type[Task]:
    """The first task that suits the column. If none does, the first, whose `resolve` says why not."""
    return next((task for task in TASKS if task.suits(column)), TASKS[0])


def named(name: str) -> type[Task]:
    """The task that a stored model names."""
    for task in TASKS:
        if task.name == name:
            return task
    raise WrongState(f"This model is for {name}, from a newer Marginlab. Upgrade Marginlab to open it.")
