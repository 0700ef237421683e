"""Predicting from a run's page."""

from typing import Any, Literal
from uuid import UUID

from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from frontend import cut_form, reasons
from frontend.formatting import as_percentage
from frontend.views.viewer import Viewer, user_of
from frontend.views.waiting import wait_briefly
from webapp.errors import UserError, validated
from webapp.models import Dataset, Prediction, Run, Status
from webapp.schemas.base import Request
from webapp.services import listing, predictions

MOST_FIELDS = 200
DATASETS_LOOKED_AT = 20


class _Point(Request):
    row: int
    side: Literal["train", "test"]


def form_context(user: User, run: Run) -> dict[str, Any]:
    """For parts/try_row.html and parts/predict_file.html."""
    names = predictions.feature_names(user, run)
    return {
        "try_fields": predictions.typical_row(user, run) if len(names) <= MOST_FIELDS else [],
        "datasets": _datasets_with(user, set(names)),
    }


def _datasets_with(user: User, needed: set[str]) -> list[tuple[UUID, str]]:
    """The id and name of each recent dataset that has these columns."""
    wide_enough = listing.items(user, Dataset).filter(status=Status.SUCCEEDED, width__gte=len(needed))
    recent = wide_enough.values_list("pk", "name", "columns")[:DATASETS_LOOKED_AT]
    return [(key, name) for key, name, columns in recent if needed <= {column["name"] for column in columns}]


@require_POST
def try_row(request: HttpRequest, viewer: Viewer[Run]) -> HttpResponse:
    """The form's fields are numbered in the order of the model's features."""
    user = user_of(request)
    names = predictions.feature_names(user, viewer.item)
    row = {name: request.POST.get(f"value.{at}") or None for at, name in enumerate(names)}
    try:
        options = cut_form.read_options(request.POST) | {"explain": "importance" in (viewer.item.result or {})}
        answer = predictions.predict(user, viewer.item, {"rows": [row]} | options)
    except UserError as error:
        return viewer.render("parts/answer.html", {"error": error})
    return viewer.render("parts/answer.html", reasons.context(answer))


def why(request: HttpRequest, viewer: Viewer[Run]) -> HttpResponse:
    """The reasons for a point on the plot."""
    point = validated(_Point, request.GET.dict())
    answer = predictions.explain_point(viewer.visitor, viewer.item, point.row, point.side == "test")
    side = "test" if point.side == "test" else "training"
    return viewer.render("parts/answer.html", reasons.context(answer) | {"row": point.row, "side": side})


@require_POST
def create(request: HttpRequest, viewer: Viewer[Run]) -> HttpResponse:
    """Predict one of the user's datasets."""
    values = {"run": viewer.item.pk, "dataset": request.POST.get("dataset")} | cut_form.read_options(request.POST)
    prediction = predictions.start(user_of(request), values)
    wait_briefly(prediction)
    return redirect(prediction)


def page(request: HttpRequest, viewer: Viewer[Prediction]) -> HttpResponse:
    """Its progress, or its first rows."""
    prediction = viewer.item
    chosen = dict(prediction.options)
    if chosen.get("threshold") is not None:
        chosen["cut"] = as_percentage(chosen["threshold"])
    notes = [note for note in prediction.notes if note not in prediction.doubts]
    return viewer.render("prediction.html", {"chosen": chosen, "notes": notes})


def download(request: HttpRequest, viewer: Viewer[Prediction]) -> HttpResponseBase:
    """The user's file, with the answers added."""
    return predictions.download(user_of(request), viewer.item)
