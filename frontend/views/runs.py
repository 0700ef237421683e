from pathlib import Path
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST

from frontend import parameter_form, snippets
from frontend.views import datasets, predictions, system
from frontend.views.viewer import Viewer
from solvers import registry
from webapp.errors import NotFound, UserError
from webapp.figures import catalogue, style
from webapp.models import Run
from webapp.services import links, results
from webapp.training import advice
from webapp.training.result import Result
from webapp.training.settings import RunSettings

STATIC = Path(__file__).parent.parent / "static" / "marginlab"
LEARNED = ("replay", "epochs", "weights")
VECTORS_A_PAGE = 10


def page(request: HttpRequest, viewer: Viewer[Run]) -> HttpResponse:
    return _show(viewer, viewer.item.solver, viewer.item.settings["parameters"], None)


def _show(viewer: Viewer[Run], solver: str, parameters: dict[str, Any], error: UserError | None) -> HttpResponse:
    run, context = viewer.item, _description(viewer.item)
    if run.succeeded:
        context |= _findings(run) | _view_choices(run) | _vector_page(viewer.request, run)
    if viewer.owner and not run.active:
        context |= parameter_form.context(solver, parameters, error.fields if error else {}) | {"training_error": error}
        context["snippet"] = snippets.for_run(run, links.origin(viewer.request))
    if viewer.owner and run.succeeded:
        context |= predictions.form_context(run) | {"tuning": run.searches.first()}
    return viewer.render("run.html", context, error.status if error else 200)


def _description(run: Run) -> dict[str, Any]:
    solver, parameters = registry.discover().available.get(run.solver), run.resolved["parameters"]
    if solver:
        chosen = solver.model_construct(**parameters)
        parameters = {
            name: parameters[name] for name in solver.model_fields if name in parameters and chosen.applies(name)
        }
    online = bool(solver and solver.kind == "online")
    return {"solver_title": solver.title if solver else run.solver, "parameters": parameters, "online": online}


def _findings(run: Run) -> dict[str, Any]:
    result = Result.model_validate(run.result)
    score, titles = result.test or result.train, {name: catalogue.KINDS[name].title for name in run.figures}
    return {
        "result": result,
        "score": score,
        "per_class": [(each, style.colour(at)) for at, each in enumerate(score.per_class)],
        "advice": advice.next_steps(
            result, RunSettings(**run.settings), tuned=any(search.grid for search in run.searches.all())
        ),
        "titles": titles,
        "learned_figures": [(name, titles[name]) for name in LEARNED if name in titles],
        "ranking_figures": [(name, titles[name]) for name in ("roc", "precision-recall") if name in titles],
    }


def _view_choices(run: Run) -> dict[str, Any]:
    found = results.subject(run)
    return {"slice_features": [] if found.is_flat else found.numbers_by_promise}


def _vector_page(request: HttpRequest, run: Run) -> dict[str, Any]:
    ordering, row = request.GET.get("ordering") or "-alpha", request.GET.get("row", "")
    vectors, number = results.SupportVectors(run, ordering), request.GET.get("page")
    if row.isdecimal() and (position := vectors.position(int(row[:12]))) is not None:
        number = str(position // VECTORS_A_PAGE + 1)
    return {"vectors": Paginator(vectors, VECTORS_A_PAGE).get_page(number), "ordering": ordering, "picked": row}


@require_POST
def again(request: HttpRequest, viewer: Viewer[Run]) -> HttpResponse:
    """The same data and split, with the form's solver and parameters."""
    solver, parameters = request.POST.get("solver", ""), parameter_form.read(request.POST)
    try:
        changes = {"solver": solver, "parameters": parameters, "class_weight": request.POST.get("class_weight", "none")}
        return datasets.start(request, viewer.item.settings | changes, viewer.item)
    except UserError as error:
        return _show(viewer, solver, parameters, error)


def figure(request: HttpRequest, viewer: Viewer[Run], name: str) -> HttpResponse:
    if viewer.by_link and request.GET:
        raise NotFound("A shared link shows only the figures as they were drawn.")
    return JsonResponse(
        results.figure(viewer.item, name, {key: value for key, value in request.GET.dict().items() if value})
    )


def support_vectors(request: HttpRequest, viewer: Viewer[Run]) -> HttpResponse:
    return viewer.render("parts/support_vectors.html", _vector_page(request, viewer.item))


def attachment(response: HttpResponse, name: str) -> HttpResponse:
    response["Content-Disposition"] = content_disposition_header(True, name) or ""
    return response


def support_vectors_csv(request: HttpRequest, viewer: Viewer[Run]) -> HttpResponse:
    content = results.SupportVectors(viewer.item).as_csv()
    return attachment(HttpResponse(content, content_type="text/csv; charset=utf-8"), "support-vectors.csv")


def model(request: HttpRequest, viewer: Viewer[Run]) -> HttpResponse:
    return attachment(JsonResponse(results.subject(viewer.item).predictor.as_json()), "model.json")


def report(request: HttpRequest, viewer: Viewer[Run]) -> HttpResponse:
    """The page as a link holder sees it, in one file that needs no server."""
    run = viewer.item
    offline = {
        "figures": {name: results.figure(run, name) for name in run.figures or ["boundary"]},
        "style": "".join((STATIC / name).read_text("utf-8") for name in ("base.css", "pages.css")),
        "plotly": system.plotly_source().decode(),
        "script": (STATIC / "figures.js").read_text("utf-8"),
    }
    context = _description(run) | _findings(run) | _vector_page(request, run)
    return attachment(
        viewer.render("run.html", context | {"offline": offline, "owner": False, "by_link": True}), "report.html"
    )
