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
from webapp.models.search import FOLDS
from webapp.services import deletion, jobs, listing, naming, sharing
from webapp.services.sharing import ShareRequest

ITEMS_A_PAGE = 50
RESULT_TABS = ["runs", "comparisons", "searches", "predictions"]


def page(request: HttpRequest, model: type[Owned]) -> HttpResponse:
    """One page of a list, searched and sorted."""
    query = request.GET
    team = "team" in request.GET
    rows: Any = listing.items(user_of(request), model, query.get("search", ""), query.get("ordering", ""), team)
    if model is Dataset:
        rows = rows.defer("columns", "preview")
    if model in (Run, Search) and not team:
        rows = rows.annotate(dataset_name=F("dataset__name"))
    if model is Search:
        rows = rows.prefetch_related(FOLDS).select_related("refit").defer("refit__blocks")
    context = {
        "plural": model.plural,
        "tabs": RESULT_TABS if model.plural in RESULT_TABS else [],
        "page": Paginator(rows.select_related("owner"), ITEMS_A_PAGE).get_page(query.get("page")),
        "team": team,
        "has_team": issubclass(model, Shareable),
        "ordering": query.get("ordering") or "-created",
    }
    return render(request, "list.html", context)


def status(request: HttpRequest, viewer: Viewer[Job]) -> HttpResponse:
    """A job's progress; when it ends, the page reloads."""
    return viewer.render("parts/progress.html") if viewer.item.active else HttpResponseClientRefresh()


@require_POST
def cancel(request: HttpRequest, viewer: Viewer[Job]) -> HttpResponse:
    """If the job has just ended, a message says so."""
    try:
        jobs.cancel(user_of(request), viewer.item)
    except WrongState as error:
        messages.info(request, error.message)
    return redirect(viewer.item)


@require_POST
def edit(request: HttpRequest, viewer: Viewer[Owned]) -> HttpResponse:
    """A blank name leaves the old one."""
    changes = {"name": request.POST.get("name", "").strip() or None, "comment": request.POST.get("comment")}
    naming.change(user_of(request), viewer.item, changes)
    return redirect(viewer.item)


@require_POST
def delete(request: HttpRequest, viewer: Viewer[Owned]) -> HttpResponse:
    """On the page, a dataset takes with it all that the user did not tick to keep."""
    kept = request.POST.getlist("keep")
    choices = {name: "keep" if name in kept else "delete" for name in deletion.Choices.model_fields}
    deletion.delete(user_of(request), viewer.item, choices)
    messages.info(request, f"Deleted {viewer.item.name}.")
    return redirect(viewer.item.plural)


def share(request: HttpRequest, viewer: Viewer[sharing.Shared]) -> HttpResponse:
    """The Share box, as the server has it after any change."""
    choices = {name: request.POST[name] or None for name in ShareRequest.model_fields if name in request.POST}
    stale = choices.get("link") == "yes" and viewer.item.link_is_open  # it must not change a link that has been sent
    if choices and not stale:
        sharing.share(user_of(request), viewer.item, choices)
    return viewer.render("parts/sharing.html")
