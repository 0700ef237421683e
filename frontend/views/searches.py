"""A search's page."""

from django.http import HttpRequest, HttpResponse, JsonResponse

from frontend.views.viewer import Viewer
from webapp.models import Search
from webapp.services import searches
from webapp.training.splits import defaults


def page(request: HttpRequest, viewer: Viewer[Search]) -> HttpResponse:
    """With an empty grid it cross-validates one setting, and shows each fold's score."""
    search = viewer.item
    tuning = search.grid != {}
    fold_scores = [] if tuning else [next(iter(fold.scores), None) for fold in search.fold_scores]
    sentence = defaults.describe_folds(defaults.Choice(search.settings["split"], search.settings["split_by"]))
    return viewer.render("search.html", {"fold_scores": fold_scores, "tuning": tuning, "folds_sentence": sentence})


def figure(request: HttpRequest, viewer: Viewer[Search], name: str) -> HttpResponse:
    """As Plotly JSON."""
    return JsonResponse(searches.figure(viewer.visitor, viewer.item, name))
