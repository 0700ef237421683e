"""Where warnings, splits and metrics appear."""

import html

import pytest
from django.test import Client

from tests import data
from webapp.models import Comparison, Dataset, Run
from webapp.services import comparisons, runs, searches, sharing


@pytest.fixture
def leaky(owner, upload, finish):
    return finish(runs.start(owner, {"dataset": upload(data.leaky()).pk}))


def test_a_warning_stands_above_the_score_wherever_that_is(site, api, owner, leaky, finish):
    (warning,) = api.get(f"/api/v1/runs/{leaky.pk}/").json()["result"]["warnings"]
    comparison = finish(comparisons.try_all(owner, leaky.settings, "online"))
    search = finish(searches.start(owner, leaky.settings | {"grid": {}}))
    sharing.share(owner, leaky, {"link": True})
    shared = Client().get(sharing.link_path(leaky)).text
    report = site.get(f"{leaky.get_absolute_url()}report.html").text
    own = [site.get(item.get_absolute_url()).text for item in (leaky, comparison, search)]
    for page in (shared, report, *own):
        body = page[page.index("<main") :]
        assert body.index(html.escape(warning["message"])) < body.index("100%")
        assert ("Train without “reason”" in body) == (page in own)
    for path in ("/", "/runs/", "/searches/", leaky.dataset.get_absolute_url()):
        assert "a column gives the answer away" in site.get(path).text, path
    assert api.get(f"/api/v1/searches/{search.pk}/").json()["warnings"] == [warning]
    assert api.get(f"/api/v1/comparisons/{comparison.pk}/").json()["leaderboard"][0]["warnings"] == [warning]


def test_a_fix_pressed_twice_trains_once(site, leaky, finish):
    first, second = (site.post(f"{leaky.get_absolute_url()}fix/", {"code": "leaking_column"}).url for _ in range(2))
    fixed = finish(Run.objects.exclude(pk=leaky.pk).get())
    assert first == second == fixed.get_absolute_url()
    assert (fixed.result["features"], fixed.warnings) == (["x1", "x2", "x3"], [])


def test_a_column_s_name_stays_text_in_a_warning(site, owner, upload, finish):
    table = data.leaky().rename(columns={"reason": data.MARKUP})
    run = finish(runs.start(owner, {"dataset": upload(table).pk}))
    for path in (run.get_absolute_url(), "/runs/"):
        assert html.escape(data.MARKUP) in site.get(path).text and data.MARKUP not in site.get(path).text


def test_a_leaderboard_lists_a_run_once_and_says_what_is_noise(site, api, owner, upload, finish):
    run = finish(runs.start(owner, {"dataset": upload(data.moons(2000)).pk}))
    page = site.post(f"{run.get_absolute_url()}again/", {"solver": "smo", "action": "all"}).url
    board = api.get(f"/api/v1/comparisons/{finish(Comparison.objects.get()).pk}/").json()["leaderboard"]
    verdicts = {entry["solver"]: entry["within_noise"] for entry in board}
    assert len(verdicts) == len(board) and str(run.pk) in [entry["run"] for entry in board]
    assert sorted(str(verdicts[name]) for name in ("smo", "qp", "gradient-ascent")) == ["None", "True", "True"]
    assert verdicts["least-squares"] is False
    assert all(words in site.get(page).text for words in ("within noise</span>", "clearly worse"))


def test_a_leaderboard_ranks_by_the_metric(api, owner, upload, finish):
    dataset = upload(data.rare())
    started = [runs.start(owner, {"dataset": dataset.pk, "class_weight": each}).pk for each in ("none", "balanced")]
    found = api.get(f"/api/v1/comparisons/{finish(comparisons.create(owner, {'runs': started})).pk}/").json()
    weighted, plain = found["leaderboard"]
    assert found["metric"] == "balanced_accuracy"
    assert weighted["score"] > plain["score"] and weighted["accuracy"] < plain["accuracy"]


def test_a_dataset_that_was_read_before_groups_were_known_gets_them(site, owner, upload):
    dataset = upload(data.recordings())
    earlier = [{name: value for name, value in each.items() if name != "grouping"} for each in dataset.columns]
    Dataset.objects.update(columns=earlier, surveyed=False)
    assert runs.start(owner, {"dataset": dataset.pk}).settings["split_by"] == "patient_id"
    Dataset.objects.update(columns=earlier, surveyed=False)
    assert "is an identifier that repeats" in site.get(dataset.get_absolute_url()).text


@pytest.mark.parametrize(
    ("settings", "named"), [({}, []), ({"split": "time"}, ["split='time'"]), ({"metric": "auc"}, ["metric='auc'"])]
)
def test_the_snippet_names_only_a_split_or_metric_that_was_chosen(site, owner, upload, finish, settings, named):
    run = finish(runs.start(owner, {"dataset": upload(data.log()).pk, **settings}))
    lines = html.unescape(site.get(run.get_absolute_url()).text).splitlines()
    assert [line.strip(" ,") for line in lines if line.startswith(("    split", "    metric", "    features"))] == named
