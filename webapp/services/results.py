"""Looking into a finished run: its result, figures, support vectors and model."""

from typing import Any

from django.contrib.auth.models import User

from webapp.errors import NotFound, UserError, validated
from webapp.figures import boundary, catalogue, learning, probabilities
from webapp.figures.plot_data import View
from webapp.figures.probabilities import GainsView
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
    """`options` are a `View` of the boundary or a `GainsView`. A run that has not finished may have one figure."""
    permissions.require(visitor, Action.VIEW, run)
    if options and name != "gains" and not permissions.allowed(visitor, Action.INSPECT, run):
        raise NotFound("A shared link shows only the figures as they were drawn.")
    if run.active and not options and (early := _early_figure(run, name)):
        return early
    if name not in jobs.finished(run).figures:
        raise NotFound(f"This run has no such figure. It has: {', '.join(run.figures)}.")
    if name == "boundary":
        return boundary.draw(loading.plot_data(run), validated(View, options or {}))
    if name == "gains":
        view = validated(GainsView, {"threshold": run.threshold} | (options or {}))
        return probabilities.gains(loading.plot_data(run), view)
    if options:
        raise UserError("Only the boundary and the gains take options.", field=next(iter(options)))
    return catalogue.KINDS[name].draw(loading.plot_data(run))


def _early_figure(run: Run, name: str) -> Figure | None:
    """The curve so far, or the boundary once it is drawn. The run may have finished since it was read."""
    run.refresh_from_db(fields=["live", "status", "figures", "result", "attempt", "stored_bytes"])
    if run.active and name in run.ready_figures:
        drawn: Figure | None = run.live
        return drawn
    if run.active and name == "online-accuracy":
        has_curve = run.live and not run.figures
        return learning.accuracy(Curve.model_validate(run.live) if has_curve else Curve(window=1, class_counts=[]))
    return None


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
    return download.as_json(loading.predictor(run), run.threshold)
