"""Looking into a finished run: its result, figures, support vectors and model."""

from typing import Any

from django.contrib.auth.models import User

from webapp.errors import NotFound, UserError, validated
from webapp.figures import boundary, catalogue, learning
from webapp.figures.plot_data import View
from webapp.figures.style import Figure
from webapp.models import Run
from webapp.predicting import download
from webapp.services import jobs, loading, permissions
from webapp.services.permissions import Action, Visitor
from webapp.services.support_vectors import SupportVectorList
from webapp.tasks.curve import Curve
from webapp.tasks.summary import Summary


def result(visitor: Visitor, run: Run) -> Summary:
    """As its task's own type of result."""
    permissions.require(visitor, Action.VIEW, run)
    found: Summary = loading.plot_data(run).result
    return found


def figure(visitor: Visitor, run: Run, name: str, options: dict[str, Any] | None = None) -> Figure:
    """`options` are a `View` of the boundary. A run that is still learning online has its curve so far."""
    permissions.require(visitor, Action.VIEW, run)
    if options and not permissions.allowed(visitor, Action.INSPECT, run):
        raise NotFound("A shared link shows only the figures as they were drawn.")
    if run.active and name == "online-accuracy":
        return learning.accuracy(Curve.model_validate(run.live) if run.live else Curve(window=1, class_counts=[]))
    if name not in jobs.finished(run).figures:
        raise NotFound(f"This run has no such figure. It has: {', '.join(run.figures)}.")
    if name == "boundary":
        return boundary.draw(loading.plot_data(run), validated(View, options or {}))
    if options:
        raise UserError("Only the boundary figure takes options.", field=next(iter(options)))
    return catalogue.KINDS[name].draw(loading.plot_data(run))


def slice_features(visitor: Visitor, run: Run) -> list[str]:
    """Those between which the boundary can be sliced, best first. Empty if the plane already shows everything."""
    permissions.require(visitor, Action.INSPECT, run)
    data = loading.plot_data(run)
    return [] if data.is_flat else data.ranked_axes


def support_vectors(visitor: Visitor, run: Run, ordering: str = "") -> SupportVectorList:
    """Empty for a model that is no SVM."""
    permissions.require(visitor, Action.VIEW, run)
    data = loading.plot_data(run)
    return SupportVectorList(data.evidence.support_vectors, data.task.class_names, ordering or "row")


def model(user: User, run: Run) -> dict[str, Any]:
    """The download."""
    permissions.require(user, Action.DOWNLOAD, run)
    return download.as_json(loading.predictor(run))
