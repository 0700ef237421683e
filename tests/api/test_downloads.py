"""A prediction gives the user's file back as they sent it."""

import csv
import io

import pytest
from django.core.files.base import ContentFile

from tests import data
from tests.tables.test_formats import xlsx
from webapp.services import datasets, predictions, runs

HEADER = ["phone", "width", "version", "height", "region", "price", "name", "room", "score"]


@pytest.fixture
def predict(owner, upload, finish):
    table = data.moons().replace({"down": "über, unten"})
    run = finish(runs.start(owner, {"dataset": upload(table).pk}))

    def predict(content, **options):
        dataset = finish(datasets.upload(owner, ContentFile(content, "new.csv"), options))
        job = finish(predictions.start(owner, {"run": run.pk, "dataset": dataset.pk}))
        assert job.succeeded, job.error
        return b"".join(predictions.download(owner, job))

    return predict


def rows(decimal):
    """The first row of each pair lies in the upper moon, and the second in the lower."""
    places = [("500", "1.10", f"0{decimal}1"), ("600", "1.1", f"-0{decimal}05")]
    same = ["NA", f"5{decimal}5%", 'José "Pepe"\nGarcía']
    made = [[f"1415555000{at}", *places[at % 2], *same, f"{at:02}", " 700 "] for at in range(14)]
    made[7][7] = "12b"
    return made


@pytest.mark.parametrize(
    ("encoding", "delimiter", "decimal", "end", "quoting"),
    [
        ("utf-8", ",", ".", "\n", csv.QUOTE_MINIMAL),
        ("utf-8-sig", ";", ",", "\r\n", csv.QUOTE_MINIMAL),
        ("cp1252", ",", ",", "\r\n", csv.QUOTE_ALL),
        ("utf-16", "\t", ".", "\r\n", csv.QUOTE_MINIMAL),
    ],
)
def test_every_byte_of_theirs_comes_back(predict, encoding, delimiter, decimal, end, quoting):
    def record(cells):
        csv.writer(out := io.StringIO(), delimiter=delimiter, quoting=quoting, lineterminator="\r\n").writerow(cells)
        return out.getvalue().removesuffix("\r\n")

    sent = [record(cells) for cells in [HEADER, *rows(decimal)]]
    sent[4:4] = ["", delimiter * 8, "# checked"]
    sent.insert(0, "New customers")
    back = predict((end.join(sent) + end).encode(encoding))
    assert back.startswith("".encode(encoding))
    text = back.decode(encoding)
    for theirs in sent:
        assert text.startswith(theirs)
        text = text[len(theirs) :].partition(end)[2]
    table = list(csv.reader(io.StringIO(back.decode(encoding), newline=""), delimiter=delimiter))
    assert table[1][-4:] == ["score", "prediction", "score (2)", "probability"]
    answered = [row for row in table[2:] if row and row[0].isdigit()]
    assert [row[-3] for row in answered] == ["über, unten", "up"] * 7
    assert all(decimal in row[-1] for row in answered) and table[6] == [""] * 12


def test_only_formulas_are_changed(predict):
    cells = ["=1+1", '"=A1,B1"', " @x", "-2+3", "+cmd", '"-1,5*A1"', "-5", '"-1,5"', "-", "+14155550000", "a-b", "-5%"]
    sent = "=title\n=note,width,height\n" + "".join(f"{cell},500,-0.1\n" for cell in cells)
    lines = predict(sent.encode()).decode().splitlines()
    assert lines[:2] == ["'=title", "'=note,width,height,prediction,score,probability"]
    assert [line.partition(",500")[0] for line in lines[2:]] == [
        "'=1+1",
        '"\'=A1,B1"',
        "' @x",
        "'-2+3",
        "'+cmd",
        '"\'-1,5*A1"',
        *cells[6:],
    ]


def test_lines_that_were_left_out_keep_their_place_and_get_no_answer(predict):
    sent = "width,height\npx,px\n" + "600,-0.05\n" * 4 + '1,2,3\n5,"6\n7\n' + "600,-0.05,\n"
    table = list(csv.reader(predict(sent.encode(), skip_bad_lines=True).decode().splitlines()))
    assert [row[2] if row[2:] else row for row in table[1:]] == ["", *["up"] * 4, ["1,2,3"], ['5,"6'], ["7"], "up"]


def test_an_encoding_that_cannot_spell_the_classes_gives_way_to_utf_8(predict):
    back = predict("город,width,height\nМосква,500,0.1\nКазань,500,0.1\n".encode("cp1251"))
    assert back.decode().startswith(
        '\ufeffгород,width,height,prediction,score,probability\nМосква,500,0.1,"über, unten",'
    )


def test_a_workbook_comes_back_as_csv(predict):
    back = predict(xlsx(sheet=[["phone", "width", "height"], [14155550000, 600, -0.05], [14155550001, 600, -0.05]]))
    assert back.decode().startswith(
        "\ufeffphone,width,height,prediction,score,probability\r\n14155550000,600,-0.05,up,"
    )
