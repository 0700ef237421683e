"""No split lets a model see a test row's group, its copy or its future."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests import data
from webapp.errors import UserError
from webapp.figures import boundary, catalogue
from webapp.figures.plot_data import View, of_run
from webapp.predicting import model_file
from webapp.schemas.runs import SearchSettings
from webapp.tasks.base import LabelledRows
from webapp.tasks.classification import Classification
from webapp.training.data import hold_out
from webapp.training.splits.by_group import GroupSplit
from webapp.tuning.folds import fold_data, score_fold

SHARP = {"C": 100}


def every_split(table, **settings):
    """The training and test positions of the hold-out, and then of each fold."""
    stored, _, resolved = data.resolved(table, schema=SearchSettings, folds=4, **settings)
    rows = hold_out(stored, None, resolved)
    sides = [rows, *(fold_data(stored, rows, resolved, number) for number in range(4))]
    return [(each.train.positions, each.test.positions) for each in sides]


def chosen(table, **settings):
    resolved = data.resolved(table, **settings)[2]
    assert resolved.split_by not in resolved.features
    return resolved.split, resolved.split_by


@pytest.mark.parametrize("write", ["P{person:03}", "S{person:02}_{take}"])
def test_a_person_is_on_one_side(write):
    splits = every_split(data.recordings(write=write))
    assert len(splits[0][1]) == 72
    for train, test in splits:
        assert not set(train // 6) & set(test // 6)
    assert sorted(np.concatenate([test for _, test in splits[1:]])) == sorted(splits[0][0])


def test_groups_take_the_flattery_out_of_the_score():
    table = data.recordings(150)
    assert data.train(table, parameters=SHARP, split="random").result.test.accuracy > 0.95
    assert data.train(table, parameters=SHARP).result.test.accuracy < 0.75


def test_copies_are_on_one_side_unless_asked():
    table = data.tripled()
    for train, test in every_split(table):
        assert not set(table.x0[train] + table.x1[train] * 1e4) & set(table.x0[test] + table.x1[test] * 1e4)
    assert data.train(table, parameters=SHARP, group_copies=False).result.test.accuracy > 0.9


def test_a_copy_under_another_identifier_joins_the_two_groups():
    table = data.recordings()
    twins = table.assign(patient_id=table.patient_id.str.replace("P", "P9"))
    for train, test in every_split(pd.concat([table, twins])):
        assert not set(train % 360 // 6) & set(test % 360 // 6)


@pytest.mark.parametrize(("columns", "values", "rows"), [(3, 2, 400), (8, 2, 600), (5, 5, 2000)])
def test_natural_repeats_are_split_as_any_rows(columns, values, rows):
    answers = pd.DataFrame(np.random.default_rng(0).integers(0, values, (rows, columns))).add_prefix("q")
    table = answers.assign(label=answers.sum(axis=1) % 2)
    assert every_split(table)[0][1].tolist() == every_split(table, group_copies=False)[0][1].tolist()


def test_copies_of_rows_of_few_values_are_still_copies():
    answers = pd.DataFrame(np.random.default_rng(0).integers(0, 2, (300, 12))).add_prefix("q")
    (train, test), *_ = every_split(pd.concat([answers.assign(label=data.noise(300, 1).label)] * 3))
    assert not set(train % 300) & set(test % 300)


@pytest.mark.parametrize("step", [1, -1], ids=["oldest first", "newest first"])
def test_a_log_never_trains_on_the_future(step):
    table = data.log(form="%d.%m.%Y")[::step]
    days = pd.to_datetime(table.when, dayfirst=True).to_numpy()
    assert chosen(table) == ("time", "when")
    splits = every_split(table)
    for train, test in splits:
        assert days[train].max() < days[test].min()
    assert abs(len(splits[0][1]) - 60) <= 2
    assert [len(train) for train, _ in splits[1:]] == pytest.approx([48, 96, 144, 192], abs=3)


def test_unshuffled_a_log_is_learned_from_its_start():
    (train, _), *_ = every_split(data.log()[::-1], shuffle=False)
    assert train.tolist() == list(range(299, 59, -1))


def test_unshuffled_the_last_rows_of_the_file_are_tested():
    table = data.frame(100).assign(label=[data.A, data.B] * 30 + [data.A] * 38 + [data.B] * 2)
    assert chosen(table, shuffle=False) == ("time", None)
    assert data.prepare(table, shuffle=False).test.positions.tolist() == list(range(80, 100))


def test_a_file_in_no_order_can_be_split_by_its_dates():
    table = data.log().sample(frac=1, random_state=0).reset_index(drop=True)
    table.loc[:4, "when"] = None
    assert chosen(table) == ("random", None)
    (train, test), *_ = every_split(table, split_by="when")
    assert table.when[train].dropna().max() < table.when[test].min() and set(range(5)) <= set(train)


def test_in_a_log_of_people_the_target_decides():
    table = data.recordings().sample(frac=1, random_state=0)
    table = table.assign(when=data.log(360).when.to_numpy(), mood=np.resize(["up", "down", "down"], 360))
    assert chosen(table, target="label") == ("group", "patient_id")
    assert chosen(table, target="mood") == ("time", "when")


def test_an_identifier_that_starts_with_the_class_is_no_group():
    table = data.frame(600, 6, classes=6)
    table.insert(0, "file", table.label + "_" + table.groupby("label").cumcount().astype(str))
    assert chosen(table) == ("random", None)


def test_a_few_groups_still_test_every_class():
    table = data.recordings(6, 20).assign(label=np.repeat([data.A, data.B] * 3, 20))
    assert np.bincount(data.prepare(table).test.targets).tolist() == [20, 20]
    stored, _, settings = data.resolved(table, schema=SearchSettings, grid={}, metric="auc")
    assert [len(score_fold(stored, settings, number, data.no_progress).scores) for number in range(3)] == [1, 1, 0]


def test_a_log_s_date_stays_a_feature_if_it_is_asked_for():
    assert chosen(data.log(), features=["when", "x1"]) == ("time", None)


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"split": "group"}, "No column looks like"),
        ({"split_by": "nope"}, "no column “nope”"),
        ({"split_by": "label"}, "is the target"),
        ({"split": "random", "split_by": "colour"}, "takes no column"),
        ({"split": "time", "split_by": "colour"}, "does not tell earlier from later"),
        ({"split_by": "colour", "features": ["colour"]}, "so it is no feature"),
    ],
)
def test_a_bad_split_gets_a_sentence(settings, named):
    with pytest.raises(UserError, match=named):
        data.train(data.mixed(), **settings)


@pytest.mark.parametrize("weights", ["none", "balanced"])
@pytest.mark.parametrize("solver", ["smo", "least-squares", "arow"])
@pytest.mark.parametrize("late", [data.A, "z"])
def test_a_class_that_comes_only_at_the_end_counts_against_the_model(solver, late, weights):
    table = data.log().replace({data.A: data.C})
    table.loc[285:, "label"] = late
    finished = data.train(table, solver=solver, class_weight=weights)
    (missed,) = (each for each in finished.result.test.per_class if each.label == late)
    assert missed.rows == 15 and missed.recall < 0.2
    assert f"No training row is of the class “{late}”" in " ".join(finished.notes)
    assert finished.result.warnings[0].code == "class_on_one_side"
    run = of_run(model_file.load(model_file.dump(finished.predictor)), finished.result, finished.evidence)
    views = [View(focus=late), View(focus=late, against=data.B), View(focus=data.B, against=late), View(x="x1", y="x2")]
    figures = [catalogue.KINDS[name].draw(run) for name in catalogue.names(run)]
    assert "inf" not in repr(figures + [boundary.draw(run, view) for view in views]).replace("info", "")


def test_a_split_that_leaves_one_class_to_learn_is_refused():
    with pytest.raises(UserError, match=f"Every training row is of the class “{data.A}”"):
        data.train(data.frame(100).assign(label=[data.A] * 90 + [data.B] * 10), shuffle=False)


def test_a_fold_that_cannot_tell_settings_apart_is_left_out():
    table = data.log()
    table.loc[:70, "label"] = data.A
    stored, _, settings = data.resolved(table, schema=SearchSettings, grid={})
    first, _, third = (score_fold(stored, settings, number, data.no_progress) for number in range(3))
    assert (first.scores, first.left_out) == ([], "its training rows were all of one class") and third.scores[0] > 0.5


@given(st.lists(st.tuples(st.integers(0, 12), st.integers(0, 2)), min_size=2, max_size=80), st.floats(0.05, 0.9))
def test_any_groups_leave_rows_on_both_sides(rows, fraction):
    groups, targets = np.array(rows).T
    split = GroupSplit(Classification.among("label", ["a", "b", "c"], None), groups)
    held = split.hold_out(LabelledRows(np.arange(len(rows)), targets), fraction, np.random.default_rng(0))
    assert not held.all() and held.any() == (len(set(groups)) > 1)
    assert not set(groups[held]) & set(groups[~held])
