"""Each warning fires on its fault, is cured by its fix, and keeps quiet on sound data."""

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets

from tests import data
from webapp.tasks.curve import Curve
from webapp.training.warnings import streams

RANDOM = np.random.default_rng(0)


def warnings_of(table, test=None, **settings):
    return {each.code: each for each in data.train(table, test, **settings).result.warnings}


def bundled(name):
    return getattr(datasets, f"load_{name}")(as_frame=True).frame


@pytest.mark.parametrize("solver", ["smo", "scw1"])
@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "digits"])
def test_public_sets_raise_none(name, solver):
    assert warnings_of(bundled(name), solver=solver) == {}


def test_two_classes_that_a_measurement_parts_raise_none():
    assert warnings_of(bundled("iris"), classes=["0", "1"]) == {}


@pytest.mark.parametrize(
    ("table", "settings", "code"),
    [
        (data.leaky(), {}, "leaking_column"),
        (data.rare(), {}, "rare_class_missed"),
        (data.tripled().assign(label=lambda t: t.x0 + t.x1 > 0), {"group_copies": False}, "test_overlap"),
        (data.tripled().assign(label=lambda t: t.x0 + t.x1 > 0), {"shuffle": False}, "test_overlap"),
        (data.frame(600).sort_values("label"), {"solver": "arow", "shuffle": False}, "sorted_by_class"),
        (data.frame(600, classes=3).sort_values("label"), {"shuffle": False}, "class_on_one_side"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_fix_cures_it(table, settings, code):
    fix = warnings_of(table, **settings)[code].fix
    assert warnings_of(table, **settings | fix.settings).keys() <= {"no_better_than_guessing"}


def test_random_labels_are_no_better_than_guessing():
    found = [warnings_of(data.noise(500, 5), seed=seed) for seed in range(10)]
    assert sum(list(each) == ["no_better_than_guessing"] for each in found) >= 9


def test_a_missed_class_is_named_with_its_count():
    found = warnings_of(data.rare())["rare_class_missed"]
    assert f"0 of the 10 rows of “{data.B}”" in found.message


def test_a_solver_that_takes_no_weights_is_not_asked_to():
    table = data.noise(2500, 4).assign(label=[data.B] * 100 + [data.A] * 2400)
    assert warnings_of(table, solver="cw")["rare_class_missed"].fix.action == "all"


def with_noise(values, share):
    return np.where(RANDOM.random(len(values)) < share, RANDOM.permutation(values), values)


LEAKS = {
    "a copy": lambda left: np.where(left, "gone", "here"),
    "a copy with slips": lambda left: with_noise(left.astype(int), 0.05),
    "an amount": lambda left: left * RANDOM.uniform(5, 90, len(left)).round(2),
    "a number that is blank": lambda left: np.where(left, RANDOM.normal(50, 9, len(left)), np.nan),
    "a code of many values": lambda left: [f"k{RANDOM.integers(8) * 2 + each}" for each in left],
}


@pytest.mark.parametrize("rows", [data.frame(1500, 6), data.rare(5000)], ids=["even", "rare"])
@pytest.mark.parametrize("kind", LEAKS)
def test_a_leak_is_named(kind, rows):
    if kind == "a copy with slips" and len(rows) == 5000:
        rows = data.frame(5000, 6)
    table = rows.assign(afterwards=LEAKS[kind]((rows.label == data.B).to_numpy()))
    found = warnings_of(table, target="label", solver="arow")["leaking_column"]
    assert found.message.count("“") == 1 and "“afterwards”" in found.message
    assert ("blank" in found.message) == ("blank" in kind)
    assert found.fix.settings["features"] == list(rows.columns[:-1])


def test_a_leak_of_many_classes_is_found_beside_strong_columns():
    table = bundled("wine").assign(shelf=lambda t: t.target.map({0: "top", 1: "middle", 2: "low"}))
    assert "“shelf”" in warnings_of(table, target="target")["leaking_column"].message


def test_the_search_for_leaks_sees_no_test_row():
    table = data.frame(600)
    test = data.prepare(table, test_fraction=0.9).test.positions
    table["hint"] = RANDOM.integers(0, 2, 600)
    table.loc[test, "hint"] = (table.label[test] == data.B).astype(int)
    assert "leaking_column" not in warnings_of(table, target="label", test_fraction=0.9)


def test_what_is_constant_for_a_person_is_no_leak():
    table = data.recordings(40, 100)
    table["age"] = np.repeat(RANDOM.permutation(40) + 20.5, 100)
    assert "leaking_column" not in warnings_of(table, target="label", solver="arow")


def test_a_test_file_that_repeats_training_rows_gets_the_score_of_the_rest():
    table = data.frame(600)
    found = warnings_of(table[:400], table[300:])["test_overlap"]
    honest = data.train(table[:400], table[400:]).result.test.accuracy
    assert "100 of the 300 test rows" in found.message and f"other 200, the model gets {honest:.1%}" in found.message
    assert warnings_of(table[:400], table[400:]) == {}


def test_natural_repeats_are_no_overlap_until_there_are_too_many():
    answers = pd.DataFrame(np.random.default_rng(0).integers(0, 2, (2000, 12))).add_prefix("q")
    table = answers.assign(label=answers.sum(axis=1) > 6)
    assert warnings_of(table[:1500], table[1500:]) == {}
    assert "test_overlap" in warnings_of(table[:1500], table[:500])


def test_spells_of_one_class_in_a_log_are_not_sorting():
    table = data.log(1000).assign(label=np.repeat([data.A, data.B] * 10, 50))
    assert "sorted_by_class" not in warnings_of(table, solver="arow", shuffle=False)


@pytest.mark.parametrize("kind", ["a copy", "an amount"])
def test_a_leak_is_found_within_a_few_groups(kind):
    table = data.recordings(12, 50).assign(label=RANDOM.choice([data.A, data.B], 600))
    table["treated"] = LEAKS[kind]((table.label == data.B).to_numpy())
    assert "“treated”" in warnings_of(table, target="label")["leaking_column"].message


def test_a_test_file_of_the_same_people_or_times_is_not_new():
    people = data.recordings()
    assert (
        "100% of the 60 test rows have a “patient_id”"
        in warnings_of(people[people.index % 6 > 0], people[::6])["test_overlap"].message
    )
    assert "test_overlap" not in warnings_of(people[:300], people[300:])
    log = data.log()
    assert "amid the training rows by “when”" in warnings_of(log[::2], log[1::2])["test_overlap"].message
    assert "test_overlap" not in warnings_of(log[:200], log[200:])


def test_the_last_rows_of_a_file_of_people_are_not_new():
    table = data.recordings().sample(frac=1, random_state=0)
    assert warnings_of(table, shuffle=False)["test_overlap"].fix.settings == {
        "split": "group",
        "split_by": "patient_id",
    }


def test_one_answer_for_every_row_is_a_guess_even_if_the_classes_drift():
    table = data.log(600).assign(label=[data.A] * 250 + [data.B] * 230 + [data.B, data.B, data.B, data.A] * 30)
    table.loc[:249, "x1"] += 1000
    assert "no_better_than_guessing" in warnings_of(table, solver="least-squares")


def test_a_stream_that_only_guesses_is_told_so():
    curve = Curve(window=10, class_counts=[0, 0])
    curve.add(np.arange(1000) % 50 == 0, np.zeros(1000))
    assert [each.code for each in streams.find(curve, 10, 0.98)] == ["no_better_than_guessing"]
    assert streams.find(curve, 10, 0.99) == streams.find(curve, 1, 0.98) == []
