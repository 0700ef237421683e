"""What a search refuses, and what it reports as best."""

import pytest
from django.core.management import call_command

from tests import data
from webapp.figures import grid_search
from webapp.models import Run, Search
from webapp.schemas.runs import SearchSettings
from webapp.services import datasets, runs, searches
from webapp.training import trainer
from webapp.tuning import choice, widening
from webapp.tuning.scores import FoldScores, summarise


def table_of(grid, scores):
    return summarise(grid, [FoldScores(grid=grid, scores=scores)])


@pytest.fixture
def tune(owner, upload, finish):
    def tune(table=None, **settings):
        dataset = upload(data.moons() if table is None else table)
        return finish(searches.start(owner, {"dataset": dataset.pk, "solver": "smo", "folds": 2, **settings}))

    return tune


def test_a_grid_obeys_the_limits_of_a_run(api, upload, finish):
    body = {"dataset": upload(data.noise(40, 2010)).pk, "solver": "arow", "folds": 2}
    refused = api.post("/api/v1/searches/", body | {"grid": {"covariance": ["full"]}})
    assert refused.status_code == 400 and "2,000 features" in refused.json()["error"]["message"]
    assert api.post("/api/v1/searches/", body | {"grid": {"covariance": ["full", "diagonal"]}}).status_code == 201
    found = finish(Search.objects.get())
    assert [point.score is None for point in found.scores] == [True, False]
    assert found.best["parameters"] == {"covariance": "diagonal"} and "2,000 features" in found.notes[0]


def test_the_refit_is_named_by_what_was_chosen(tune):
    found = tune(parameters={"C": 10}, grid={"C": [1e-4, 128]})
    assert (found.name, found.refit.name) == ("Tuned smo for label", "Tuned smo for label, C 128")
    assert tune(name="Mine", grid={"C": [2]}).refit.name == "Mine"


@pytest.mark.parametrize(
    "settings",
    [
        {"parameters": {"kernel": "linear"}, "grid": {"gamma": [0.1, 1, 10]}},
        {"grid": {"kernel": ["linear"], "gamma": [0.1, 1, 10]}},
    ],
)
def test_a_parameter_with_no_effect_has_no_best_value(tune, settings):
    found = tune(**settings)
    assert "gamma" not in found.best["parameters"] and "gamma" not in found.refit.name
    assert found.notes == ["gamma has no effect when kernel is linear, so it has no best value."]


@pytest.mark.parametrize(
    ("scores", "C", "gamma"),
    [([0.5, 0.9, 0.9, 0.5, 0.5, 0.5], 2, 1), ([0.90001, 0.5, 0.5, 0.5, 0.5, 0.90002], 2, 3)],
    ids=["a tie", "a lead too small to print"],
)
def test_the_heat_map_outlines_the_headline_s_best(scores, C, gamma):
    grid = {"C": [1, 2], "gamma": [1, 2, 3]}
    table = table_of(grid, scores)
    assert choice.best(SearchSettings(dataset=data.ANY_ID, solver="smo"), table).parameters == {"C": C, "gamma": gamma}
    (outline,) = grid_search.draw(grid, table, "accuracy")["layout"]["shapes"]
    assert (outline["x1"], outline["y1"]) == (gamma - 0.5, C - 0.5)


@pytest.mark.parametrize(
    ("scores", "said"),
    [([0.9, 0.9, 0.9], "scored the same"), ([0.7, 0.8, 0.9], "the largest"), ([0.7, 0.9, 0.8], None)],
)
def test_cautions_on_the_best_value(scores, said):
    notes = choice.notes(SearchSettings(dataset=data.ANY_ID, solver="smo"), table_of({"C": [1, 2, 3]}, scores), {})
    assert [said in note for note in notes] == ([True] if said else [])


def test_a_search_with_nothing_to_tune_does_not_count_as_tuning(tune, site):
    assert "Tune searches for better" not in site.get(tune(grid={"C": [1]}).refit.get_absolute_url()).text
    table = data.moons().assign(label=lambda t: t.width > 550)
    table.loc[::20, "label"] ^= True
    table["width"] += 500 * (table.width > 550)
    assert "Tune searches for better" in site.get(tune(table, solver="perceptron").refit.get_absolute_url()).text


def test_going_back_a_schema_keeps_the_scores(tune):
    scores = tune(grid={"C": [1, 2]}).scores
    call_command("migrate", "webapp", "0004", verbosity=0)
    call_command("migrate", verbosity=0)
    assert len(scores) == 2 and Search.objects.get().scores == scores


def test_two_readings_with_other_rows_have_other_keys(owner, upload, finish):
    dataset = upload(data.frame())

    def key_after(**options):
        finish(datasets.reread(owner, finish(dataset), options))
        run = runs.start(owner, {"dataset": dataset.pk, "test_dataset": dataset.pk, "features": ["x1"]})
        return finish(Run.objects.get(pk=run.pk)).result["test_rows_key"]

    first = key_after(ignore_lines=[2])
    second = key_after(ignore_lines=[3])
    assert first != second == key_after(types={"x2": "text"})


def test_a_best_on_an_edge_widens_the_grid(tune, monkeypatch):
    fitted = []
    real = trainer.fit
    monkeypatch.setattr(trainer, "fit", lambda solver, *more: fitted.append(solver.C) or real(solver, *more))
    table = data.noise(400, 2).assign(label=lambda t: (t.x0 // 1.5 + t.x1 // 1.5) % 2)
    as_given = tune(table, grid={"C": [0.5, 2, 8]}, parameters={"gamma": 0.3})
    assert as_given.grid == {"C": [0.5, 2, 8]} and "largest that was tried" in as_given.notes[0]
    fitted.clear()
    widened = tune(table, grid={"C": [0.5, 2, 8]}, parameters={"gamma": 0.3}, widen=True)
    assert widened.grid["C"][:5] == [0.5, 2, 8, 32, 128] and "widened" in widened.notes[0]
    assert widened.best["score"] > as_given.best["score"] and widened.refit.parameters["C"] > 8
    assert len(fitted) == 2 * len(widened.grid["C"]) + 1


def test_the_solver_s_own_ranges_widen_unasked(tune):
    table = data.noise(400, 2).assign(label=lambda t: t.x0 > 0.5, x0=lambda t: t.x0 / 30, x1=lambda t: t.x1 / 30)
    search = tune(table, solver="coordinate-descent", scaling="none")
    assert search.best["parameters"]["C"] > 100 and search.widened


def test_a_grid_widens_only_within_a_parameter_s_bounds():
    grid = {"eta": [0.6, 0.7, 0.9]}
    stored, _, settings = data.resolved(data.moons(), schema=SearchSettings, solver="scw1")
    assert widening.wider(settings, grid, table_of(grid, [0.1, 0.2, 0.3]), stored.columns) is None
    assert widening.wider(settings, grid, table_of(grid, [0.3, 0.3, 0.1]), stored.columns) is None
    assert widening.wider(settings, grid, table_of(grid, [0.3, 0.2, 0.1]), stored.columns)["eta"] == [
        0.51,
        0.6,
        0.7,
        0.9,
    ]


def test_a_search_tunes_by_its_metric(tune):
    by_metric = {metric: tune(data.rare(), grid={}, metric=metric).best["score"] for metric in (None, "accuracy")}
    assert by_metric == pytest.approx({None: 0.5, "accuracy": 0.98}, abs=0.02)


def test_a_search_with_no_usable_fold_says_why(tune):
    table = data.log().assign(label=[data.A] * 230 + [data.B] * 70)
    assert "No fold could be scored. In the first, its training rows" in tune(table, grid={}).error["message"]
