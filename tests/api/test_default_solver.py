"""`auto`, through the site."""

import numpy as np
import pytest

from solvers.algorithms.auto import choice
from tests import data
from webapp.figures import boundary
from webapp.services import runs, searches


def test_it_is_the_default_and_says_what_it_chose(api, site, dataset, finish):
    assert '<option value="auto" selected' in site.get(dataset.get_absolute_url()).text
    run = api.post("/api/v1/runs/", {"dataset": dataset.pk}).json()
    finish(dataset)
    result = api.get(f"/api/v1/runs/{run['id']}/").json()["result"]
    assert run["solver"] == "auto" and result["converged"] and result["support_vectors"] > 0
    assert sum(result["distance"].values()) == pytest.approx(1) and list(result["distance"])[-1] == "colour"
    page = site.get(run["url"]).text
    assert all(words in page for words in ("What it chose", "It chose the", "Certificate"))
    assert "Tune searches" not in page


@pytest.mark.parametrize(("kind", "given"), [("runs", {"parameters": {"C": 10}}), ("searches", {"grid": {"C": [1]}})])
def test_parameters_with_no_solver_named_are_refused_with_the_way_out(api, dataset, kind, given):
    error = api.post(f"/api/v1/{kind}/", {"dataset": dataset.pk} | given).json()["error"]
    assert "“C”" in error["message"] and 'solver="smo"' in error["message"] and "solver" in error["fields"]


def test_the_certificate_says_what_landmarks_leave_it(site, owner, dataset, finish):
    run = finish(runs.start(owner, {"dataset": dataset.pk, "parameters": {"landmarks": 30}}))
    assert "among the models built on the same 30 landmark rows" in site.get(run.get_absolute_url()).text


def test_its_plane_is_in_the_file_s_units_with_margins_and_rings():
    table = data.moons()
    traces = boundary.draw(data.plot_data(table, solver="auto"))["data"]
    grid, *_ = (trace for trace in traces if trace["name"] == "Margin")
    across = np.abs(np.subtract.outer(table.width.to_numpy(), grid["x"])).argmin(axis=1)
    up = np.abs(np.subtract.outer(table.height.to_numpy(), grid["y"])).argmin(axis=1)
    assert np.mean((np.array(grid["z"])[up, across] > 0) == (table.label == "up")) > 0.93
    assert any(trace["name"].startswith("Support vector") for trace in traces)


@pytest.mark.parametrize(("table", "clusters", "by_time"), [(data.recordings(), 48, False), (data.log(), 20, True)])
def test_it_tunes_itself_by_the_run_s_split_and_metric(table, clusters, by_time, monkeypatch):
    seen = []
    real = choice.best_distance
    monkeypatch.setattr(
        choice, "best_distance", lambda overview, report: seen.append(overview) or real(overview, report)
    )
    data.train(table, solver="auto", metric="auc")
    validation = seen[0].validation
    assert (validation.clusters().max() + 1, validation.in_time_order) == (pytest.approx(clusters, abs=1), by_time)
    assert validation.metric(np.array([0, 0, 1]), np.zeros(3, int), np.array([-3.0, -2, -1])) == 1


def test_the_same_seed_gives_the_same_model():
    first, again, other = (data.train(data.mixed(500), solver="auto", seed=seed).result for seed in (1, 1, 2))
    assert first.objective == again.objective != other.objective


def test_tuning_it_cross_validates_it(owner, dataset, finish):
    search = finish(searches.start(owner, {"dataset": dataset.pk, "folds": 2}))
    assert search.best["score"] > 0.7 and "no parameter to search over" in search.notes[0]
