"""Does what a run's page offers in one click."""

from typing import Any

from django.contrib.auth.models import User
from django.db import transaction

from webapp.errors import UserError, WrongState
from webapp.models import Comparison, Run, Status
from webapp.services import comparisons, listing, permissions, runs
from webapp.services.permissions import Action
from webapp.tasks.summary import Fix

RUNS_LOOKED_THROUGH = 20


def apply(user: User, run: Run, code: str) -> Run | Comparison:
    """Train again, or try all solvers, with the fix's settings."""
    permissions.require(user, Action.TRAIN, run)
    offered = next((warning["fix"] for warning in run.warnings if warning["code"] == code), None)
    if offered is None:
        raise UserError("This run has no such warning, or no fix for it.", field="code")
    fix = Fix.model_validate(offered)
    if fix.action == "all":
        return comparisons.try_all(user, _settings(run) | fix.settings, beside=run)
    return train_again(user, run, fix.settings)


@transaction.atomic
def train_again(user: User, run: Run, changes: dict[str, Any]) -> Run:
    """With some settings changed. A second press leads to the run that the first one made."""
    permissions.require(user, Action.TRAIN, run)
    later = listing.items(user, Run).filter(dataset=run.dataset_id, created__gt=run.created)
    sound = later.exclude(status__in=(Status.FAILED, Status.CANCELLED))
    return runs.start(user, _settings(run) | changes, sound[:RUNS_LOOKED_THROUGH])


def _settings(run: Run) -> dict[str, Any]:
    if run.dataset_id is None:
        raise WrongState("This run's dataset has been deleted. Upload it again to train.")
    return dict(run.settings)
