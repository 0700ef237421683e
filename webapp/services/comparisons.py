"""Runs side by side."""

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
from webapp.services import jobs, leaderboards, loading, permissions, runs
from webapp.services.permissions import Action, Visitor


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
def try_all(
    user: User, values: Any, kind: str = "", common: dict[str, Any] | None = None, beside: Run | None = None
) -> Comparison:
    """Every solver that suits the problem, on one split, at its defaults but for any `common` parameters it has.

    A finished run that they are put `beside` is listed too, and is not trained again.
    """
    finished = [beside] if beside and beside.succeeded else []
    for run in finished:
        permissions.require(user, Action.COMPARE, run)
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
            started.append(runs.start(user, values | {"solver": name, "parameters": parameters, "name": ""}, finished))
        except UserError as error:
            if error.code not in ("declined", "too_large"):
                raise
            left_out.append(f"{name} was left out. {error.message}")
    if not started:
        raise UserError(f"No solver takes this problem. {left_out[-1]}")
    name = request.name.strip() or f"All solvers at their defaults, for {started[0].settings['target']}"
    return _save(user, name, started + finished, left_out)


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
    board = leaderboards.of(comparison)
    if name not in figure_names(board.runs):
        raise NotFound("This comparison has no such figure.")
    if name in overlays.KINDS:
        done = [entry for entry in board.entries if entry.run.succeeded]
        return overlays.KINDS[name]([(entry.label, loading.plot_data(entry.run)) for entry in done])
    return boundary.draw(loading.plot_data(next(run for run in board.runs if name == f"boundary-{run.pk}")))
