import io

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from tests.data import frame, read
from webapp.tables.values import dates
from webapp.tables.writing import export


def column(cells, **options):
    found, _ = read(pd.DataFrame({"other": np.arange(len(cells)) % 3 / 2, "it": cells}), **options)
    return found.columns[1], " ".join(found.notes)


def test_marks_of_a_missing_value_are_counted_and_changeable():
    cells = ["EU", "NA", "?", "", "None", "EU"]
    found, notes = column(cells)
    assert (found.missing, found.counts) == (3, {"EU": 2, "None": 1}) and "“NA” (1)" in notes
    assert column(cells, missing=["?"])[0].counts == {"EU": 2, "NA": 1, "None": 1}


@pytest.mark.parametrize(
    ("cells", "options", "counts", "said"),
    [
        (["no", "No", " no", "yes", "YES", "yes"], {}, {"no": 3, "yes": 3}, "read as one"),
        (["no", "No", "no"], {"fold_case": False}, {"No": 1, "no": 2}, "kept apart"),
        (["Aa", "aa", "aa"], {}, {"Aa": 1, "aa": 2}, "kept apart"),
        (["Aa", "aa", "aa"], {"fold_case": True}, {"aa": 3}, "read as one"),
        (["1", "1.0", "10", "+2"], {}, {"1": 2, "2": 1, "10": 1}, "one number"),
        (["1", "1-", "2", "2"], {}, {"1": 1, "1-": 1, "2": 2}, "mixes"),
        (["00501", "10001", "00501"], {}, {"00501": 2, "10001": 1}, "leading zeros"),
        (["2", "3", "4", "5more", "2"], {}, {"2": 2, "3": 1, "4": 1, "5more": 1}, "mixes numbers with words"),
    ],
)
def test_spellings(cells, options, counts, said):
    found, notes = column(cells, **options)
    assert list(found.counts.items()) == list(counts.items()) and said in notes


@pytest.mark.parametrize(("early", "late", "value"), [("3", "1.7", 1.7), ("3", "1,7", 1.7), ("", "$2", 2)])
def test_a_cell_far_below_the_sample_is_read_rightly(early, late, value):
    found, table = read("a;b\n" + f"x;{early}\n" * 900_000 + f"y;{late}\n")
    assert found.rows == 900_001 and table.column("b")[-1].as_py() == value


def test_what_is_left_out_and_why():
    random = np.random.default_rng(0)
    table = frame(100).sort_values("label")
    extras = {
        "n": range(100),
        "customer_id": random.choice(10**6, 100, replace=False),
        "remark": [f"call number {i % 90}" for i in range(100)],
        "day": pd.date_range("2024-01-01", periods=100),
        "site": "north",
        "income": random.choice(10**6, 100, replace=False),
        "serial": 1000 + 37 * np.arange(100),
        "patient_id": 100 + np.arange(100) // 4,
        "Price Index": random.choice(1000, 100, replace=False),
        "hour": np.arange(100) % 24,
    }
    found, _ = read(table.assign(**extras))
    assert found.target == "label"
    assert {each.name: each.left_out for each in found.columns if each.left_out} == {
        "n": "a row number",
        "serial": "always rising, like a row number",
        "patient_id": "an identifier",
        "customer_id": "an identifier",
        "remark": "free text or identifiers",
        "day": "a date",
        "site": "the same in every row",
    }


@pytest.mark.parametrize(
    ("cells", "days"),
    [
        (["1970-01-02 12:00", "1970-01-03"], [1.5, 2]),
        (["13/01/1970", "01/02/1970"], [12, 31]),
        (["1/13/1970 6:00 PM"], [12.75]),
    ],
)
def test_dates_become_days(cells, days):
    assert dates.days(pa.array(cells), dates.format_of(pa.array(cells))).to_pylist() == days


def test_day_and_month_are_not_guessed():
    assert dates.format_of(pa.array(["01/02/2024", "03/04/2024"])) is None


def test_no_exported_text_is_a_formula():
    content = export.as_csv({"=name": ["=1+1", "@x", "-2+3", " +A1", "-5", "ok"], "n": [-1.5] * 6})
    table = pd.read_csv(io.BytesIO(content))
    assert table["'=name"].tolist() == ["'=1+1", "'@x", "'-2+3", "' +A1", "-5", "ok"]
    assert (table.n == -1.5).all()
