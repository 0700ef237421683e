from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from frontend.views.viewer import Viewer, linger, user_of
from webapp.errors import UserError
from webapp.models import Dataset, Prediction, Run
from webapp.services import access, predictions, results

MOST_FIELDS = 200


def form_context(run: Run) -> dict[str, Any]:
    found = results.subject(run)
    features = found.encoder.features
    fields = zip(features, found.typical_row().values(), strict=True) if len(features) <= MOST_FIELDS else []
    recent = (
        access.listing(Dataset, run.owner)
        .filter(status="succeeded", width__gte=len(features))
        .values_list("pk", "name", "columns")[:20]
    )
    datasets = [
        (key, name)
        for key, name, columns in recent
        if {column["name"] for column in columns} >= set(found.encoder.names)
    ]
    return {"try_fields": list(fields), "datasets": datasets}


@require_POST
def try_row(request: HttpRequest, viewer: Viewer[Run]) -> HttpResponse:
    predictor = results.subject(viewer.item).predictor
    row = {name: request.POST.get(f"value.{at}") or None for at, name in enumerate(predictor.manifest.encoder.names)}
    try:
        answer = predictions.answer(predictor, {"rows": [row]})
    except UserError as error:
        return viewer.render("parts/answer.html", {"error": error})
    return viewer.render("parts/answer.html", {"answer": answer})


@require_POST
def create(request: HttpRequest, viewer: Viewer[Run]) -> HttpResponse:
    linger(
        prediction := predictions.start(
            user_of(request), {"run": viewer.item.pk, "dataset": request.POST.get("dataset")}
        )
    )
    return redirect(prediction)


def page(request: HttpRequest, viewer: Viewer[Prediction]) -> HttpResponse:
    return viewer.render("prediction.html")


def download(request: HttpRequest, viewer: Viewer[Prediction]) -> HttpResponseBase:
    return predictions.download(viewer.item)
