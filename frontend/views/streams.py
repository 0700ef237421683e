"""A stream's pages."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from frontend import parameter_form, snippets
from frontend.views.runs import attachment
from frontend.views.viewer import Viewer, user_of
from webapp.errors import UserError, counted
from webapp.models import Run, Stream
from webapp.schemas.streams import StreamSettings
from webapp.services import links, streams
from webapp.tables import rows


def new(request: HttpRequest) -> HttpResponse:
    """The form that starts an empty stream."""
    form = request.POST
    error = None
    parameters = parameter_form.read(form)
    if request.method == "POST":
        values: dict[str, Any] = {name: form[name] for name in StreamSettings.single_valued() if form.get(name)}
        values["classes"] = [label.strip() for label in form.get("classes", "").split(",") if label.strip()]
        try:
            return redirect(streams.start(user_of(request), values | {"parameters": parameters}))
        except UserError as refusal:
            error = refusal
    context = parameter_form.context(form.get("solver", ""), parameters, error.fields if error else {}, "online")
    return render(request, "new_stream.html", context | {"error": error}, status=error.status if error else 200)


@require_POST
def from_run(request: HttpRequest, viewer: Viewer[Run]) -> HttpResponse:
    """Go on from an online run."""
    return redirect(streams.start(user_of(request), {"run": viewer.item.pk}))


def page(request: HttpRequest, viewer: Viewer[Stream], **context: Any) -> HttpResponse:
    """Its totals and curve. `context` is what came of pasted rows."""
    snippet = snippets.for_stream(viewer.item, links.origin(request))
    return viewer.render("stream.html", context | {"snippet": snippet}, 400 if "error" in context else 200)


def status(request: HttpRequest, viewer: Viewer[Stream]) -> HttpResponse:
    """The totals, for the page to poll."""
    return viewer.render("parts/stream_totals.html")


@require_POST
def learn(request: HttpRequest, viewer: Viewer[Stream]) -> HttpResponse:
    """Learn pasted rows, or only predict them."""
    text = request.POST.get("rows", "")
    try:
        pasted = rows.from_text(text)
        batch = {"rows": pasted.rows}
        if request.POST.get("action") == "predict":
            answer = streams.predict(user_of(request), viewer.item, batch, pasted.notes)
            return page(request, viewer, pasted=text, answer=answer)
        _, notes = streams.learn(user_of(request), viewer.item, batch, None, pasted.delimiter)
    except UserError as error:
        return page(request, viewer, pasted=text, error=error)
    messages.info(request, f"Learned {counted(len(pasted.rows), 'row')}. {' '.join(pasted.notes + notes)}")
    return redirect(viewer.item)


def figure(request: HttpRequest, viewer: Viewer[Stream], name: str) -> HttpResponse:
    """As Plotly JSON."""
    return JsonResponse(streams.figure(viewer.visitor, viewer.item, name))


def model(request: HttpRequest, viewer: Viewer[Stream]) -> HttpResponse:
    """The model download."""
    return attachment(JsonResponse(streams.model(user_of(request), viewer.item)), "model.json")
