"""Deleting a dataset leaves none of its rows behind, unless asked to."""

import pytest

from tests import data
from webapp.models import Job
from webapp.services import predictions, runs
from webapp.storage import files


@pytest.fixture
def made(owner, dataset, upload, finish):
    other = upload(data.mixed(100))
    trained = finish(runs.start(owner, {"dataset": dataset.pk}))
    return {
        "run": trained,
        "tested": finish(runs.start(owner, {"dataset": other.pk, "test_dataset": dataset.pk})),
        "prediction": finish(predictions.start(owner, {"run": trained.pk, "dataset": dataset.pk})),
        "of other rows": finish(predictions.start(owner, {"run": trained.pk, "dataset": other.pk})),
    }


def left(made):
    kept = {name for name, job in made.items() if Job.objects.filter(pk=job.pk).exists()}
    assert kept == {name for name, job in made.items() if any(files.walk(job.folder))}
    return kept - {"of other rows"} if "of other rows" in kept else None


@pytest.mark.parametrize(
    ("query", "kept"),
    [("", {"run", "tested"}), ("?runs=delete", set()), ("?predictions=keep", {"run", "tested", "prediction"})],
)
def test_over_the_api(api, dataset, made, query, kept):
    assert api.delete(f"/api/v1/datasets/{dataset.pk}/{query}").status_code == 204
    assert left(made) == kept


@pytest.mark.parametrize(
    ("keep", "kept"), [([], set()), (["runs"], {"run", "tested"}), (["predictions"], {"prediction"})]
)
def test_on_the_page(site, dataset, made, keep, kept):
    page = site.get(dataset.get_absolute_url()).text
    assert "Keep its 1 prediction" in page and "Keep the 2 runs" in page
    site.post(f"{dataset.get_absolute_url()}delete/", {"keep": keep})
    assert left(made) == kept


def test_a_choice_that_is_not_understood_deletes_nothing(api, dataset):
    assert api.delete(f"/api/v1/datasets/{dataset.pk}/?runs=yes").status_code == 400
    assert Job.objects.filter(pk=dataset.pk).exists()
