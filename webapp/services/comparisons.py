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
from webapp.figures import overlays
from webapp.figures.style import Figure
from webapp.models import Comparison, Dataset, Run
from webapp.services import access, results, runs
from webapp.training.settings import Name, Request

NOT_COMPARED = {"parameters", "solver", "dataset", "test_dataset"}


class ComparisonRequest(Request):
    runs: list[UUID] = Field(min_length=2, max_length=limits.COMPARED_RUNS)
    name: Name = ""


def create(user: User, values: Any) -> Comparison:
    request = validated(ComparisonRequest, values)
    chosen = [access.owned(Run, user, key, "runs") for key in dict.fromkeys(request.runs)]
    if len(chosen) < 2:
        raise UserError("Choose at least two different runs.", field="runs")
    return _save(user, request.name.strip() or f"Comparison of {len(chosen)} runs", chosen, [])


@transaction.atomic
def _save(user: User, name: str, chosen: list[Run], notes: list[str]) -> Comparison:
    comparison = Comparison.objects.create(owner=user, name=name[:200], notes=notes)
    comparison.runs.set(chosen)
    return comparison


@transaction.atomic
def try_all(user: User, values: Any, kind: str = "", common: dict[str, Any] | None = None) -> Comparison:
    """Every solver that suits the problem, on one split, at its defaults but for any `common` parameters it has."""
    request = validated(runs.RunRequest, values)
    rows = access.finished(access.owned(Dataset, user, request.dataset, "dataset")).rows or 0
    started = []
    missing = [name for name in registry.BUILT_IN if name not in registry.names() and kind != "online"]
    left_out = [
        f"{name} was left out, as it is not installed. The Solvers page says how to get it." for name in missing
    ]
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
    return sorted(
        comparison.runs.all(),
        key=lambda run: (not run.succeeded, run.accuracy is None, -(run.score or {}).get("accuracy", 0), run.created),
    )


def labels(ranked: list[Run]) -> list[str]:
    """Short names for legends: the solver where that tells the runs apart."""
    uses = Counter(run.solver for run in ranked)
    return [run.solver if uses[run.solver] == 1 else f"{place}. {run.name}" for place, run in enumerate(ranked, 1)]


def differences(ranked: list[Run]) -> list[dict[str, Any]]:
    """For each run, those of its settings that another run has set otherwise."""
    settings = [{k: v for k, v in run.settings.items() if k not in NOT_COMPARED} for run in ranked]
    shown = []
    for run, own in zip(ranked, settings, strict=True):
        peers = [other.settings["parameters"] for other in ranked if other.solver == run.solver]
        parameters = {k: v for k, v in run.settings["parameters"].items() if any(peer.get(k) != v for peer in peers)}
        shown.append(parameters | {k: v for k, v in own.items() if any(other.get(k) != v for other in settings)})
    return shown


def tested_apart(ranked: list[Run]) -> list[Run]:
    """The finished runs whose test rows are not the leader's."""
    keys = [(run, run.result["test_rows_key"]) for run in ranked if run.result]
    return [run for run, key in keys if key != keys[0][1]]


def figure_names(ranked: list[Run]) -> list[str]:
    done = [run for run in ranked if run.succeeded]
    applies = {
        "roc": any("roc" in run.figures and len(run.settings["classes"]) == 2 for run in done),
        "online-accuracy": any("online-accuracy" in run.figures for run in done),
    }
    return [name for name in overlays.KINDS if applies[name]] + [f"boundary-{run.pk}" for run in done]


def figure(comparison: Comparison, name: str) -> Figure:
    ranked = leaderboard(comparison)
    if name not in figure_names(ranked):
        raise NotFound("This comparison has no such figure.")
    if name in overlays.KINDS:
        named = zip(labels(ranked), ranked, strict=True)
        return overlays.KINDS[name]([(label, results.subject(run)) for label, run in named if run.succeeded])
    return results.figure(next(run for run in ranked if name == f"boundary-{run.pk}"), "boundary")
