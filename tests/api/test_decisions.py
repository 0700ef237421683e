"""Probabilities, cuts and reasons, over the API and in a predicted file."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from tests import data
from webapp import limits
from webapp.models import Run
from webapp.services import comparisons, leaderboards, predictions, runs, streams
from webapp.training import insights

CHURN = data.churn(600)
ROWS = CHURN[:50].to_dict("records")


@pytest.fixture
def train(owner, upload, finish):
    def train(table=CHURN, **settings):
        return finish(runs.start(owner, {"dataset": upload(table).pk, "solver": "smo"} | settings))

    return train


@pytest.fixture
def ask(api):
    return lambda run, rows=ROWS, **more: api.post(f"/api/v1/runs/{run.pk}/predict/", {"rows": rows} | more).json()


@pytest.fixture
def predict(owner, upload, finish):
    def predict(run, table, **options):
        job = finish(predictions.start(owner, {"run": run.pk, "dataset": upload(table).pk} | options))
        assert job.succeeded, job.error
        job.text = b"".join(predictions.download(owner, job)).decode()
        return job

    return predict


def frame(job):
    return pd.read_csv(io.StringIO(job.text))


@pytest.mark.parametrize("positive", ["yes", "no"])
def test_a_threshold_is_on_the_positive_class_and_a_saved_one_is_the_default(api, train, ask, positive):
    run = train(positive_class=positive)

    def follows(answer, threshold):
        chances = np.array(answer["probabilities"])[:, answer["classes"].index(positive)]
        return (
            answer["threshold"] == threshold and ((chances >= threshold) == np.equal(answer["labels"], positive)).all()
        )

    assert follows(ask(run), run.result["threshold"]) and follows(ask(run, threshold=0), 0)
    saved = api.post(f"/api/v1/runs/{run.pk}/cut/", {"false_alarm_cost": 1, "miss_cost": 3}).json()
    assert saved == api.get(f"/api/v1/runs/{run.pk}/cut/").json() and saved["chosen_by"] == "costs"
    assert follows(ask(run), 0.25) and follows(ask(run, threshold=0.9), 0.9)
    assert api.get(f"/api/v1/runs/{run.pk}/model/").json()["calibration"]["threshold"] == 0.25
    marker = api.get(f"/api/v1/runs/{run.pk}/figures/gains/").json()["data"][-1]
    assert (marker["x"], marker["y"]) == ([saved["flagged"] / saved["rows"]], [saved["recall"]])
    api.delete(f"/api/v1/runs/{run.pk}/cut/")
    assert follows(ask(run), run.result["threshold"])


@pytest.mark.parametrize(
    ("choice", "words"),
    [
        ({}, "Give a threshold"),
        ({"threshold": 30}, "less than or equal to 1"),
        ({"miss_cost": 3}, "both costs"),
        ({"threshold": 0.2, "capacity": 3}, "only one"),
        ({"among": 3}, "Give the capacity"),
    ],
)
def test_a_bad_cut_is_refused(api, run, choice, words):
    assert words in api.post(f"/api/v1/runs/{run.pk}/cut/", choice).json()["error"]["message"]
    assert Run.objects.get().cut is None


def test_many_classes_have_no_threshold_and_a_stream_no_probabilities(api, owner, train, ask):
    table = data.frame(classes=3)
    rows = table[:3].to_dict("records")
    run = train(table, solver="scw1")
    assert "two classes" in ask(run, rows, threshold=0.5)["error"]["message"]
    assert api.get(f"/api/v1/runs/{run.pk}/cut/").status_code == 400
    answer = streams.predict(owner, streams.start(owner, {"run": run.pk}), {"rows": rows})
    assert answer["probabilities"] is None and answer["notes"] == []


def test_a_linear_model_s_reasons_are_its_weights_times_the_distance_from_a_typical_row(train, ask):
    run = train(solver="coordinate-descent", test_fraction=0)
    answer = ask(run, explain=True)
    weights = run.result["weights"]
    mix = CHURN.contract.map(lambda value: weights[f"contract = {value}"]).mean()
    for row, reasons, score, typical in zip(
        ROWS, *map(answer.get, ("reasons", "scores", "typical_scores")), strict=True
    ):
        effects = {reason["column"]: reason["effect"] for reason in reasons}
        assert effects["months"] == pytest.approx(weights["months"] * (row["months"] - CHURN.months.median()))
        assert effects["contract"] == pytest.approx(weights[f"contract = {row['contract']}"] - mix)
        assert sum(effects.values()) == pytest.approx(score - typical)
        assert list(effects) == sorted(effects, key=lambda column: -abs(effects[column]))
        assert all(reason["value"] == row[reason["column"]] for reason in reasons)


def test_a_point_s_missing_value_is_not_passed_off_as_the_mean(owner, train):
    run = train(CHURN.assign(charges=CHURN.charges.mask(CHURN.index == 7)), test_fraction=0)
    (reasons,) = predictions.explain_point(owner, run, 8, is_test=False)["reasons"]
    values = {reason["column"]: reason["value"] for reason in reasons}
    assert values["charges"].endswith("(or missing)") and values["months"] == str(CHURN.months[7])


def test_too_many_reasons_are_refused_at_once(train, ask, monkeypatch):
    monkeypatch.setattr(limits, "REQUEST_REASONS", 100)
    assert "up to 20 rows" in ask(train(), explain=True)["error"]["message"]


def test_a_ranked_file_has_each_row_s_own_answer_and_reasons(train, ask, predict):
    run = train()
    new = data.churn(900)[600:].drop(columns="left")
    job = predict(run, new, sort=True, explain=True, threshold=0.3)
    back = frame(job)
    assert list(back)[6:] == ["prediction", "score", "probability", "reason 1", "reason 2", "reason 3"]
    assert back.probability.is_monotonic_decreasing and sorted(back.customer) == sorted(new.customer)
    assert (back.prediction == "yes").equals(back.probability >= 0.3)
    answer = ask(run, back[list(new)].to_dict("records"), explain=True)
    np.testing.assert_allclose(back.probability, np.array(answer["probabilities"])[:, 1])
    assert back["reason 1"].tolist() == [
        f"{r['column']} = {r['value']:} ({r['effect']:+.2g})".replace(".0 ", " ") for r, *_ in answer["reasons"]
    ]
    assert [row[0] for row in job.preview[1:]] == back.customer[:8].tolist() and job.score is None


def test_sorting_keeps_the_top_of_a_file_and_puts_its_other_lines_last(train, predict):
    sent = 'Call list\r\nnote;months\r\na;70\r\n# checked\r\n"two\r\nlines";30\r\n\r\n=c;1'
    job = predict(train(CHURN[["months", "left"]], solver="least-squares"), sent, sort=True)
    lines = re.sub(r";(yes|no);[^\r]*", "", job.text).split("\r\n")
    assert lines[:2] == ["Call list", "note;months;prediction;score;probability"]
    assert lines[2:] == ["'=c;1", '"two', 'lines";30', "a;70", "# checked", "", ""]


def test_the_run_s_own_file_is_marked_however_it_comes_and_scored_on_its_test_rows(train, predict):
    table = CHURN.copy()
    table.loc[:4, "left"] = None
    run = train(table)
    job = predict(run, table[table.columns[::-1]])
    back = frame(job)
    assert back.split.value_counts().to_dict() == {"train": 476, "test": 119, "unused": 5}
    tested = back[back.split == "test"]
    assert metrics.confusion_matrix(tested.left, tested.prediction).tolist() == run.result["test"]["confusion"]
    assert job.score["only_test_rows"] and job.score["log_loss"] == pytest.approx(run.result["test"]["log_loss"])
    assert "split" not in frame(predict(run, table[::-1]))


def test_a_labelled_file_is_scored_and_another_unit_is_named(train, predict):
    new = data.churn(900)[600:]
    labels = new.left.str.upper().mask(np.arange(300) < 3, "maybe")
    job = predict(train(), new.assign(left=labels, charges=new.charges * 100), threshold=0.4)
    back = frame(job)[3:]
    assert job.score["accuracy"] == pytest.approx(metrics.accuracy_score(new.left[3:], back.prediction))
    assert job.score["rows"] == 297 and any("“maybe”" in note for note in job.notes)
    assert job.doubts == job.notes[:1] and "“charges”: 300 values far outside" in job.doubts[0]


def test_the_boundary_is_served_before_the_probabilities_are_ready(api, train, monkeypatch):
    seen = []
    find = insights.find

    def look_first(*arguments):
        address = f"/api/v1/runs/{Run.objects.get().pk}/"
        seen.extend(api.get(address + route).json() for route in ("", "figures/boundary/"))
        return find(*arguments)

    monkeypatch.setattr(insights, "find", look_first)
    run = train()
    assert (seen[0]["status"], seen[0]["figures"]) == ("running", ["boundary"])
    assert seen[1] == api.get(f"/api/v1/runs/{run.pk}/figures/boundary/").json() and run.live is None


def test_a_leaderboard_by_log_loss_puts_the_lowest_first(owner, dataset, finish):
    started = [
        runs.start(
            owner, {"dataset": dataset.pk, "solver": "smo", "metric": "log_loss", "parameters": {"gamma": gamma}}
        )
        for gamma in (500, 0.3)
    ]
    finish(started[0])
    first, second = leaderboards.of(comparisons.create(owner, {"runs": [run.pk for run in started]})).entries
    assert first.run == started[1] and 0 < first.score < second.score and second.p_value is not None
