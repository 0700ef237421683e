"""Starting runs and searches."""

from typing import Any, TypeVar

from django.contrib.auth.models import User
from django.db import transaction

from solvers import registry
from webapp.errors import validated
from webapp.jobs import protocol
from webapp.models import Dataset, Fold, Run, Search
from webapp.services import access, datasets
from webapp.training import names, search, task
from webapp.training.settings import Name, RunSettings, SearchSettings, build_solver

Settings = TypeVar("Settings", bound=RunSettings)


class RunRequest(RunSettings):
    name: Name = ""


class SearchRequest(SearchSettings):
    name: Name = ""


def _resolved(user: User, request: Settings) -> tuple[Settings, dict[str, Any]]:
    """The checked settings, and the fields that a run and a search share."""
    dataset = access.finished(access.owned(Dataset, user, request.dataset, "dataset"))
    test = None
    if request.test_dataset:
        test = datasets.with_rows(access.owned(Dataset, user, request.test_dataset, "test_dataset"))
    test_columns = test.described if test and test.names_its_columns else None  # others are checked as they are read
    settings = task.resolve(request, dataset.described, dataset.target or "", test_columns)
    return settings, {"owner": user, "dataset": dataset, "test_dataset": test, "solver": settings.solver}


def _stored(settings: RunSettings) -> dict[str, Any]:
    return settings.model_dump(mode="json", exclude={"name"})


def start(user: User, values: Any) -> Run:
    """Check a run's settings, and queue it."""
    settings, shared = _resolved(user, validated(RunRequest, values))
    task.check_size(build_solver(settings.solver, settings.parameters), settings, shared["dataset"].by_name)
    access.check_room(user)
    name = settings.name.strip() or names.of_run(settings)
    run = Run.objects.create(**shared, name=name, settings=_stored(settings))
    protocol.submit(run)
    return run


def start_search(user: User, values: Any) -> Search:
    """Check a search's settings, and queue its folds."""
    settings, shared = _resolved(user, validated(SearchRequest, values))
    settings.grid = settings.grid and search.checked_grid(settings, settings.grid)
    search.require_a_trainable_point(settings, shared["dataset"].by_name)
    access.check_room(user, jobs=settings.folds + 1)
    name = settings.name.strip() or names.of_search(settings)
    with transaction.atomic():
        tuning = Search.objects.create(**shared, name=name, settings=_stored(settings))
        for number in range(settings.folds):
            Fold.objects.create(owner=user, name=f"Fold {number + 1}", parent=tuning, number=number)
        protocol.submit(tuning)
    return tuning


def describe_solvers() -> list[dict[str, Any]]:
    found = registry.discover()
    available = [
        {
            "name": name,
            "title": solver.title,
            "kind": solver.kind,
            "description": solver.advice(),
            "parameters": solver.model_json_schema(),
            "unavailable": None,
        }
        for name, solver in found.available.items()
    ]
    blank: dict[str, Any] = {"kind": None, "description": "", "parameters": {}}
    return available + [blank | {"name": name, "title": name, "unavailable": why} for name, why in found.broken.items()]
