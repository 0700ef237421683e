import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests import data
from webapp import limits
from webapp.models import Run
from webapp.services import comparisons, runs, searches, streams

ROW = {"colour": "red", "x1": 50, "x2": -4000, "x3": 200_000}


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"solver": "svm"}, "solver"),
        ({"parameters": {"gamma": -1}}, "parameters.gamma"),
        ({"parameters": {"gama": 1}}, "parameters.gama"),
        ({"parameters": {"degree": 99}}, "parameters.degree"),
        ({"solver": "arow", "parameters": {"epochs": 10**9}}, "parameters.epochs"),
        ({"time_limit": 1e9}, "time_limit"),
        ({"orders": 10**6}, "orders"),
        ({"taget": "label"}, "taget"),
        ({"dataset": data.ANY_ID}, "dataset"),
        ({"classes": [data.A]}, "classes"),
    ],
)
def test_a_bad_run_is_refused_with_its_field(api, dataset, change, field):
    reply = api.post("/api/v1/runs/", {"dataset": dataset.pk, "solver": "smo"} | change)
    error = reply.json()["error"]
    assert (reply.status_code, list(error["fields"])) == (400, [field])
    assert error["message"].endswith(".") and not Run.objects.exists()


def test_too_large_a_problem_is_declined_before_it_is_queued(api, upload):
    reply = api.post("/api/v1/runs/", {"dataset": upload(data.noise(12_000, 2)).pk, "solver": "qp"})
    assert reply.status_code == 400 and "Use smo" in reply.json()["error"]["message"]


@pytest.mark.parametrize(
    ("rows", "status", "named"),
    [
        ([{"x1": 1}], 400, "“colour”, “x2”, “x3”"),
        ([ROW | {"x1": "tall"}], 400, "“x1” should hold numbers"),
        ([ROW | {"x1": 1e300}], 400, "“x1” has a value beyond"),
        ([ROW | {"x1": [1]}], 400, "not lists"),
        ([], 400, "a list of objects"),
        ([ROW] * (limits.REQUEST_ROWS + 1), 413, "10,000 rows"),
        ([ROW | {"colour": "x" * limits.REQUEST_BYTES}], 413, "16 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_rows(api, run, rows, status, named):
    reply = api.post(f"/api/v1/runs/{run.pk}/predict/", {"rows": rows})
    assert reply.status_code == status and named in reply.json()["error"]["message"]


def test_typed_rows_match_clean_ones_and_odd_cells_get_a_note(api, run):
    rows = [
        ROW,
        {"x3": "200000", "x2": -4000.0, "x1": " 50 ", "colour": " RED", "extra": 1},
        ROW | {"colour": "mauve", "x1": None},
    ]
    answer = api.post(f"/api/v1/runs/{run.pk}/predict/", {"rows": rows}).json()
    assert answer["scores"][0] == answer["scores"][1] != answer["scores"][2]
    assert sorted(note.partition(":")[0] for note in answer["notes"]) == ["“colour”", "“x1”"]


def test_wrong_states_and_addresses(api, owner, run):
    queued = runs.start(owner, {"dataset": run.dataset_id})
    replies = [
        api.post(f"/api/v1/runs/{run.pk}/cancel/"),
        api.get(f"/api/v1/runs/{queued.pk}/figures/boundary/"),
        api.post(f"/api/v1/datasets/{run.dataset_id}/reread/", {"header": False}),
        api.get(f"/api/v1/runs/{run.pk}/figures/nope/"),
        api.get("/api/v1/nope/"),
        api.get("/api/v1/runs/?sort=name"),
        api.generic("POST", "/api/v1/runs/", "{not json", "application/json"),
    ]
    assert [reply.status_code for reply in replies] == [409, 409, 409, 404, 404, 400, 400]
    assert all(set(reply.json()["error"]) == {"code", "message", "fields"} for reply in replies)


def test_lists_are_searched_sorted_and_paged(api, owner, run):
    for name in ("beta", "alpha"):
        runs.start(owner, {"dataset": run.dataset_id, "name": name})
    api.patch(f"/api/v1/runs/{run.pk}/", {"name": "gamma", "comment": "the keeper"})

    def names(query):
        return [each["name"] for each in api.get(f"/api/v1/runs/?{query}").json()["results"]]

    assert names("") == ["alpha", "beta", "gamma"] == names("ordering=name")
    assert names("ordering=-accuracy&page_size=1") == ["gamma"] == names("search=KEEPER")


def test_query_counts_do_not_grow_with_a_list(api, site, owner, dataset, upload):
    def add_one_of_each():
        upload(data.moons(40))
        started = [runs.start(owner, {"dataset": dataset.pk}).pk for _ in range(2)]
        comparisons.create(owner, {"runs": started})
        searches.start(owner, {"dataset": dataset.pk, "grid": {}, "folds": 2})
        streams.start(owner, {"solver": "arow", "target": "label", "classes": [data.A, data.B]})

    def counts():
        found = {}
        for plural in ("datasets", "runs", "comparisons", "searches", "streams"):
            with CaptureQueriesContext(connection) as queries:
                assert api.get(f"/api/v1/{plural}/").status_code == site.get(f"/{plural}/").status_code == 200
                site.get("/")
            found[plural] = len(queries)
        return found

    add_one_of_each()
    counts()  # a token's first use is recorded
    few = counts()
    add_one_of_each()
    add_one_of_each()
    assert counts() == few
