"""What can be done to any kind of item."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from frontend.views.viewer import Viewer, user_of
from webapp.errors import WrongState
from webapp.models import Dataset, Job, Owned, Run, Search, Shareable
from webapp.services import access, deletion, sharing
from webapp.services.sharing import ShareRequest

RESULT_TABS = ["runs", "comparisons", "searches", "predictions"]


def listing(request: HttpRequest, model: type[Owned]) -> HttpResponse:
    query, team = request.GET, "team" in request.GET
    rows: Any = access.listing(model, user_of(request), query.get("search", ""), query.get("ordering", ""), team)
    if model is Dataset:
        rows = rows.defer("columns", "preview")
    if model in (Run, Search) and not team:
        rows = rows.annotate(dataset_name=F("dataset__name"))
    if model is Search:
        rows = rows.prefetch_related("parts")
    context = {
        "plural": model.plural,
        "tabs": RESULT_TABS if model.plural in RESULT_TABS else [],
        "page": Paginator(rows.select_related("owner"), 50).get_page(query.get("page")),
        "team": team,
        "has_team": issubclass(model, Shareable),
        "ordering": query.get("ordering") or "-created",
    }
    return render(request, "list.html", context)


def status(request: HttpRequest, viewer: Viewer[Job]) -> HttpResponse:
    return viewer.render("parts/progress.html") if viewer.item.active else HttpResponseClientRefresh()


@require_POST
def cancel(request: HttpRequest, viewer: Viewer[Job]) -> HttpResponse:
    try:
        access.cancel(viewer.item)
    except WrongState as error:
        messages.info(request, error.message)
    return redirect(viewer.item)


@require_POST
def edit(request: HttpRequest, viewer: Viewer[Owned]) -> HttpResponse:
    access.relabel(
        viewer.item, {"name": request.POST.get("name", "").strip() or None, "comment": request.POST.get("comment")}
    )
    return redirect(viewer.item)


@require_POST
def delete(request: HttpRequest, viewer: Viewer[Owned]) -> HttpResponse:
    """On the page, a dataset takes with it all that the user did not tick to keep."""
    kept = request.POST.getlist("keep")
    choices = {name: "keep" if name in kept else "delete" for name in deletion.Choices.model_fields}
    deletion.delete(viewer.item, choices)
    messages.info(request, f"Deleted {viewer.item.name}.")
    return redirect(viewer.item.plural)


def share(request: HttpRequest, viewer: Viewer[sharing.Shared]) -> HttpResponse:
    """The Share box, as the server has it after any change."""
    choices = {name: request.POST[name] or None for name in ShareRequest.model_fields if name in request.POST}
    stale = choices.get("link") == "yes" and viewer.item.link_is_open  # it must not change a link that has been sent
    if choices and not stale:
        sharing.share(viewer.item, choices)
    return viewer.render("parts/sharing.html")
