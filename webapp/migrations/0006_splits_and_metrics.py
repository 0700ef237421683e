"""Gives earlier runs and searches the split, metric and headline that they in fact had."""

from typing import Any

from django.db import migrations, models

import webapp.models.fields


def with_split(settings: dict[str, Any]) -> dict[str, Any]:
    split = "random" if settings["shuffle"] else "time"
    return settings | {"split": split, "split_by": None, "group_copies": False, "metric": "accuracy"}


def describe_earlier_work(apps: Any, schema_editor: Any) -> None:
    runs = apps.get_model("webapp", "Run").objects
    for run in runs.only("settings", "result", "accuracy").iterator(100):
        result = run.result
        if result:
            score = result["test"] or result["train"]
            headline = {"value": score["accuracy"], "interval": score["interval"]}
            headline |= {"metric": "accuracy", "baseline": result["baseline_accuracy"]}
            result = result | {"headline": headline, "warnings": []}
        runs.filter(pk=run.pk).update(settings=with_split(run.settings), result=result, score=run.accuracy)
    searches = apps.get_model("webapp", "Search").objects
    for search in searches.only("settings").iterator(100):
        settings = with_split(search.settings) | {"widen": False}
        if settings["class_weight"] == "balanced":
            settings["metric"] = "balanced_accuracy"
        searches.filter(pk=search.pk).update(settings=settings)


class Migration(migrations.Migration):
    dependencies = [("webapp", "0005_fold_results")]

    operations = [
        migrations.AddField(model_name="dataset", name="surveyed", field=models.BooleanField(default=False)),
        migrations.AddField(model_name="run", name="score", field=models.FloatField(null=True)),
        migrations.AddField(model_name="run", name="blocks", field=webapp.models.fields.JSONText(null=True)),
        migrations.AddField(model_name="search", name="widened", field=webapp.models.fields.JSONText(default=list)),
        migrations.AddField(model_name="stream", name="batch_rows", field=models.BigIntegerField(default=0)),
        migrations.AddField(model_name="stream", name="batch_mistakes", field=models.BigIntegerField(default=0)),
        migrations.RunPython(describe_earlier_work, migrations.RunPython.noop),
    ]
