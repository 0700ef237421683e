"""Starting runs and searches."""

from typing import Any, TypeVar

from django.contrib.auth.models import User
from django.db import transaction

from solvers import registry
from webapp.errors import validated
from webapp.jobs import protocol
from webapp.models import Dataset, Fold, Run, Search
from webapp.services import access
from webapp.training import search, task
from webapp.training.settings import Name, RunSettings, SearchSettings

Settings = TypeVar("Settings", bound=RunSettings)


class RunRequest(RunSettings):
    name: Name = ""


class SearchRequest(SearchSettings):
    name: Name = ""


def _resolved(user: User, request: Settings) -> tuple[Settings, dict[str, Any]]:
    """The checked settings, and the fields that a run and a search share."""
    dataset = access.finished(access.owned(Dataset, user, request.dataset, "dataset"))
    test = (
        access.finished(access.owned(Dataset, user, request.test_dataset, "test_dataset"))
        if request.test_dataset
        else None
    )
    settings = task.resolve(request, dataset.described, dataset.target or "", test.described if test else None)
    return settings, {"owner": user, "dataset": dataset, "test_dataset": test, "solver": settings.solver}


def _stored(settings: RunSettings) -> dict[str, Any]:
    return settings.model_dump(mode="json", exclude={"name"})


def _default_name(settings: RunSettings, prefix: str = "") -> str:
    """Without the file's name, since a shared page shows this one."""
    usual = registry.get(settings.solver)().model_dump(mode="json")
    changed = [
        f", {name} {f'{value:g}' if isinstance(value, float) else value}"
        for name, value in settings.parameters.items()
        if value != usual[name]
    ]
    return f"{prefix}{settings.solver} for {settings.target}{''.join(changed[:3])}"[:200]


def start(user: User, values: Any) -> Run:
    settings, shared = _resolved(user, validated(RunRequest, values))
    access.check_room(user)
    name = settings.name.strip() or _default_name(settings)
    run = Run.objects.create(**shared, name=name, settings=_stored(settings))
    protocol.submit(run)
    return run


def start_search(user: User, values: Any) -> Search:
    settings, shared = _resolved(user, validated(SearchRequest, values))
    settings.grid = settings.grid and search.checked_grid(settings, settings.grid)
    access.check_room(user, jobs=settings.folds + 1)
    verb = "Cross-validated" if settings.grid == {} else "Tuned"
    name = settings.name.strip() or _default_name(settings, f"{verb} ")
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
