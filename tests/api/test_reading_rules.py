"""New rows and files are read as the training file was."""

import pytest

from webapp.services import datasets, runs


def table(values, separator=";"):
    return f"v{separator}label\n" + "".join(
        f"{value}{separator}{'ab'[at % 2]}\n" for at, value in enumerate(values * 10)
    )


@pytest.mark.parametrize(
    ("training", "test"),
    [(["1.234", "9.120", "1.500,50", "9.000"], ["1.234", "9.120"]), (["01", "02", "X", "02"], ["01", "02"])],
)
def test_a_test_file(owner, upload, finish, training, test):
    known, new = upload(table(training, "\t")), upload(table(test, "\t"))
    assert finish(runs.start(owner, {"dataset": known.pk, "test_dataset": new.pk})).accuracy == 1


def test_json_rows_under_a_decimal_comma_and_the_user_s_marks(api, owner, upload, finish):
    dataset = finish(datasets.reread(upload(table(["1,25", "3,5", "-999", "3,25"])), {"missing": ["-999", "unknown"]}))
    run = finish(runs.start(owner, {"dataset": dataset.pk, "solver": "least-squares"}))

    def scores(*values):
        return api.post(f"/api/v1/runs/{run.pk}/predict/", {"rows": [{"v": value} for value in values]}).json()[
            "scores"
        ]

    number, missing = scores(1.125, None)
    assert scores(1.125, "1,125", "unknown", "") == pytest.approx([number, number, missing, missing])
    assert scores(-999) == pytest.approx([missing])
