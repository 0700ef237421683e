"""Which columns are taken for groups and for times."""

import numpy as np
import pandas as pd
import pytest

from tests import data
from webapp.tables.structure import times

ROWS = 600
RANDOM = np.random.default_rng(0)
PEOPLE = RANDOM.permutation(np.arange(ROWS) // 6)


def described(name, values):
    found, _ = data.read(data.frame(len(values)).assign(**{name: values}))
    return found.columns[-1]


def written(form, numbers=PEOPLE):
    return [form.format(number) for number in numbers]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("patient_id", written("P{:03}")),
        ("CustomerID", PEOPLE * 37 + 1000),
        ("subject#", PEOPLE % 9),
        ("Speaker", written("voice of {}")),
        ("device", written("unit-{}", PEOPLE % 6)),
        ("who", written("S{:03}")),
        ("hash", written("{:016x}", PEOPLE * 0x9E3779B97F4A7)),
        ("order id", written("x{}y", np.arange(ROWS) // 2)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_identifier_that_repeats_is_a_group(name, values):
    grouping = described(name, values).grouping
    assert grouping and not grouping.stem and grouping.groups == len(set(values))


@pytest.mark.parametrize(
    "form", ["S{:02}_{}", "phon_R01_S{:02}_{}", "a{}-t{}.wav", "S{:02}{letter}", "P{}-side{letter}", "p{}/img{row}.png"]
)
def test_the_stem_of_an_identifier_is_a_group(form):
    values = [form.format(row // 6, row % 6, letter="abcdef"[row % 6], row=row) for row in range(ROWS)]
    grouping = described("recording", values).grouping
    assert grouping.stem and grouping.groups == 100


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("city", written("town {}", PEOPLE % 40)),
        ("product", written("flavour {}", PEOPLE % 40)),
        ("diagnosis", written("E{:02}", PEOPLE % 25)),
        ("week", [f"{2010 + row // 50}-W{row % 50 + 1:02}" for row in range(ROWS)]),
        ("category_id", PEOPLE % 30),
        ("store_id", PEOPLE % 8),
        ("device", np.resize(["phone", "tablet", "laptop", "watch", "tv", "car"], ROWS)),
        ("customers", PEOPLE),
        ("customer_age", PEOPLE),
        ("customer_id", [0, *range(ROWS - 1)]),
        ("invoice", written("INV-2024-{:04}", range(ROWS))),
        ("account", [f"{RANDOM.integers(500):04}-{row * 7919:X}Q" for row in range(ROWS)]),
        ("cabin", [f"C{row // 8:02}" if row % 4 == 0 else None for row in range(ROWS)]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_category_or_an_identifier_that_does_not_repeat_is_none(name, values):
    assert described(name, values).grouping is None


def test_rows_that_are_alike_make_a_group_under_any_name():
    found, _ = data.read(data.recordings(name="кто", write="Имя {person}"))
    assert found.columns[0].grouping.groups == 60


DAYS = pd.date_range("2023-12-20", periods=ROWS, freq="5h")
LATE = DAYS + pd.to_timedelta(RANDOM.integers(0, 20, ROWS), "h")


@pytest.mark.parametrize("backwards", [False, True])
@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("at", DAYS.strftime("%Y-%m-%dT%H:%M:%SZ")),
        ("Datum", DAYS.strftime("%d.%m.%Y")),
        ("sold", DAYS.strftime("%m/%d/%Y %I:%M %p")),
        ("either way round", pd.date_range("2024-03-01", periods=ROWS, freq="20min").strftime("%d/%m/%Y %H:%M")),
        ("period", pd.date_range("1990", periods=ROWS, freq="10D").strftime("%Y-%m")),
        ("month", pd.date_range("1990", periods=ROWS, freq="10D").strftime("%b %Y")),
        ("quarter", pd.period_range("1850", periods=ROWS, freq="Q").astype(str)),
        ("access", DAYS.strftime("%d/%b/%Y:%H:%M:%S +0000")),
        ("ctime", DAYS.strftime("%a %b %d %H:%M:%S %Y")),
        ("timestamp", 1_700_000_000 + np.arange(ROWS) * 61),
        ("tag", DAYS.strftime("%Y%m%d")),
        ("a little late", LATE.strftime("%Y-%m-%d %H:%M")),
        ("three sensors", np.tile(DAYS[:200].strftime("%Y-%m-%d %H:%M"), 3)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_in_the_order_of_a_time_is_a_log(name, values, backwards):
    column = described(name, list(values)[:: -1 if backwards else 1])
    assert column.time_order == ("falling" if backwards else "rising")


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("born", RANDOM.permutation(DAYS.strftime("%Y-%m-%d"))),
        ("birth_date", DAYS.strftime("%Y-%m-%d")),
        ("price", np.arange(ROWS) * 1.5),
        ("day", ["2024-01-31"] * ROWS),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_files_are_not(name, values):
    assert described(name, values).time_order is None


def test_a_date_in_three_columns_is_a_time():
    days = pd.date_range("2023-03-01", periods=200)
    found, table = data.read(data.frame(200).assign(day=days.day, month=days.month, Year=days.year))
    assert found.columns[-1].time_order == "rising" and (np.diff(times.of_rows(table, found.columns[-1])) > 0).all()


def test_dates_that_came_as_text_are_times():
    for table in (data.log(), data.log().sample(frac=1, random_state=0)):
        found, _ = data.read(table, types={"when": "string"})
        assert found.columns[0].is_time and bool(found.columns[0].time_order) == table.when.is_monotonic_increasing


@pytest.mark.parametrize("step", [1, -1])
def test_a_long_log_is_ordered_as_its_dates_are(step):
    days = pd.date_range("2020", periods=3000, freq="5h").floor("D")[::step]
    found, table = data.read(data.frame(3000).assign(day=days.strftime("%d/%m/%Y")))
    ranks = np.unique(times.of_rows(table, found.columns[-1]), return_inverse=True)[1]
    assert ranks.tolist() == np.unique(days, return_inverse=True)[1].tolist()
