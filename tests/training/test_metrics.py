"""Metrics against scikit-learn's, and their uncertainty against simulation."""

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import ttest_1samp
from sklearn import metrics

from tests import data
from webapp.tasks import measures
from webapp.tasks.base import Outcomes
from webapp.tasks.class_metrics import METRICS, accuracy
from webapp.tasks.class_scores import headline
from webapp.tasks.measures import Blocks

REFERENCES = {
    "accuracy": lambda y, scores, **more: metrics.accuracy_score(y, scores > 0, **more),
    "balanced_accuracy": lambda y, scores, **more: metrics.balanced_accuracy_score(y, scores > 0, **more),
    "auc": metrics.roc_auc_score,
    "average_precision": metrics.average_precision_score,
    "log_loss": lambda y, scores, **more: metrics.log_loss(y, expit(scores), **more),
}


def outcomes(random, groups=200, each=1):
    """Uneven classes, tied scores, and rows of a group that are much alike."""
    y = np.repeat(random.random(groups) < 0.3, each).astype(int)
    noise = np.repeat(random.normal(size=groups), each) * 0.95 + random.normal(size=len(y)) * 0.3
    scores = (1.5 * y - 1 + noise).round(1)
    clusters = np.arange(len(y)) // each if each > 1 else None
    return Outcomes(y, (scores > 0).astype(int), scores, 1, clusters, expit(np.outer(scores, [-1, 1])))


@pytest.mark.parametrize("metric", METRICS)
def test_a_value_and_each_row_s_influence_are_scikit_learn_s(metric):
    found = outcomes(np.random.default_rng(0))
    measure = METRICS[metric].measure(found)
    assert measure.value == pytest.approx(REFERENCES[metric](found.targets, found.scores))
    for row in range(12):
        nudged = REFERENCES[metric](found.targets, found.scores, sample_weight=1 + 1e-6 * (np.arange(200) == row))
        assert measure.influence[row] == pytest.approx((nudged - measure.value) / 1e-6, abs=1e-7)


@pytest.mark.parametrize("each", [1, 8], ids=["rows", "groups"])
@pytest.mark.parametrize("metric", METRICS)
def test_an_interval_covers_the_truth(metric, each):
    random = np.random.default_rng(0)
    truth = METRICS[metric].measure(outcomes(random, 200_000)).value
    samples = [outcomes(random, 60, each) for _ in range(300)]
    intervals = np.array([headline(metric, METRICS[metric].measure(found), found).interval for found in samples])
    assert np.mean((intervals[:, 0] <= truth) & (truth <= intervals[:, 1])) > 0.91
    assert np.mean(np.diff(intervals)) < 0.5


def test_a_run_s_interval_counts_people_not_rows():
    test = data.train(data.recordings(100, 10)).result.test
    assert np.diff(test.interval) > 2 * np.diff(measures.wilson(test.accuracy, test.rows))


def test_many_classes_get_the_mean_of_each_against_the_rest():
    table = data.frame(500, classes=3)
    finished = data.train(table[:300], table[300:], metric="auc")
    rows = data.resolved(table[300:])[0]
    (block,) = rows.blocks(["x1", "x2", "x3"])
    scores = finished.predictor.scorer.scores(finished.predictor.encoder.encode(block, None))
    members = table.label[300:].to_numpy()[:, None] == np.array(data.CLASSES[:3])
    assert finished.result.test.auc == pytest.approx(metrics.roc_auc_score(members, scores))
    assert finished.result.test.average_precision == pytest.approx(metrics.average_precision_score(members, scores))
    assert (finished.result.headline.value, finished.result.headline.baseline) == (finished.result.test.auc, 0.5)


@pytest.mark.parametrize(
    ("table", "settings", "metric"),
    [
        (data.frame(), {}, "accuracy"),
        (data.rare(), {}, "balanced_accuracy"),
        (data.frame(), {"class_weight": "balanced"}, "balanced_accuracy"),
    ],
)
def test_the_default_metric_is_one_that_a_guess_cannot_win(table, settings, metric):
    headline = data.train(table, **settings).result.headline
    assert headline.metric == metric and headline.baseline < 0.65


def test_auc_on_one_class_gives_way_to_accuracy():
    table = data.frame()
    result = data.train(table, table[table.label == data.B], metric="auc").result
    assert result.test.auc is None and result.headline.metric == "accuracy"


def blocks(right):
    return Blocks.of({"accuracy": accuracy(Outcomes(np.ones(len(right)), right))}, len(right), None)


def test_a_paired_test_sees_a_difference_that_the_intervals_hide():
    better = np.random.default_rng(0).random(2000) < 0.8
    worse = better & (np.random.default_rng(1).random(2000) > 0.01)
    assert measures.wilson(better.mean(), 2000)[0] < worse.mean()
    assert blocks(better).p_value(blocks(worse), "accuracy") < 0.001
    assert blocks(better).p_value(blocks(better), "accuracy") == 1
    assert blocks(better).p_value(blocks(worse[1:]), "accuracy") is None


def test_equally_good_models_are_told_apart_one_time_in_twenty():
    pairs = np.random.default_rng(0).random((600, 2, 500)) < 0.8
    p_values = np.array([blocks(one).p_value(blocks(other), "accuracy") for one, other in pairs])
    by_row = ttest_1samp(pairs[:, 0] * 1.0 - pairs[:, 1], 0, axis=1).pvalue
    assert 0.025 < np.mean(p_values < 0.05) < 0.07 and np.corrcoef(p_values, by_row)[0, 1] > 0.98


def test_one_positive_row_tells_no_models_apart():
    def ranked(place):
        found = Outcomes((np.arange(100) == place).astype(int), np.zeros(100), np.arange(100.0))
        return Blocks.of({"auc": METRICS["auc"].measure(found)}, 100, None)

    assert ranked(99).p_value(ranked(3), "auc") == 1


def test_average_precision_is_of_the_rarer_class_unless_told():
    table = data.rare().replace({data.A: "stayed", data.B: "left"})
    assert data.train(table, metric="average_precision").result.positive_class == "left"
