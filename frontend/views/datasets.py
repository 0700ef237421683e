"""A dataset's page, and its two forms."""

from typing import Any
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse, JsonResponse, QueryDict
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from frontend import cut_form, reading_form, split_form, training_form
from frontend.views.viewer import Viewer, user_of
from frontend.views.waiting import wait_briefly
from webapp.errors import UserError
from webapp.models import Dataset, Run
from webapp.services import comparisons, datasets, deletion, listing, permissions, predictions, runs, samples, searches
from webapp.services.permissions import Action
from webapp.tables.values import spelling

READING_SECONDS = 1.5
RECENT_RUNS = 8


@require_POST
def upload(request: HttpRequest) -> HttpResponse:
    """Answers the drop zone's script with the page to open. With `predict`, the file is for that run to label."""
    user = user_of(request)
    run = _run(request, Action.PREDICT, request.POST.get("predict"))
    options = cut_form.read_options(request.POST)
    dataset = datasets.upload(user, request.FILES.get("file"), {})
    wait_briefly(dataset, READING_SECONDS)
    dataset.refresh_from_db()
    if run and dataset.has_rows:
        try:
            prediction = predictions.start(user, {"run": run.pk, "dataset": dataset.pk} | options)
        except UserError:
            deletion.delete(user, dataset)
            raise
        wait_briefly(prediction)
        return JsonResponse({"url": prediction.get_absolute_url()})
    return JsonResponse({"url": dataset.get_absolute_url() + _to_predict(run, request.POST)})


def _to_predict(run: Run | None, form: QueryDict) -> str:
    """The query that keeps a prediction waiting, with its options, until its file has been read."""
    return f"?{urlencode({'predict': run.pk} | cut_form.carried(form))}" if run else ""


def _run(request: HttpRequest, action: Action, key: str | None) -> Run | None:
    return permissions.find(user_of(request), action, Run, key) if key else None


def page(request: HttpRequest, viewer: Viewer[Dataset]) -> HttpResponse:
    """The training form may start from an earlier run (`like`), a `sample`, or what it held before a re-reading."""
    values: dict[str, Any] = {}
    if earlier := _run(request, Action.TRAIN, request.GET.get("like")):
        values = dict(earlier.settings)
        if values["positive_class"] == spelling.in_order(values["classes"])[-1]:
            del values["positive_class"]  # the default, which would not suit another target
    elif any(column.name == request.GET.get("target") for column in viewer.item.described):
        values = training_form.read(request.GET, viewer.item) | {"split": None, "split_by": None}
        values |= split_form.read_if_chosen(request.GET)
    elif "sample" in request.GET:
        values = samples.named(request.GET["sample"]).settings
    return _show(viewer, values)


def _show(
    viewer: Viewer[Dataset],
    values: dict[str, Any],
    training_error: UserError | None = None,
    reading: tuple[dict[str, Any] | None, UserError | None] = (None, None),
) -> HttpResponse:
    dataset = viewer.item
    request = viewer.request
    run = _run(request, Action.PREDICT, request.GET.get("predict"))
    context = reading_form.context(dataset, *reading) | {"predict_with": run}
    context["reread_url"] = f"{viewer.base}reread/" + _to_predict(run, request.GET)
    context["dependents"] = deletion.dependents(dataset)
    if dataset.succeeded:
        context |= training_form.context(datasets.surveyed(dataset), values, training_error)
        context["runs"] = listing.items(user_of(request), Run).filter(dataset=dataset)[:RECENT_RUNS]
        context["preview_columns"] = dataset.described[: len(dataset.preview[0])]
    error = training_error or reading[1]
    return viewer.render("dataset.html", context, error.status if error else 200)


@require_POST
def train(request: HttpRequest, viewer: Viewer[Dataset]) -> HttpResponse:
    """Start what the form asks for, or show it again with the refusal."""
    values = training_form.read(request.POST, viewer.item)
    form = request.POST
    try:
        if not values["features"]:
            raise UserError("Tick at least one column to learn from.", field="features")
        return start(request, values)
    except UserError as error:
        return _show(viewer, values | {name: form.get(name) for name in ("grid", "widen", "folds")}, error)


def start(request: HttpRequest, values: dict[str, Any], beside: Run | None = None) -> HttpResponse:
    """Do what the pressed button says. A comparison includes the run that it was started `beside`."""
    user = user_of(request)
    form = request.POST
    action = request.POST.get("action")
    if action == "all":
        return redirect(comparisons.try_all(user, values, beside=beside))
    if action in ("tune", "validate"):
        grid = training_form.read_grid(form.get("grid", "")) if action == "tune" else {}
        folds = form.get("folds") or training_form.DEFAULTS["folds"]
        return redirect(searches.start(user, values | {"grid": grid, "widen": form.get("widen"), "folds": folds}))
    run = runs.start(user, values)
    wait_briefly(run)
    return redirect(run)


@require_POST
def reread(request: HttpRequest, viewer: Viewer[Dataset]) -> HttpResponse:
    """Read the upload again, and carry the training form's choices over."""
    changes = reading_form.read(request.POST, viewer.item)
    try:
        wait_briefly(datasets.reread(user_of(request), viewer.item, changes), READING_SECONDS)
    except UserError as error:
        return _show(viewer, {}, reading=(changes, error))
    carried = QueryDict(request.POST.get("training"), mutable=True)
    if run := _run(request, Action.PREDICT, request.GET.get("predict")):
        carried.update({"predict": str(run.pk)} | cut_form.carried(request.GET))
    return redirect(f"{viewer.base}?{carried.urlencode()}".removesuffix("?"))


def split(request: HttpRequest, viewer: Viewer[Dataset]) -> HttpResponse:
    """The form's choice of split with its reason, after a change to anything that they depend on."""
    values = {name: request.GET.get(name) for name in ("target", "shuffle", "test_dataset")}
    values |= split_form.read_if_chosen(request.GET)
    return viewer.render("parts/split.html", split_form.context(datasets.surveyed(viewer.item), values))


def classes(request: HttpRequest, viewer: Viewer[Dataset]) -> HttpResponse:
    """The form's list of classes, for a newly chosen target."""
    context = training_form.classes_context(viewer.item, {"target": request.GET.get("target")})
    return render(request, "parts/classes.html", context | {"swapped": True})
