"""Trying a cut between a run's two classes, and saving one."""

from typing import Any

from django.contrib.auth.models import User

from webapp.errors import UserError, WrongState, validated
from webapp.models import Run
from webapp.predicting.predictor import RETRAIN, TWO_CLASSES_ONLY
from webapp.schemas.predictions import CutChoice
from webapp.services import loading, permissions
from webapp.services.permissions import Action, Visitor
from webapp.tasks import cuts
from webapp.tasks.cuts import Cut


def evaluate(visitor: Visitor, run: Run, values: Any = None) -> Cut:
    """What a `CutChoice` would do; with none, the saved one, or else the model's own."""
    permissions.require(visitor, Action.VIEW, run)
    data = loading.plot_data(run)
    evidence = data.evidence
    if len(data.task.class_names) != 2:
        raise UserError(TWO_CLASSES_ONLY)
    if evidence.tally is None or evidence.training_tally is None:
        raise WrongState(RETRAIN)
    if not values and run.cut:
        values = run.cut["choice"]
    choice = validated(CutChoice, values or {})
    if choice.capacity and not choice.among:
        choice.among = evidence.series.rows
    return cuts.evaluate(choice, data.result.threshold, evidence.training_tally, evidence.tally)


def save(user: User, run: Run, values: Any) -> Cut:
    """Make a `CutChoice` that of every prediction that gives no threshold of its own."""
    permissions.require(user, Action.EDIT, run)
    if validated(CutChoice, values).way == "model":
        raise UserError("Give a threshold, or both costs, or a capacity.", field="threshold")
    cut = evaluate(user, run, values)
    run.cut = {"threshold": cut.threshold, "choice": cut.choice.model_dump(exclude_none=True)}
    run.save(update_fields=["cut"])
    return cut


def forget(user: User, run: Run) -> None:
    """Go back to the model's own cut."""
    permissions.require(user, Action.EDIT, run)
    run.cut = None
    run.save(update_fields=["cut"])
