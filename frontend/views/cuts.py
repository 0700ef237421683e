"""The cut on a run's page."""

from typing import Any

from django.http import HttpRequest, HttpResponse, QueryDict
from django.views.decorators.http import require_POST

from frontend import cut_form
from frontend.views.viewer import Viewer, user_of
from webapp.errors import UserError
from webapp.models import Run
from webapp.services import cuts
from webapp.tasks.cuts import Cut


def context(viewer: Viewer[Run], cut: Cut) -> dict[str, Any]:
    """For parts/cut_outcome.html."""
    saved = viewer.item.cut
    found: dict[str, Any] = {"cut": cut, "flagged_share": cut.flagged / cut.rows}
    found["is_saved"] = saved is not None and saved["choice"] == cut.choice.model_dump(exclude_none=True)
    if cut.choice.among:
        found["expected"] = round(cut.choice.among * cut.flagged / cut.rows)
    return found


def outcome(request: HttpRequest, viewer: Viewer[Run]) -> HttpResponse:
    """What the form's cut would do."""
    return _show(viewer, request.GET)


@require_POST
def save(request: HttpRequest, viewer: Viewer[Run]) -> HttpResponse:
    """Save the form's cut, or `forget` the saved one."""
    if "forget" in request.POST:
        cuts.forget(user_of(request), viewer.item)
        return viewer.render("parts/cut_outcome.html", context(viewer, cuts.evaluate(viewer.visitor, viewer.item)))
    return _show(viewer, request.POST, saving=True)


def _show(viewer: Viewer[Run], form: QueryDict, saving: bool = False) -> HttpResponse:
    try:
        choice = cut_form.read(form)
        if saving:
            cut = cuts.save(user_of(viewer.request), viewer.item, choice)
        else:
            cut = cuts.evaluate(viewer.visitor, viewer.item, choice)
    except UserError as error:
        advice = cut_form.ADVICE[cut_form.way(form)] if error.fields else error.message
        return viewer.render("parts/cut_outcome.html", {"advice": advice})
    return viewer.render("parts/cut_outcome.html", context(viewer, cut))
