"""Does what a run's warning offers."""

from django.contrib.auth.models import User
from django.db import transaction

from webapp.errors import UserError, WrongState
from webapp.models import Comparison, Run, Status
from webapp.services import comparisons, listing, permissions, runs
from webapp.services.permissions import Action
from webapp.tasks.summary import Fix

RUNS_LOOKED_THROUGH = 20


@transaction.atomic
def apply(user: User, run: Run, code: str) -> Run | Comparison:
    """Train again with the fix's settings. A second press leads to the run that the first one made."""
    permissions.require(user, Action.TRAIN, run)
    offered = next((warning["fix"] for warning in run.warnings if warning["code"] == code), None)
    if offered is None:
        raise UserError("This run has no such warning, or no fix for it.", field="code")
    if run.dataset_id is None:
        raise WrongState("This run's dataset has been deleted. Upload it again to train.")
    fix = Fix.model_validate(offered)
    values = run.settings | fix.settings
    if fix.action == "all":
        return comparisons.try_all(user, values, beside=run)
    later = listing.items(user, Run).filter(dataset=run.dataset_id, created__gt=run.created)
    return runs.start(user, values, later.exclude(status__in=(Status.FAILED, Status.CANCELLED))[:RUNS_LOOKED_THROUGH])
