from django.http import HttpRequest, HttpResponse, JsonResponse

from frontend.views.viewer import Viewer
from webapp.models import Search
from webapp.services import searches


def page(request: HttpRequest, viewer: Viewer[Search]) -> HttpResponse:
    folds = viewer.item.folds
    single = [fold.live["scores"][0] for fold in folds if fold.succeeded and fold.live and not viewer.item.grid]
    return viewer.render("search.html", {"fold_scores": single, "tuning": viewer.item.grid != {}})


def figure(request: HttpRequest, viewer: Viewer[Search], name: str) -> HttpResponse:
    return JsonResponse(searches.figure(viewer.item, name))
