"""The notebook code that repeats what a page shows."""

from typing import Any

from frontend.training_form import DEFAULTS
from solvers import registry
from webapp.models import Run, Stream
from webapp.training.settings import RunSettings

OPENING = "from marginlab_client import Client\n\nlab = Client({url!r})\n"


def for_run(run: Run, url: str) -> str:
    settings = {name: value for name, value in run.settings.items() if name not in ("dataset", "solver")}
    given = settings.pop("parameters")
    solver = registry.discover().available.get(run.solver)
    usual = solver().model_dump(mode="json") if solver else {}
    parameters = {name: value for name, value in given.items() if name not in usual or usual[name] != value}
    arguments: dict[str, Any] = {
        name: v for name, v in settings.items() if v != DEFAULTS[name] and not _implied(run, name)
    }
    arguments |= {"parameters": parameters} if parameters.keys() & RunSettings.model_fields.keys() else parameters
    lines = "".join(f"    {name}={value!r},\n" for name, value in arguments.items())
    return (
        OPENING.format(url=url)
        + f"data = lab.dataset({run.settings['dataset']!r})\nrun = data.train(\n    {run.solver!r},\n{lines})"
    )


def _implied(run: Run, name: str) -> bool:
    """Whether leaving a setting out would resolve to the same value."""
    settings, columns = run.settings, run.dataset.described if run.dataset else []
    target = next((column for column in columns if column.name == settings["target"]), None)
    implied = {
        "features": [column.name for column in columns if not column.left_out and column is not target],
        "classes": list(target.counts or {}) if target else None,
        "positive_class": settings["classes"][-1],
    }
    return name in implied and settings[name] == implied[name]


def for_stream(stream: Stream, url: str) -> str:
    return (
        OPENING.format(url=url)
        + f"stream = lab.stream({str(stream.pk)!r})\nstream.learn(frame)\nstream.predict(new_frame)"
    )
