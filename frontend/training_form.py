"""Between the training form and the settings that the services take. The services do all the checking."""

from typing import Any

from django.http import QueryDict

from frontend import parameter_form, split_form, weight_form
from webapp import limits
from webapp.errors import UserError
from webapp.models import Dataset
from webapp.schemas.runs import RunSettings, SearchSettings

DEFAULTS = SearchSettings.defaults()
INPUTS = [name for name in RunSettings.single_valued() if name in DEFAULTS]
"""The settings that are one input each, under their own names."""
ALWAYS_IN_VIEW = {"dataset", "solver", "parameters", "target", "features", "classes", "split", "split_by"}
MOST_TEST_DATASETS = 200


def read(form: QueryDict, dataset: Dataset) -> dict[str, Any]:
    """The settings of a run. A blank input takes its default."""
    values: dict[str, Any] = {name: form[name] for name in INPUTS if form.get(name)}
    values |= {"dataset": str(dataset.pk), "parameters": parameter_form.read(form)} | split_form.read(form)
    values["features"] = [name for name in form.getlist("features") if name != form.get("target")]
    if form.get("classes_of") == form.get("target"):
        values["classes"] = form.getlist("classes")
    values["class_weight"] = weight_form.read(form, values.get("classes", []))
    return values


def read_grid(text: str) -> dict[str, list[str]] | None:
    """Lines such as `C = 0.1, 1, 10`; None for no lines."""
    grid = {}
    for line in filter(str.strip, text.replace(";", "\n").splitlines()):
        name, equals, values = line.partition("=")
        if not equals:
            raise UserError("Write each line of the grid as a name, =, and values: C = 0.1, 1, 10", field="grid")
        grid[name.strip()] = values.replace(",", " ").split()
    return grid or None


def classes_context(dataset: Dataset, values: dict[str, Any]) -> dict[str, Any]:
    """For parts/classes.html: the target's classes, each with its rows and whether it is ticked."""
    target = next((column for column in dataset.described if column.name == values.get("target")), None)
    counts = (target.counts or {}) if target and (target.type != "number" or target.whole) else {}
    chosen = values.get("classes")
    classes = [(label, rows, chosen is None or label in chosen) for label, rows in counts.items()]
    if len(classes) > limits.CLASSES:
        classes = []
    weights = weight_form.context(values.get("class_weight"), [label for label, *_ in classes])
    return {"classes": classes, "values": values} | weights


def context(dataset: Dataset, given: dict[str, Any], error: UserError | None) -> dict[str, Any]:
    """For parts/training.html, with the `given` settings over the defaults."""
    values: dict[str, Any] = DEFAULTS | {"target": dataset.target}
    values |= {name: value for name, value in given.items() if value is not None}
    values |= {name: parameter_form.as_text(values[name]) for name in INPUTS}
    features = values["features"]
    chosen = None if features is None else {*features, values["target"]}
    others = Dataset.objects.filter(owner=dataset.owner_id).exclude(pk=dataset.pk).only("name", "status", "error")
    return {
        **parameter_form.context(values["solver"], values["parameters"], error.fields if error else {}),
        **classes_context(dataset, values),
        **split_form.context(dataset, values),
        "columns": [
            (column, not column.left_out if chosen is None else column.name in chosen) for column in dataset.described
        ],
        "test_datasets": [
            (other.pk, other.name) for other in others.order_by("-created")[:MOST_TEST_DATASETS] if other.has_rows
        ],
        "training_error": error,
        "more_open": bool(error and error.fields.keys() & (DEFAULTS.keys() - ALWAYS_IN_VIEW)),
    }
