"""Classes, scores and weights come in one order, whatever the database."""

import numpy as np
import pytest
from django.apps import apps
from django.db import models

from tests import data
from tests.data import CLASSES, A, B
from webapp.models.fields import JSONText
from webapp.services import runs


@pytest.mark.parametrize("solver", ["smo", "scw1"])
def test_the_highest_score_is_filed_under_the_label(api, owner, upload, finish, solver):
    table = data.frame(classes=3)
    dataset = upload(table)
    run = finish(runs.start(owner, {"dataset": dataset.pk, "solver": solver}))
    answer = api.post(f"/api/v1/runs/{run.pk}/predict/", {"rows": table.to_dict("records")}).json()
    assert answer["classes"] == run.result["classes"] == list(dataset.columns[-1]["counts"]) == CLASSES[:3]
    assert [CLASSES[at] for at in np.argmax(answer["scores"], axis=1)] == answer["labels"]


def test_the_positive_class_and_the_weights(api, owner, dataset, finish):
    run = finish(runs.start(owner, {"dataset": dataset.pk, "solver": "least-squares"}))
    result = api.get(f"/api/v1/runs/{run.pk}/").json()["result"]
    assert (result["classes"], result["positive_class"]) == ([A, B], B)
    assert list(result["weights"]) == ["colour = blue", "colour = green", "colour = red", "x1", "x2", "x3"]


def test_parameters_come_back_as_they_were_stored(api, dataset):
    run = api.post("/api/v1/runs/", {"dataset": dataset.pk, "solver": "smo", "parameters": {"gamma": 1e30}}).json()
    parameters = api.get(f"/api/v1/runs/{run['id']}/").json()["parameters"]
    assert repr(parameters) == repr(run["parameters"]) and next(iter(parameters)) == "kernel"


def test_no_table_has_a_column_that_reorders_json():
    fields = [field for model in apps.get_app_config("webapp").get_models() for field in model._meta.fields]
    assert {type(field) for field in fields if isinstance(field, models.JSONField)} == {JSONText}


def test_a_search_of_names_ignores_case_in_any_alphabet(api, dataset):
    api.post("/api/v1/runs/", {"dataset": dataset.pk, "name": "Été (Ошибка)"})
    found = [api.get("/api/v1/runs/", {"search": word}).json()["count"] for word in ("éTÉ", "(ошиб", "é.é")]
    assert found == [1, 1, 0]
