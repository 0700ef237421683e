"""Moves a finished fold's scores out of the column for work in progress."""

from typing import Any

from django.db import migrations
from django.db.models import OuterRef, Subquery

import webapp.models.fields


def move_scores(apps: Any, schema_editor: Any) -> None:
    jobs = apps.get_model("webapp", "Job").objects
    finished = jobs.filter(kind="fold", status="succeeded")
    scores = Subquery(finished.filter(pk=OuterRef("pk")).values("live"))
    apps.get_model("webapp", "Fold").objects.update(result=scores)
    finished.update(live=None)
    # A run's curve so far has another shape now, and an unfinished run begins it again.
    jobs.filter(kind="run").update(live=None)


def move_scores_back(apps: Any, schema_editor: Any) -> None:
    scores = Subquery(apps.get_model("webapp", "Fold").objects.filter(pk=OuterRef("pk")).values("result"))
    apps.get_model("webapp", "Job").objects.filter(kind="fold", status="succeeded").update(live=scores)


class Migration(migrations.Migration):
    dependencies = [("webapp", "0004_sheets_and_dialects")]

    operations = [
        migrations.AddField(model_name="fold", name="result", field=webapp.models.fields.JSONText(null=True)),
        migrations.RunPython(move_scores, move_scores_back),
    ]
