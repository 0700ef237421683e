import pytest

from tests import data
from webapp.models import Dataset, Run, Search, Stream
from webapp.services import runs, samples

FORM = {"target": "label", "solver": "smo", "features": ["x1", "x2"], "action": "train"}


def test_a_refused_form_keeps_its_values(site, dataset):
    page = site.post(
        f"{dataset.get_absolute_url()}train/", FORM | {"parameters.C": "-3", "parameters.kernel": "poly", "seed": "77"}
    )
    assert page.status_code == 400 and "C should be greater" in page.text
    assert all(
        kept in page.text for kept in ('value="-3"', "<option selected>poly", 'value="77"', 'value="x2" checked')
    )
    assert 'value="x3" checked' not in page.text


def test_try_again_keeps_the_split(site, run, finish):
    site.post(f"{run.get_absolute_url()}again/", {"solver": "arow", "parameters.r": "5", "action": "train"})
    again = finish(Run.objects.latest("created"))
    assert (again.solver, again.parameters["r"]) == ("arow", 5)
    assert again.result["test_rows_key"] == run.result["test_rows_key"]


def test_a_typed_grid(site, dataset):
    site.post(
        f"{dataset.get_absolute_url()}train/", FORM | {"action": "tune", "grid": "C = 10, 1\nkernel = rbf linear"}
    )
    assert Search.objects.get().grid == {"C": [1, 10], "kernel": ["rbf", "linear"]}


def test_a_failed_file_shows_its_way_out(site, upload, finish):
    dataset = upload("size,label\n" + "".join(f"{i}.5,{'ab'[i % 2]}\n" for i in range(20)) + "big,a\n")
    assert 'name="type.size"' in site.get(dataset.get_absolute_url()).text
    site.post(f"{dataset.get_absolute_url()}reread/", {"type.size": "number"})
    assert finish(Dataset.objects.get()).columns[0]["missing"] == 1


def test_a_waiting_run_says_that_no_worker_is_alive(site, api, owner, dataset):
    run = runs.start(owner, {"dataset": dataset.pk})
    assert "No worker is running" in site.get(run.get_absolute_url()).text
    assert "No worker is running" in api.get(f"/api/v1/runs/{run.pk}/").json()["notes"][0]


def test_a_run_that_stopped_early_is_marked_wherever_it_appears(site, owner, upload, finish):
    dataset = upload(data.frame(4000))
    early, other = (
        finish(runs.start(owner, {"dataset": dataset.pk, **more})) for more in ({"time_limit": 1e-6}, {"seed": 1})
    )
    comparison = site.post("/compare/", {"runs": [early.pk, other.pk]}).url
    for path in ("/", "/runs/", early.get_absolute_url(), dataset.get_absolute_url(), comparison):
        assert "stopped early" in site.get(path).text.lower(), path
    assert "other test rows" in site.get(comparison).text


def test_a_stream_from_the_page(site):
    page = site.post(
        "/streams/new/", {"solver": "arow", "target": "label", "classes": f"{data.B}, {data.A}", "scaling": "standard"}
    ).url
    site.post(f"{page}learn/", {"rows": data.mixed().to_csv(index=False, sep="\t")})
    assert (Stream.objects.get().rows, Stream.objects.get().features) == (200, ["colour", "x1", "x2", "x3"])
    assert (
        "Predicted, in order"
        in site.post(f"{page}learn/", {"rows": "x1,x2,x3,colour\n1,2,3,red", "action": "predict"}).text
    )


@pytest.mark.parametrize("name", samples.SAMPLES)
def test_each_sample_trains_with_one_press(site, name, finish, monkeypatch):
    monkeypatch.setattr("frontend.views.home.wait_briefly", lambda job, seconds=0: finish(job))
    page = site.post(f"/samples/{name}/").url
    finish(Run.objects.first())
    assert 'data-figure="boundary' in site.get(page).text
    results = {run.solver: run.result for run in Run.objects.all()}
    if name == "noisy-labels":
        assert results["cw"]["online"]["mistakes"] > 1.5 * results["scw1"]["online"]["mistakes"]
    elif name == "outliers":
        assert results["least-squares"]["train"]["accuracy"] < results["smo"]["train"]["accuracy"] == 1
    else:
        assert Run.objects.get().measured("accuracy") > 0.9 and not Run.objects.get().warnings


def test_a_mark_with_a_decimal_comma_stays_whole(site, upload, finish):
    dataset = upload("depth;label\n" + "-99,9;a\n9;b\n-99;a\n1,5;b\n" * 5)
    site.post(f"{dataset.get_absolute_url()}reread/", {"missing": "NA, -99,9,?"})
    assert finish(dataset).columns[0]["counts"] == {"-99": 5, "1.5": 5, "9": 5}


def test_pasted_rows_are_read_as_a_file_would_be(site):
    page = site.post("/streams/new/", {"solver": "arow", "target": "label", "classes": "a, b"}).url
    doubtful = site.post(f"{page}learn/", {"rows": "x;label\n" + "3.682;a\n1.250;b\n" * 20})
    assert "could be a decimal" in doubtful.text
    said = site.post(f"{page}learn/", {"rows": "q,label\n# pets\n" + '"1,2",a\n1,b\n' * 20}, follow=True).text
    assert all(words in said for words in ("Learned 40 rows", "Skipped 1 line", "lists of choices"))
