"""A comparison's page."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from frontend.views.viewer import Viewer, user_of
from webapp import limits
from webapp.models import Comparison
from webapp.services import comparisons, leaderboards


@require_POST
def create(request: HttpRequest) -> HttpResponse:
    """From the runs that are ticked in the list."""
    chosen = request.POST.getlist("runs")
    if not 2 <= len(chosen) <= limits.COMPARED_RUNS:
        messages.info(request, f"Tick from 2 to {limits.COMPARED_RUNS} runs to compare.")
        return redirect("runs")
    return redirect(comparisons.create(user_of(request), {"runs": chosen}))


def _context(comparison: Comparison) -> dict[str, Any]:
    board = leaderboards.of(comparison)
    return {
        "board": board,
        "leader": board.entries[0] if board.entries else None,
        "second_metric": "balanced_accuracy" if board.metric == "accuracy" else "accuracy",
        "any_differ": any(entry.differences for entry in board.entries),
        "apart": any(entry.other_test_rows for entry in board.entries),
        "figures": comparisons.figure_names(board.runs),
        "active": any(run.active for run in board.runs),
    }


def page(request: HttpRequest, viewer: Viewer[Comparison]) -> HttpResponse:
    """The leaderboard, and the figures once every run has ended."""
    return viewer.render("comparison.html", _context(viewer.item))


def status(request: HttpRequest, viewer: Viewer[Comparison]) -> HttpResponse:
    """The leaderboard so far; when the last run ends, the page reloads."""
    context = _context(viewer.item)
    return viewer.render("parts/leaderboard.html", context) if context["active"] else HttpResponseClientRefresh()


def figure(request: HttpRequest, viewer: Viewer[Comparison], name: str) -> HttpResponse:
    """As Plotly JSON."""
    return JsonResponse(comparisons.figure(viewer.visitor, viewer.item, name))
