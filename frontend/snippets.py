"""The notebook code that repeats what a page shows."""

from typing import Any

from frontend.training_form import DEFAULTS
from webapp.models import Run, Stream
from webapp.schemas.runs import RunSettings
from webapp.tables.values import spelling
from webapp.tasks import class_metrics
from webapp.training import names
from webapp.training.splits import defaults

OPENING = "from marginlab_client import Client\n\nlab = Client({url!r})\n"


def for_run(run: Run, url: str) -> str:
    """With only the settings that differ from what leaving them out would give."""
    settings = {name: value for name, value in run.settings.items() if name not in ("dataset", "solver")}
    parameters = names.changed_parameters(run.solver, settings.pop("parameters"))
    implied = DEFAULTS | _implied(run)
    arguments = {name: value for name, value in settings.items() if value not in (None, implied[name])}
    arguments |= {"parameters": parameters} if parameters.keys() & RunSettings.model_fields.keys() else parameters
    lines = "".join(f"    {name}={value!r},\n" for name, value in arguments.items())
    return (
        OPENING.format(url=url)
        + f"data = lab.dataset({run.settings['dataset']!r})\nrun = data.train(\n    {run.solver!r},\n{lines})"
    )


def _implied(run: Run) -> dict[str, Any]:
    """What the settings that follow from the data would be, if they were left out."""
    columns = run.dataset.described if run.dataset else []
    target = next((column for column in columns if column.name == run.settings["target"]), None)
    settings = RunSettings(**run.settings)
    usual = defaults.usual({column.name: column for column in columns}, settings.target or "", settings.shuffle)
    split = {"split": usual.kind, "split_by": usual.column} if usual == (settings.split, settings.split_by) else {}
    sizes = [rows for label, rows in ((target and target.counts) or {}).items() if label in (settings.classes or [])]
    unused = (settings.target, settings.split_by)
    return split | {
        "metric": class_metrics.usual(sizes, settings.class_weight != "none") if sizes else None,
        "features": [column.name for column in columns if not column.left_out and column.name not in unused],
        "classes": target.values if target else None,
        "positive_class": spelling.in_order(run.settings["classes"])[-1],
    }


def for_stream(stream: Stream, url: str) -> str:
    """Finds the stream, feeds it and asks it."""
    return (
        OPENING.format(url=url)
        + f"stream = lab.stream({str(stream.pk)!r})\nstream.learn(frame)\nstream.predict(new_frame)"
    )
