"""One table, saved in the ways that people save tables, gives one model."""

import gzip
import io
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import dump_svmlight_file

from tests.data import A, B, frame, read, train

TABLE = frame(60).assign(
    x3=lambda table: (table.x3 * 137).round(2), label=lambda table: table.label.map({A: "yes", B: "no"})
)
CLEAN = TABLE.to_csv(index=False)
HEADER, BODY = CLEAN.split("\n", 1)


def written(format_x3, **options):
    return TABLE.assign(x3=TABLE.x3.map(format_x3)).to_csv(index=False, **options)


FORMS = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "aligned spaces": TABLE.to_string(index=False),
    "sep= line": "sep=;\n" + CLEAN.replace(",", ";"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "gzip": gzip.compress(CLEAN.encode()),
    "UTF-8 with a mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "no header": BODY,
    "title rows": "Survey results\nExported on Monday, by hand\n\n" + CLEAN,
    "a padded title": "Survey results,,,\n,,,\n" + CLEAN,
    "blank rows": CLEAN.replace("yes\n", "yes\n\n,,,\n   \n"),
    "a trailing separator": CLEAN.replace("\n", ",\n"),
    "a trailing separator on rows alone": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "R's row names": TABLE.set_axis(range(1, 61)).to_csv(index_label=False),
    "pandas' index": TABLE.to_csv(),
    "repeated and empty names": "x,x,,label\n" + BODY,
    "numbers as names": "0,1,2,label\n" + BODY,
    "wavelengths as names": "400000,399998,399996,label\n" + BODY,
    "NumPy's header": ("# " + CLEAN).replace(",", " "),
    "all quoted": TABLE.to_csv(index=False, quoting=1),
    "padding": CLEAN.replace(",", " ,  "),
    "a space before quotes": TABLE.to_csv(index=False, quoting=2).replace(",", ", "),
    "decimal commas": TABLE.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": TABLE.to_csv(index=False, decimal=","),
    "thousands": written("{:,.2f}".format),
    "German thousands": written(lambda v: f"{v:,.2f}".translate(str.maketrans(",.", ".,")), sep=";", decimal=","),
    "French thousands": written(lambda v: f"{v:,.2f} €".replace(",", "\u202f").replace(".", ","), sep=";", decimal=","),
    "currency": written("${:,.2f}".format),
    "percent": written("{}%".format),
    "typed labels": CLEAN.replace(",yes", ", Yes", 3).replace(",yes", ",YES", 3).replace(",no", ",NO ", 3),
}


@pytest.fixture(scope="module")
def expected():
    return train(CLEAN, solver="least-squares").result


@pytest.mark.parametrize("form", FORMS)
def test_same_model(form, expected):
    result = train(FORMS[form], solver="least-squares").result
    assert (result.classes, result.test) == (expected.classes, expected.test)
    assert list(result.weights.values()) == pytest.approx(list(expected.weights.values()))


def test_libsvm_format(expected):
    out = io.BytesIO()
    dump_svmlight_file(TABLE.iloc[:, :3].to_numpy(), np.where(TABLE.label == "yes", 1, -1), out, zero_based=False)
    result = train(out.getvalue(), solver="least-squares").result
    assert result.classes == ["-1", "1"]
    assert list(result.weights.values()) == pytest.approx(list(expected.weights.values()))


@pytest.mark.parametrize(
    ("names", "encoding", "options"),
    [
        (["très élevé", "modéré"], "cp1252", {}),
        (["合格しました", "不合格です"], "cp932", {}),
        (["Daë Gôté-Beçtärô", "plain"], "utf-8", {}),
        (["да", "нет"], "cp1251", {"encoding": "cp1251"}),
    ],
)
def test_encodings(names, encoding, options):
    text = re.sub("yes|no", lambda found: names[found[0] == "no"], CLEAN)
    assert set(read(text.encode(encoding), **options)[0].columns[-1].counts) == set(names)


def test_quoted_line_breaks_and_commas_stay_in_their_cell():
    table = pd.DataFrame({"x": [1, 2, 3], "remark": ['said "hi",\nthen left', "a, b", "c"], "label": list("aba")})
    assert read(table)[1].column("remark").to_pylist() == table.remark.tolist()


@pytest.mark.parametrize(
    ("text", "header"),
    [
        ("country,2019,2020,2021\nChad,1,2,3\nMali,2,1,4\nPeru,3,3,1\n", True),
        ("smoker,sex,spam\n" + "smoker,f,spam\nnon-smoker,m,ham\n" * 2, True),
        ("1.2,unknown,a\n1.8,3.1,b\n3.2,4.4,a\n2.2,5.1,b\n", False),
        ("high,5more,2,bad\n" + "low,2,4,good\nhigh,3,2,bad\n" * 3, False),
        ("1.5,2.5,3.5,c\n" + "1.1,2.9,3.0,a\n1.9,2.2,4.1,b\n" * 8, False),
    ],
)
def test_a_header_is_told_from_a_row(text, header):
    found, _ = read(text, missing=["nothing"], types={} if header else {"column 2": "category"})
    assert (found.assumed.header, found.rows) == (header, text.count("\n") - header)
