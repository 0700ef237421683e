"""Runs side by side."""

from collections import Counter
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from pydantic import Field

from solvers import registry
from webapp import limits
from webapp.errors import NotFound, UserError, validated
from webapp.figures import boundary, overlays
from webapp.figures.style import Figure
from webapp.models import Comparison, Dataset, Run
from webapp.schemas.base import LONGEST_NAME, Name, Request
from webapp.schemas.runs import RunRequest
from webapp.services import jobs, loading, permissions, runs
from webapp.services.permissions import Action, Visitor

NOT_COMPARED = {"parameters", "solver", "dataset", "test_dataset"}


class ComparisonRequest(Request):
    """Runs to put side by side."""

    runs: list[UUID] = Field(min_length=2, max_length=limits.COMPARED_RUNS)
    name: Name = ""


def create(user: User, values: Any) -> Comparison:
    """`values` are a `ComparisonRequest`."""
    request = validated(ComparisonRequest, values)
    chosen = [permissions.find(user, Action.COMPARE, Run, key, "runs") for key in dict.fromkeys(request.runs)]
    if len(chosen) < 2:
        raise UserError("Choose at least two different runs.", field="runs")
    return _save(user, request.name.strip() or f"Comparison of {len(chosen)} runs", chosen, [])


@transaction.atomic
def _save(user: User, name: str, chosen: list[Run], notes: list[str]) -> Comparison:
    comparison = Comparison.objects.create(owner=user, name=name[:LONGEST_NAME], notes=notes)
    comparison.runs.set(chosen)
    return comparison


@transaction.atomic
def try_all(user: User, values: Any, kind: str = "", common: dict[str, Any] | None = None) -> Comparison:
    """Every solver that suits the problem, on one split, at its defaults but for any `common` parameters it has."""
    request = validated(RunRequest, values)
    rows = jobs.finished(permissions.find(user, Action.TRAIN, Dataset, request.dataset, "dataset")).rows or 0
    started = []
    left_out = []
    if kind != "online":
        for name in registry.BUILT_IN:
            if name not in registry.names():
                left_out.append(f"{name} was left out, as it is not installed. The Solvers page says how to get it.")
    for name, solver in registry.discover().available.items():
        if kind and solver.kind != kind:
            continue
        if rows > solver.comfortable_rows:
            left_out.append(f"{name} was left out, as it is slow on more than {solver.comfortable_rows:,} rows.")
            continue
        parameters = {key: value for key, value in (common or {}).items() if key in solver.model_fields}
        try:
            started.append(runs.start(user, values | {"solver": name, "parameters": parameters, "name": ""}))
        except UserError as error:
            if error.code not in ("declined", "too_large"):
                raise
            left_out.append(f"{name} was left out. {error.message}")
    if not started:
        raise UserError(f"No solver takes this problem. {left_out[-1]}")
    name = request.name.strip() or f"All solvers at their defaults, for {started[0].settings['target']}"
    return _save(user, name, started, left_out)


def leaderboard(comparison: Comparison) -> list[Run]:
    """The most accurate first; then those with no test rows, and last the unfinished."""

    def place(run: Run) -> tuple[Any, ...]:
        accuracy = run.score["accuracy"] if run.score else 0
        return not run.succeeded, run.accuracy is None, -accuracy, run.created

    return sorted(comparison.runs.all(), key=place)


def labels(ranked: list[Run]) -> list[str]:
    """Short names for legends: the solver where that tells the runs apart."""
    uses = Counter(run.solver for run in ranked)
    return [run.solver if uses[run.solver] == 1 else f"{place}. {run.name}" for place, run in enumerate(ranked, 1)]


def differences(ranked: list[Run]) -> list[dict[str, Any]]:
    """For each run, those of its settings that another run has set otherwise."""
    settings = [{name: value for name, value in run.settings.items() if name not in NOT_COMPARED} for run in ranked]
    shown = []
    for run, own in zip(ranked, settings, strict=True):
        same_solver = [other.settings["parameters"] for other in ranked if other.solver == run.solver]
        shown.append(_differing(run.settings["parameters"], same_solver) | _differing(own, settings))
    return shown


def _differing(own: dict[str, Any], others: list[dict[str, Any]]) -> dict[str, Any]:
    return {name: value for name, value in own.items() if any(other.get(name) != value for other in others)}


def tested_apart(ranked: list[Run]) -> list[Run]:
    """The finished runs whose test rows are not the leader's."""
    keys = [(run, run.result["test_rows_key"]) for run in ranked if run.result]
    return [run for run, key in keys if key != keys[0][1]]


def figure_names(ranked: list[Run]) -> list[str]:
    """The overlays that apply, then each finished run's boundary."""
    done = [run for run in ranked if run.succeeded]
    applies = {
        "roc": any("roc" in run.figures and len(run.settings["classes"]) == 2 for run in done),
        "online-accuracy": any("online-accuracy" in run.figures for run in done),
    }
    return [name for name in overlays.KINDS if applies[name]] + [f"boundary-{run.pk}" for run in done]


def figure(visitor: Visitor, comparison: Comparison, name: str) -> Figure:
    """Whoever may view a comparison sees these, whether or not its runs are shared."""
    permissions.require(visitor, Action.VIEW, comparison)
    ranked = leaderboard(comparison)
    if name not in figure_names(ranked):
        raise NotFound("This comparison has no such figure.")
    if name in overlays.KINDS:
        named = zip(labels(ranked), ranked, strict=True)
        return overlays.KINDS[name]([(label, loading.plot_data(run)) for label, run in named if run.succeeded])
    return boundary.draw(loading.plot_data(next(run for run in ranked if name == f"boundary-{run.pk}")))
