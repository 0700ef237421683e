"""Log loss, importance, responses and cuts of a run."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn import metrics

from tests import data
from webapp.errors import UserError
from webapp.features.remarks import Remarks
from webapp.schemas.predictions import CutChoice
from webapp.schemas.runs import SearchSettings
from webapp.tables.rows import to_block
from webapp.tasks import cuts
from webapp.tuning import choice, folds, scores

CHURN = data.churn(4000)


def encoded(predictor, table, remarks=None):
    return predictor.encode(to_block(table.to_dict("records"), predictor.encoder.names), remarks or Remarks())


@pytest.fixture(scope="module")
def finished():
    return data.train(CHURN[:3000], CHURN[3000:], solver="auto")


def chances(finished, table):
    return finished.predictor.predict(encoded(finished.predictor, table)).scored.probabilities[:, 1]


def cut(finished, **wanted):
    evidence = finished.evidence
    return cuts.evaluate(CutChoice(**wanted), finished.result.threshold, evidence.training_tally, evidence.tally)


def test_the_log_loss_and_the_reliability_are_those_of_the_test_rows(finished):
    found = chances(finished, CHURN[3000:])
    left = CHURN.left[3000:] == "yes"
    assert finished.result.test.log_loss == pytest.approx(metrics.log_loss(left, found))
    bins = finished.evidence.series.reliability
    assert sum(each.rows * each.share for each in bins) == pytest.approx(left.sum())
    assert sum(each.rows * each.probability for each in bins) == pytest.approx(found.sum())


def test_the_test_labels_take_no_part_in_the_probabilities_or_a_suggested_cut(finished):
    other = data.train(CHURN[:3000], CHURN[3000:3500].assign(left="no"), solver="auto")
    assert chances(other, CHURN).tolist() == chances(finished, CHURN).tolist()
    assert cut(other, capacity=30, among=100).threshold == cut(finished, capacity=30, among=100).threshold


@pytest.mark.parametrize("solver", ["auto", "smo", "arow"])
def test_importance_is_by_the_file_s_columns_and_finds_those_that_made_the_labels(solver):
    importance = data.train(CHURN, solver=solver).result.importance
    assert sum(importance.values()) == pytest.approx(1)
    assert list(importance)[:3] == ["months", "contract", "charges"]
    assert importance["shoe size"] < 0.03 and importance["region"] < 0.03


def test_a_response_is_the_mean_probability_with_the_column_set(finished):
    months, contract, *_ = finished.evidence.series.responses
    for response in (months, contract):
        feature, _ = finished.predictor.encoder.spans[finished.predictor.encoder.names.index(response.column)]
        for level, (_, mean) in zip(response.levels, response.probabilities, strict=True):
            changed = CHURN[3000:].assign(**{response.column: feature.as_text(np.array(level))})
            assert mean == pytest.approx(chances(finished, changed).mean(), abs=0.03)


def test_a_cut_counts_as_scikit_learn_does_and_the_model_s_own_is_its_confusion_matrix(finished):
    found = cut(finished, threshold=0.3)
    flagged = chances(finished, CHURN[3000:]) >= 0.3
    left = CHURN.left[3000:] == "yes"
    assert [found.false_alarms, found.missed, found.found] == metrics.confusion_matrix(left, flagged).ravel()[
        1:
    ].tolist()
    assert found.precision == pytest.approx(metrics.precision_score(left, flagged))
    own = cut(finished)
    assert [own.false_alarms, own.missed, own.found] == np.ravel(finished.result.test.confusion)[1:].tolist()


def test_cutting_by_cost_saves_and_cutting_by_capacity_fits(finished):
    by_cost = cut(finished, false_alarm_cost=10, miss_cost=70)
    assert by_cost.threshold == 0.125 and by_cost.cost < 0.8 * by_cost.cost_at_own_cut
    assert cut(finished, capacity=300, among=2000).flagged == pytest.approx(150, abs=30)
    assert cut(finished, capacity=5, among=5).flagged == 1000


def test_very_many_rows_are_tallied_in_bounded_space_and_exactly_at_four_decimals():
    random = np.random.default_rng(0)
    probabilities = expit(random.normal(size=200_000))
    positive = random.random(200_000) < probabilities
    tally = cuts.Tally.of(probabilities, positive, 1 / 3)
    assert len(tally.probability) <= 10_002
    for threshold in (0.0731, 1 / 3):
        flagged = probabilities >= threshold
        assert tally.flagged(threshold) == ((flagged & positive).sum(), (flagged & ~positive).sum())


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda t: t, False),
        (lambda t: t[t.charges > 100], False),
        (lambda t: t.assign(charges=t.charges * 100), True),
        (lambda t: t.assign(charges=t.charges / 100)[:1], True),
        (lambda t: t.assign(charges=t.charges / 12), True),
        (lambda t: t.assign(charges=-t.charges * 9)[:1], True),
    ],
)
def test_a_column_in_another_unit_is_named(finished, change, named):
    encoded(finished.predictor, change(CHURN[3000:]), remarks := Remarks())
    assert ["charges" in warning for warning in remarks.warnings()] == [True] * named


def test_a_smaller_unit_is_named_in_a_column_that_starts_near_zero(finished):
    encoded(finished.predictor, CHURN.assign(months=CHURN.months / 12), remarks := Remarks())
    assert "“months”: 4,000 values bunched at the bottom" in remarks.warnings()[0]


def test_the_few_values_of_a_column_that_is_mostly_zero_are_in_its_range():
    table = CHURN.assign(refund=np.where(np.arange(4000) % 130, 0, CHURN.charges))
    encoded(data.train(table).predictor, table[table.refund > 0], remarks := Remarks())
    assert not remarks.warnings()


@pytest.mark.parametrize("solver", ["auto", "smo", "least-squares"])
def test_a_capacity_is_not_overrun_where_rows_tie(solver):
    tied = data.train(CHURN, solver=solver, features=["contract", "region"])
    shares = [cut(tied, capacity=capacity, among=100).flagged / 8 for capacity in (25, 40, 75)]
    assert all(capacity - 20 < share < capacity + 4 for capacity, share in zip((25, 40, 75), shares, strict=True))


def test_one_wild_training_value_does_not_hide_another_unit():
    table = CHURN[:1000].copy()
    table.loc[:4, "charges"] = 1e6
    predictor = data.train(table).predictor
    encoded(predictor, CHURN.assign(charges=CHURN.charges * 100), remarks := Remarks())
    assert "charges" in remarks.warnings()[0]


def test_a_weight_for_each_class_reaches_the_solver():
    settings = data.resolved(CHURN, class_weight={"YES": 4})[2]
    assert settings.class_weight == {"no": 1, "yes": 4}
    prepared = data.prepare(CHURN, class_weight={"no": 4}, positive_class="no")
    assert set(zip(prepared.train.targets, prepared.examples().sample_weight, strict=True)) == {(1, 4), (0, 1)}
    with pytest.raises(UserError, match="no class “maybe”"):
        data.resolved(CHURN, class_weight={"maybe": 2})


def test_tuning_by_log_loss_takes_the_lowest():
    table, _, settings = data.resolved(
        CHURN[:900], schema=SearchSettings, metric="log_loss", grid={"gamma": [0.05, 90]}
    )
    fold = folds.score_fold(table, settings, 0, data.no_progress)
    assert 0.2 < fold.scores[0] < fold.scores[1] < 0.75
    assert choice.best(settings, scores.summarise(fold.grid, [fold])).parameters == {"gamma": 0.05}


def test_under_log_loss_only_a_model_that_knows_nothing_is_called_a_guess():
    assert not data.train(CHURN, metric="log_loss").result.warnings
    (warning,) = data.train(data.noise(800, 4), metric="log_loss").result.warnings
    assert warning.code == "no_better_than_guessing"
