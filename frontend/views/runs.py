"""A run's page, and what can be done from it."""

from pathlib import Path
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST

from frontend import parameter_form, snippets, verdict, weight_form
from frontend.views import cuts as cut_views
from frontend.views import datasets, predictions, system
from frontend.views.viewer import AS_BY_LINK, Viewer, user_of
from frontend.views.waiting import wait_briefly
from solvers import registry
from webapp.errors import UserError
from webapp.figures import catalogue
from webapp.models import Run
from webapp.predicting.predictor import RETRAIN
from webapp.schemas.runs import RunSettings
from webapp.services import curves, cuts, fixes, links, results
from webapp.services.permissions import Action
from webapp.tasks import class_scores
from webapp.tasks.class_scores import Result
from webapp.training import advice
from webapp.training.importance import LEADING_COLUMNS

STATIC = Path(__file__).parent.parent / "static" / "marginlab"
VECTORS_A_PAGE = 10
FEW_CLASSES = 7
LONGEST_ROW_NUMBER = 12


def page(request: HttpRequest, viewer: Viewer[Run]) -> HttpResponse:
    """Its progress, its failure or its result."""
    return _show(viewer, viewer.item.settings, None)


def _show(viewer: Viewer[Run], settings: dict[str, Any], error: UserError | None) -> HttpResponse:
    """The form to train again holds these settings."""
    run = viewer.item
    context = _description(run)
    if run.succeeded:
        context |= _findings(viewer)
        if viewer.may(Action.INSPECT):
            context["slice_features"] = results.slice_features(viewer.visitor, run)
        if viewer.may(Action.PREDICT):
            context |= predictions.form_context(user_of(viewer.request), run)
    if viewer.may(Action.TRAIN) and not run.active:
        context |= parameter_form.context(settings["solver"], settings["parameters"], error.fields if error else {})
        context |= weight_form.context(settings["class_weight"], settings["classes"])
        context["metric"] = settings["metric"]
        context["training_error"] = error
        context["snippet"] = snippets.for_run(run, links.origin(viewer.request))
    return viewer.render("run.html", context, error.status if error else 200)


def _description(run: Run) -> dict[str, Any]:
    parameters = run.resolved["parameters"]
    solver = registry.discover().available.get(run.solver)
    if solver is None:
        return {"solver_title": run.solver, "parameters": parameters, "online": False}
    chosen = solver.model_construct(**parameters)
    effective = {name: parameters[name] for name in solver.model_fields if name in parameters and chosen.applies(name)}
    return {"solver_title": solver.title, "parameters": effective, "online": solver.kind == "online"}


def _findings(viewer: Viewer[Run]) -> dict[str, Any]:
    run = viewer.item
    result = results.result(viewer.visitor, run)
    assert isinstance(result, Result)
    score = result.test or result.train
    search = run.searches.first()
    tuned = bool(result.choices or (search and search.grid))
    importance = result.importance or {}
    rows = result.train.rows + (result.test.rows if result.test else 0)
    found = _vector_page(viewer) | {
        "result": result,
        "score": score,
        "verdict": verdict.sentence(result),
        "guessing_loss": class_scores.guessing_loss([each.rows for each in score.per_class]),
        "confusion_look": "large" if len(result.classes) > FEW_CLASSES else "low",
        "tuning": search,
        "important_columns": list(importance.items())[:LEADING_COLUMNS],
        "nothing_matters": len(importance) > 1 and len(set(importance.values())) == 1,
        "retrain_note": RETRAIN,
        "leading_columns": list((result.distance or {}).items())[:LEADING_COLUMNS],
        "advice": advice.next_steps(result, RunSettings(**run.settings), tuned),
        "titles": {name: catalogue.KINDS[name].title for name in run.figures},
        "figures": catalogue.by_section(run.figures),
    }
    if result.threshold is not None:
        found |= cut_views.context(viewer, cuts.evaluate(viewer.visitor, run))
        found |= {"all_rows": rows, "usual_capacity": max(1, rows // 10), "sought": verdict.likely_sought(result)}
    return found


def _vector_page(viewer: Viewer[Run]) -> dict[str, Any]:
    """The page that is asked for, or the one that holds a `row` picked on the plot."""
    query = viewer.request.GET
    ordering = query.get("ordering") or "-alpha"
    vectors = results.support_vectors(viewer.visitor, viewer.item, ordering)
    number = query.get("page")
    row = query.get("row", "")
    if row.isdecimal() and (position := vectors.position(int(row[:LONGEST_ROW_NUMBER]))) is not None:
        number = str(position // VECTORS_A_PAGE + 1)
    return {"vectors": Paginator(vectors, VECTORS_A_PAGE).get_page(number), "ordering": ordering, "picked": row}


@require_POST
def again(request: HttpRequest, viewer: Viewer[Run]) -> HttpResponse:
    """The same data and split, with the form's solver and parameters."""
    form = request.POST
    settings = viewer.item.settings | {"solver": form.get("solver", ""), "parameters": parameter_form.read(form)}
    settings["class_weight"] = weight_form.read(form, settings["classes"])
    if "metric" in form:
        settings["metric"] = form["metric"] or None
    try:
        return datasets.start(request, settings, viewer.item)
    except UserError as error:
        return _show(viewer, settings, error)


@require_POST
def seek(request: HttpRequest, viewer: Viewer[Run]) -> HttpResponse:
    """Train again, with the other class as the positive one."""
    started = fixes.train_again(user_of(request), viewer.item, {"positive_class": request.POST.get("class")})
    wait_briefly(started)
    return redirect(started)


@require_POST
def fix(request: HttpRequest, viewer: Viewer[Run]) -> HttpResponse:
    """Do what one of the run's warnings offers."""
    started = fixes.apply(user_of(request), viewer.item, request.POST.get("code", ""))
    if isinstance(started, Run):
        wait_briefly(started)
    return redirect(started)


def figure(request: HttpRequest, viewer: Viewer[Run], name: str) -> HttpResponse:
    """As Plotly JSON. A blank choice of view is none."""
    options = {key: value for key, value in request.GET.dict().items() if value}
    return JsonResponse(results.figure(viewer.visitor, viewer.item, name, options))


def support_vectors(request: HttpRequest, viewer: Viewer[Run]) -> HttpResponse:
    """One page of the table."""
    return viewer.render("parts/support_vectors.html", _vector_page(viewer))


def attachment(response: HttpResponse, name: str) -> HttpResponse:
    """The response, as a file to save."""
    response["Content-Disposition"] = content_disposition_header(True, name) or ""
    return response


def support_vectors_csv(request: HttpRequest, viewer: Viewer[Run]) -> HttpResponse:
    """All of them."""
    content = results.support_vectors(viewer.visitor, viewer.item).as_csv()
    return attachment(HttpResponse(content, content_type="text/csv; charset=utf-8"), "support-vectors.csv")


def curve_csv(request: HttpRequest, viewer: Viewer[Any]) -> HttpResponse:
    """Of an online run, or of a stream."""
    content = curves.as_csv(viewer.visitor, viewer.item)
    return attachment(HttpResponse(content, content_type="text/csv; charset=utf-8"), "curve.csv")


def model(request: HttpRequest, viewer: Viewer[Run]) -> HttpResponse:
    """The model download."""
    return attachment(JsonResponse(results.model(user_of(request), viewer.item)), "model.json")


def report(request: HttpRequest, viewer: Viewer[Run]) -> HttpResponse:
    """The page as a link holder sees it, in one file that needs no server."""
    run = viewer.item
    context = _description(run) | _findings(viewer) | AS_BY_LINK
    context["offline"] = {
        "figures": {name: results.figure(viewer.visitor, run, name) for name in run.figures},
        "style": "".join((STATIC / name).read_text("utf-8") for name in ("base.css", "pages.css", "result.css")),
        "plotly": system.plotly_source().decode(),
        "script": (STATIC / "figures.js").read_text("utf-8"),
    }
    return attachment(viewer.render("run.html", context), "report.html")
