"""Tables as other programs write them."""

import numpy as np
import pandas as pd
import pytest

from tests.data import read
from webapp.errors import UserError

RANDOM = np.random.default_rng(0)
ROWS = 60
TABLE = pd.DataFrame(
    {
        "höhe": RANDOM.normal(900, 40, ROWS).round(1),
        "soil": RANDOM.choice(["sand", "loam", "clay"], ROWS),
        "grew": RANDOM.choice(["well", "badly"], ROWS, p=[0.7, 0.3]),
    }
)
HEADER, BODY = TABLE.to_csv(index=False).split("\n", 1)
LINES = BODY.splitlines(keepends=True)


def same_table(content, expected=TABLE, **options):
    found, table = read(content, **options)
    assert {name: table.column(name).to_pylist() for name in table.columns} == expected.to_dict("list")
    return " ".join(found.notes)


def column(cells, name="it", separator=",", **options):
    table = pd.DataFrame({"other": np.arange(len(cells)) % 3 / 2, name: cells})
    found, stored = read(table.to_csv(index=False, sep=separator), **options)
    return found.columns[1], stored.column(name).to_pylist(), " ".join(found.notes)


@pytest.mark.parametrize(
    "further",
    [
        "cm,,\n",
        "$,-,-\n",
        "1/min,,\n",
        ",Open-Ended Response,Response\n",
        "[cm],-,-\n",
        "-,-,-\n",
        "------,----,----\n",
        "How tall is it?,What soil?,Did it grow?\n" + '"{""Id"":""1""}","{""Id"":""2""}","{""Id"":""3""}"\n',
        "continuous,discrete,discrete\n,,class\n",
        "höhe,soil,How did it grow?\n",
    ],
)
def test_further_rows_of_a_header_are_set_aside(further):
    assert "under the header" in same_table(f"{HEADER}\n{further}{BODY}")


def test_a_header_of_words_above_words_and_the_names_that_it_completes():
    survey = TABLE.assign(höhe=RANDOM.choice(["Oven", ""], ROWS)).to_csv(index=False, header=False)
    found, _ = read(",Soil,Grew\nOven,Response,Response\n" + survey)
    assert (found.rows, [each.name for each in found.columns]) == (ROWS, ["Oven", "Soil", "Grew"])


@pytest.mark.parametrize("first", ["910,peat,wildly", "NA,peat,well", "<900,sand,well", "?,?,?"])
def test_an_unusual_first_row_is_still_a_row(first):
    assert read(f"{HEADER}\n{first}\n{BODY}", types={"höhe": "number"})[0].rows == ROWS + 1


@pytest.mark.parametrize("first", ["peat,wildly\n", "gravel,\n", "peat,wildly\n" * 3])
def test_so_is_one_of_rare_words_above_words(first):
    words = TABLE[["soil", "grew"]].to_csv(index=False, header=False)
    assert read(f"soil,grew\n{first}{words}")[0].rows == ROWS + first.count("\n")


def test_a_preamble_as_wide_as_the_table_gives_no_names():
    same_table(f"Device,TH-1,outdoors\nSerial,A1234,new\n\n{HEADER}\n{BODY}")


def test_the_user_can_keep_or_skip_rows_under_the_header():
    assert read(f"{HEADER}\n,Response,Response\n{BODY}", skip_under_header=0)[0].rows == ROWS + 1
    assert read(f"{HEADER}\n{BODY}", skip_under_header=2)[0].rows == ROWS - 2


@pytest.mark.parametrize(
    "content",
    [
        "# a note\n" * 1500 + f"{HEADER}\n{BODY}",
        f"# made on Monday, by hand, in the rain\n{HEADER}\n{BODY}",
        f"{HEADER}\n# right under it\n{BODY}# end\n",
        f'{HEADER}\n{"".join(LINES[:9])}# restarted, twice, sorry\n#,"an open quote\n# padded,,\n{"".join(LINES[9:])}',
        f"{HEADER}\n{''.join(LINES[:9])}{HEADER}\n{''.join(LINES[9:])}",
    ],
    ids=["many above", "as wide as a row", "below", "between", "the header again"],
)
def test_comments_and_a_repeated_header_are_no_rows(content):
    assert "Skipped" in same_table(content)


@pytest.mark.parametrize("cells", [["#FF0000", "red", "blue"], ["#1", "#2", "#3"], ["#N/A", "1.5", "2.5"]])
def test_a_row_may_begin_with_a_hash(cells):
    assert read(TABLE.assign(höhe=cells * 20).rename(columns={"höhe": "#"}))[0].rows == ROWS


@pytest.mark.parametrize(
    ("words", "encoding"),
    [
        (["výška", "dobře", "špatně"], "cp1250"),
        (["высота", "хорошо", "плохо"], "cp1251"),
        (["身高", "成功", "失敗"], "big5"),
        (["身高", "合格", "不合格"], "gbk"),
        (["높이", "합격", "불합격"], "cp949"),
    ],
)
def test_a_guessed_encoding_is_right_and_is_said_to_be_a_guess(words, encoding):
    table = TABLE.rename(columns={"höhe": words[0]}).replace({"well": words[1], "badly": words[2]})
    notes = same_table(table.to_csv(index=False).encode(encoding), table)
    assert "is a guess" in notes and words[0] in notes
    assert "guess" not in same_table(table.to_csv(index=False).encode("utf-16"), table)


@pytest.mark.parametrize("guess", [None, "cp1250", "cp1251", "cp932"])
@pytest.mark.parametrize("written", ["£{:.2f}", "{:.2f} €", "1\u00a0{:06.2f}"])
def test_numbers_do_not_depend_on_the_guess(written, guess):
    content = pd.DataFrame({"spend": [written.format(value) for value in (230.31, 7.5, 99)], "n": 1}).to_csv(
        index=False
    )
    values = read(content.encode("cp1252"), encoding=guess)[1].column("spend").to_pylist()
    assert [value % 1000 for value in values] == pytest.approx([230.31, 7.5, 99])


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["250.1", "250.10", "38.11"], "category"),
        (["07", "7", "12"], "category"),
        (["07", "10", "12"], "number"),
        (["1.10", "1.2", "2.05"], "number"),
        (["007", "010", "250"], "category"),
        (["04155550001", "04155550002", "04155550003"], "category"),
        (["5%", "10%", "7.5%"], "number"),
        (["AS", "EU", "NA"], "category"),
        (["APAC", "EMEA", "NA"], "category"),
    ],
)
def test_codes_keep_their_spelling(cells, kind):
    found, _, _ = column(cells * 5)
    assert (found.type, found.counts) == (kind, dict.fromkeys(cells, 5))


def test_a_second_spelling_far_down_the_file_is_still_another_code():
    assert column(["250.1"] * 6000 + ["38.11"] * 9 + ["250.10"] * 9)[0].counts["250.10"] == 9


@pytest.mark.parametrize("cells", [["YES", "NO", "NA"], ["M", "F", "NA"], ["MALE", "FEMALE", "NA"], ["eu", "as", "NA"]])
def test_na_is_missing_among_other_words(cells):
    assert column(cells * 5)[0].missing == 5


def test_r_s_bare_na_is_missing_among_quoted_codes():
    assert read('"id","stage"\n' + '"a","AD"\n"b","CN"\n"c",NA\n' * 5)[0].columns[1].missing == 5


def test_a_stopwatch_shows_hours_only_when_there_are_some():
    times = [f"{minutes}:30" for minutes in range(40, 60)] + ["9:00", "1:12:36"]
    assert column(times)[1][-3:] == pytest.approx([59.5 / 60, 0.15, 1.21])


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("shoe", ["0,25", "0,5", "1", "1,5", "2"]),
        ("conversion", [f"{at * 0.37:05.2f}" for at in range(25)]),
        ("lines_of_code", [f"{at * 7:04}" for at in range(25)]),
        ("height", [f"{at * 400:05}" for at in range(25)]),
    ],
)
def test_measurements_that_look_like_codes(name, cells):
    assert column(cells * 4, name)[0].type == "number"


def test_na_among_codes_can_be_made_missing():
    assert column(["EU", "NA"] * 5)[0].maybe_missing == "NA"
    assert column(["EU", "NA"] * 5, missing_in={"it": ["NA"]})[0].missing == 5


@pytest.mark.parametrize(("cells", "separator"), [(["1,2", "3", "2,3"], ","), (["1,2,4", "3", "2,3"], ";")])
def test_ticks_are_not_decimals(cells, separator):
    found, values, notes = column(cells * 20, separator=separator)
    assert (found.type, values[0]) == ("category", cells[0]) and "lists of choices" in notes


def test_a_decimal_comma_in_a_comma_separated_file_gets_a_note():
    _, values, notes = column(["3,1", "2", "7,25"] * 5)
    assert values[:3] == [3.1, 2, 7.25] and "“3,1” is read as 3.1" in notes


@pytest.mark.parametrize(
    ("write", "unit"),
    [
        ("{:.1f} kmpl".format, "kmpl"),
        ("{:.1f}°C".format, "°C"),
        ("{:.1f} m²".format, "m²"),
        ("{:.1f} sq ft".format, "sq ft"),
        (lambda value: f"{value:.1f} {'KG' if value > 20 else 'kg'}".replace(".", ","), "kg"),
        ("USD {:.2f}".format, "USD"),
        ("{:06.1f}".format, None),
        (lambda value: f"{int(value)}:{round(value % 1 * 60):02}", "h:mm"),
        (lambda value: f"{int(value - 1) % 12 + 1}:{round(value % 1 * 60):02}:00 {'AP'[value >= 12]}M", "h:mm"),
    ],
)
def test_measurements_with_a_unit_a_clock_or_padding(write, unit):
    expected = (RANDOM.permutation(np.arange(2, 48)) / 2).tolist()
    found, values, _ = column([*map(write, sorted(expected[:30])), *map(write, expected[30:]), "NA"])
    assert (found.unit, found.left_out) == (unit, None)
    assert values == pytest.approx([*sorted(expected[:30]), *expected[30:], None])


@pytest.mark.parametrize(
    "cells",
    [
        [f"{at} {'kg' if at % 4 else 'lb'}" for at in range(60)],
        [f"{at}k" if at % 4 else "800" for at in range(60)],
        [f"room {at}" for at in range(60)],
        [f"{at} Mill Lane" for at in range(60)],
        ["36 months", "60 months"] * 30,
        ["#WIN!", "#NB", "#fail"] * 20,
        [f"{at} {'MW' if at % 4 else 'mW'}" for at in range(60)],
    ],
)
def test_what_only_looks_like_a_measurement_stays_as_it_is(cells):
    assert column(cells)[1] == cells


@pytest.mark.parametrize(
    "mark", [".", "inf", "-Infinity", "#DIV/0!", "#WERT!", "#¡VALOR!", "#NAME?", "#NV", "####", "#YOK", "Err:502"]
)
def test_marks_among_numbers(mark):
    found, _, notes = column(["1.5", mark, "2.5", mark])
    assert (found.type, found.missing) == ("number", 2) and f"“{mark}” (2)" in notes


@pytest.mark.parametrize(("code", "named"), [(-9999, "-9999"), (999, "999"), (-1e6, "-1000000"), (0, "0"), (70, None)])
def test_a_far_off_repeated_value_is_named_and_can_be_made_missing(code, named):
    cells = [*RANDOM.normal(60, 2, 50).round(1), *[code] * 4]
    assert column(cells)[0].maybe_missing == named
    assert column(cells, missing_in={"it": [f"{code:.0f}"]})[0].missing == 4


@pytest.mark.parametrize("cell", ["12 Mill Lane, Flat 2\nNorthtown", "\nfirst, second\n", 'a "b",\r\nc, d\ne'])
def test_commas_and_line_breaks_in_a_quoted_cell(cell):
    table = pd.DataFrame({"address": ["near here", cell, "far off"], "label": list("aba")})
    assert read(table)[1].column("address")[1].as_py() == cell.strip()


def test_lone_quotes_between_tabs_are_text_and_paired_ones_enclose():
    messages = ["see you"] * 1200 + ['"Hello" she said', '"open', '5" wide', 'closed"', '"all of it"']
    assert read("".join(f"ham\t{text}\n" for text in messages))[1].column("column 2").to_pylist() == messages
    table = pd.DataFrame({"label": ["ham", "spam"] * 3, "text": ["a\tb", 'say "hi"', "two\nlines", "c", "d", "e"]})
    same_table(table.to_csv(index=False, sep="\t"), table)


def test_bad_lines_are_all_counted_shown_and_can_be_left_out():
    content = (
        f"{HEADER}\n"
        + '1,"größer,\n'
        + "".join(f"{line}größe,{at}\n" if at < 8 else line for at, line in enumerate(LINES))
    )
    with pytest.raises(
        UserError, match=r"9 lines .* Line 2 opens a quote .* Line 4 has 2 cells .*“größe,0”"
    ) as refusal:
        read(content.encode("cp1252"))
    assert len(refusal.value.fields["skip_bad_lines"]) == 5
    assert "Left out 9 lines" in same_table(content, skip_bad_lines=True)


def test_words_in_every_number_column_are_named_at_once():
    with pytest.raises(UserError, match=r"“höhe” .* line 62 .* “again” .* line 62") as refusal:
        read(TABLE.assign(again=TABLE.höhe).to_csv(index=False) + "<0.1,sand,well,none\n")
    assert list(refusal.value.fields) == ["types.höhe", "types.again"]
