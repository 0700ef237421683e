"""A damaged or ambiguous file gets a message that names the place, and the way out works."""

import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.data import read
from webapp.errors import UserError

ROWS = "".join(f"{i}.5,{i * 7 % 13},{'ab'[i % 2]}\n" for i in range(20))
GOOD = "size,weight,label\n" + ROWS


@pytest.mark.parametrize(
    ("content", "named", "way_out", "rows"),
    [
        (GOOD + "1,2,3,a\n", "Line 22 has 4 cells", {"ignore_lines": [22]}, 20),
        (GOOD + "\n\n1,a\n" + ROWS, "Line 24 has 2 cells", {"ignore_lines": [24]}, 40),
        (GOOD + '1,2,"a\n' + ROWS, "Line 22 opens a quote", {"ignore_lines": [22]}, 40),
        (GOOD + '1,2,"a\n' + ROWS + '3,4,b"\n', "Line 22 opens a quote", None, None),
        (GOOD + "Total,121,\n", "Line 22 looks like a row of totals", {"ignore_lines": [22]}, 20),
        (
            GOOD + f"200,{sum(i * 7 % 13 for i in range(20))},\n",
            "Line 22 looks like a row of totals",
            {"keep_totals": True},
            21,
        ),
        (GOOD + "big,2,a\n", "“size” holds numbers, but line 22 has “big”", {"types": {"size": "number"}}, 21),
        ('price,label\n"1,234",a\n"2,500",b\n', "“price”, “1,234” could be", {"decimal": "."}, 2),
        (GOOD + "Mean,6,\nSource: a survey,,\n", "Line 22 looks like a row of totals", {"ignore_lines": [22, 23]}, 20),
        ("income,age\n584,40,0\n848,45,1\n764,30,0\n", "2 names, but the rows have 3", {"skip_rows": 1}, 3),
        ("a,b,c,d,e\n" + ROWS, "Line 1 has 5 cells", {"skip_rows": 1}, 20),
        ("1 1:2 2:3\n-1 1:4\n1 2:1 1:1\n", "Line 3 is not in the LIBSVM", {"ignore_lines": [3]}, 2),
        ("\n \n", "empty", None, None),
        ("size,weight,label\n", "no rows", None, None),
        (b"PK\x03\x04" + bytes(99), "workbook", None, None),
        (b"\x89PNG\r\n" + bytes(99), "picture", None, None),
        (gzip.compress(GOOD.encode())[:-20], "gzip file is damaged", None, None),
        (GOOD + "1,2," + "x" * 200_000 + "\n", "Line 22 .* 100,000 characters", None, None),
        (",".join(["1"] * 6000) + "\n", "6,000 columns", None, None),
        ("x" * 3_000_000, "line is longer", None, None),
        (gzip.compress(b"1,2\n" * 14_000_000), "50 MB", None, None),
        ("1 999999999:1\n-1 1:1\n", "limit of 5,000 columns", None, None),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 50 else "",
)
def test_refusal(content, named, way_out, rows):
    with pytest.raises(UserError, match=named):
        read(content)
    if way_out:
        assert read(content, **way_out)[0].rows == rows


PIECES = [*'0123,,,;;\t  \n\n\n\r""..-+e%$:#?aAé', "NA", "1,234", "2024-01-31", "sep=", "Total", "1e999", "\0"]
edits = st.lists(st.tuples(st.integers(0, len(GOOD)), st.integers(0, 30), st.sampled_from(PIECES)), max_size=6)


@settings(max_examples=150)
@given(st.one_of(st.lists(st.sampled_from(PIECES), max_size=40).map("".join), edits, st.binary(max_size=40)))
def test_any_file_gives_a_table_or_a_message(content):
    if isinstance(content, list):
        changes = content
        content = GOOD
        for at, removed, piece in changes:
            content = content[:at] + piece + content[at + removed :]
    try:
        found, table = read(content)
    except UserError as error:
        assert error.message.endswith(".")
    else:
        assert found.rows == table.rows > 0
