"""Puts back the orders that PostgreSQL's jsonb lost. Rows from SQLite have them already, unless restored from there."""

from collections.abc import Collection, Iterator
from typing import Any

from django.db import migrations


def in_order(labels: Collection[str]) -> list[str]:
    try:
        return sorted(sorted(labels), key=float)
    except ValueError:
        return sorted(labels)


def order_counts(dataset: Any) -> None:
    for column in dataset.columns:
        if counts := column.get("counts"):
            column["counts"] = {value: counts[value] for value in in_order(counts)}


def order_weights(result: dict[str, Any]) -> None:
    weights, ordered = result["weights"], {}
    features = set(result["features"])
    for feature in result["features"]:
        if feature in weights:
            ordered[feature] = weights[feature]
            continue
        prefix = f"{feature} = "
        values = {label.removeprefix(prefix) for label in weights if label.startswith(prefix) and label not in features}
        last = [value for value in ("(other)", "(missing)") if value in values]
        for value in in_order(values - set(last)) + last:
            ordered[prefix + value] = weights[prefix + value]
    result["weights"] = ordered | weights


def order_classes(result: dict[str, Any]) -> None:
    """The stored model numbers its classes by a list of its own, which stays as it is."""
    order = [result["classes"].index(label) for label in in_order(result["classes"])]
    result["classes"] = in_order(result["classes"])
    for score in filter(None, (result["train"], result["test"])):
        score["per_class"] = [score["per_class"][at] for at in order]
        score["confusion"] = [[score["confusion"][row][column] for column in order] for row in order]


def each_row(apps: Any, name: str) -> Iterator[Any]:
    """One at a time, since SQLite does not keep a reader apart from writes on its own connection."""
    rows = apps.get_model("webapp", name).objects
    return (rows.get(pk=key) for key in list(rows.values_list("pk", flat=True)))


def restore_order(apps: Any, schema_editor: Any) -> None:
    for dataset in each_row(apps, "Dataset"):
        order_counts(dataset)
        dataset.save(update_fields=["columns"])
    for name in ("Run", "Search", "Stream"):
        for item in each_row(apps, name):
            item.settings["classes"] = in_order(item.settings["classes"])
            item.save(update_fields=["settings"])
    for run in each_row(apps, "Run"):
        if run.result:
            order_classes(run.result)
            if run.result.get("weights"):
                order_weights(run.result)
            run.save(update_fields=["result"])


class Migration(migrations.Migration):
    dependencies = [("webapp", "0002_json_as_text")]

    operations = [migrations.RunPython(restore_order, migrations.RunPython.noop)]
