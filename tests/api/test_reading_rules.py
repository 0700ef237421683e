"""New rows and files are read as the training file was."""

import pandas as pd
import pytest
from django.core.files.base import ContentFile

from tests.tables.test_formats import xlsx
from webapp.services import datasets, predictions, runs, streams


def table(values, separator=";"):
    return f"v{separator}label\n" + "".join(
        f"{value}{separator}{'ab'[at % 2]}\n" for at, value in enumerate(values * 10)
    )


@pytest.mark.parametrize(
    ("training", "test"),
    [(["1.234", "9.120", "1.500,50", "9.000"], ["1.234", "9.120"]), (["01", "02", "X", "02"], ["01", "02"])],
)
def test_a_test_file(owner, upload, finish, training, test):
    known = upload(table(training, "\t"))
    new = upload(table(test, "\t"))
    assert finish(runs.start(owner, {"dataset": known.pk, "test_dataset": new.pk})).accuracy == 1


def test_json_rows_under_a_decimal_comma_and_the_user_s_marks(api, owner, upload, finish):
    dataset = finish(
        datasets.reread(owner, upload(table(["1,25", "3,5", "-999", "3,25"])), {"missing": ["-999", "unknown"]})
    )
    run = finish(runs.start(owner, {"dataset": dataset.pk, "solver": "least-squares"}))

    def scores(*values):
        return api.post(f"/api/v1/runs/{run.pk}/predict/", {"rows": [{"v": value} for value in values]}).json()[
            "scores"
        ]

    number, missing = scores(1.125, None)
    assert scores(1.125, "1,125", "unknown", "") == pytest.approx([number, number, missing, missing])
    assert scores(-999) == pytest.approx([missing])


def answers(api, run, *values):
    return api.post(f"/api/v1/runs/{run.pk}/predict/", {"rows": [{"v": value} for value in values]}).json()


@pytest.mark.parametrize("no_and_yes", [["FALSE", "TRUE"], ["no", "Yes"], ["0", "1"], ["N", "Y"]])
def test_every_way_to_say_yes_meets_the_others(api, owner, upload, finish, no_and_yes):
    known = upload(table(no_and_yes))
    run = finish(runs.start(owner, {"dataset": known.pk}))
    assert answers(api, run, True, False)["labels"] == answers(api, run, 1, 0)["labels"] == ["b", "a"]
    assert answers(api, run, "yes", "FALSE", "1", "n")["labels"] == ["b", "a", "b", "a"]
    for spelled in (["0", "1"], ["false", "true"]):
        assert finish(runs.start(owner, {"dataset": known.pk, "test_dataset": upload(table(spelled)).pk})).accuracy == 1


def test_f_is_not_false_among_other_letters(api, owner, upload, finish):
    run = finish(runs.start(owner, {"dataset": upload(table(["F", "M"])).pk}))
    assert "not among the model's categories" in answers(api, run, False)["notes"][0]


def test_a_number_finds_its_padded_code_and_classes_keep_theirs(api, owner, upload, finish):
    dataset = upload(table(["007", "010"]).replace(";a", ";01").replace(";b", ";02"))
    run = finish(runs.start(owner, {"dataset": dataset.pk, "positive_class": 1}))
    assert (answers(api, run, 7, "10")["labels"], run.result["positive_class"]) == (["01", "02"], "01")


def test_a_unit_is_optional_in_new_rows_and_another_is_refused(api, owner, upload, finish):
    dataset = upload(table([f"{at + at % 2 * 50}.5 kg" for at in range(12)]))
    run = finish(runs.start(owner, {"dataset": dataset.pk}))
    assert answers(api, run, "3 kg", 3, "55KG")["labels"] == ["a", "a", "b"]
    assert "3 lb" in answers(api, run, "3 lb")["error"]["message"]


@pytest.mark.parametrize("odd", [["<0.1", "9.5"], ["1.5", "9.5"] * 20 + ["<0.1", "9.5"]], ids=["many", "few"])
def test_new_files_follow_a_type_correction_and_are_named_without_one(api, owner, upload, finish, odd):
    corrected = finish(datasets.reread(owner, upload(table(["<0.1", "9.5", "1.5", "8.5"])), {"types": {"v": "number"}}))
    new = upload(table(odd))
    run = finish(runs.start(owner, {"dataset": corrected.pk, "test_dataset": new.pk}))
    job = finish(predictions.start(owner, {"run": run.pk, "dataset": new.pk}))
    assert run.accuracy == 1 and "10 values missing" in job.notes[0] and answers(api, run, "<0.1")["labels"] == ["a"]
    failed = finish(runs.start(owner, {"dataset": upload(table(["1.5", "9.5"])).pk, "test_dataset": new.pk}))
    assert failed.error["message"].startswith("In “table.csv”: The column “v” holds numbers, but line")


def test_a_stream_types_its_first_batch_as_an_upload_is_typed(api, owner, upload, finish):
    rows = [
        {
            "yield": f"{at * 7 % 40},25",
            "count": f"1.{at * 11 % 17:03}",
            "exact": 1.125 + at % 5,
            "engine": f"{at * 3 % 23} CC",
            "ratio": "." if at % 4 else "0,5",
            "region": ("EU", "NA")[at % 2],
            "id": at,
            "label": "ab"[at % 2],
        }
        for at in range(40)
    ]
    stream = streams.start(owner, {"solver": "arow", "target": "label", "classes": ["a", "b"]})
    stream, notes = streams.learn(owner, stream, {"rows": rows}, None)
    dataset = upload(pd.DataFrame(rows).assign(exact=lambda t: t.exact.astype(str).str.replace(".", ",")))
    run = finish(runs.start(owner, {"dataset": dataset.pk, "test_fraction": 0}))

    def encoding(features):
        return [[each.get(key) for key in ("name", "type", "centre", "scale", "categories")] for each in features]

    assert encoding(streams.model(owner, stream)["features"]) == encoding(
        api.get(f"/api/v1/runs/{run.pk}/model/").json()["features"]
    )
    assert stream.features == list(rows[0])[:6] and "“id” is a row number" in " ".join(notes)
    assert (
        "Ignored “id”, “late”" in streams.learn(owner, stream, {"rows": [rows[0], rows[1] | {"late": 1}]}, None)[1][-1]
    )


def test_times_and_quantities_keep_their_spelling_as_classes(api, owner, upload, finish):
    dataset = upload("v,slot\n" + "".join(f"{hour},{hour}:30\n" for hour in range(8, 20)) * 5)
    run = finish(runs.start(owner, {"dataset": dataset.pk, "target": "slot", "test_dataset": dataset.pk}))
    assert run.accuracy == 1 and answers(api, run, 8, 19)["labels"] == ["8:30", "19:30"]


def test_a_separator_that_speaks_against_the_training_file_s_decimal_mark_is_asked_about(owner, upload, finish):
    run = finish(runs.start(owner, {"dataset": upload(table(["1,5", "2000,5"])).pk}))
    job = finish(predictions.start(owner, {"run": run.pk, "dataset": upload(table(["1.500", "2.250"], ",")).pk}))
    assert "Choose the decimal mark" in job.error["message"]


def test_a_workbook_s_fractions_for_a_model_of_percentages_get_a_note(owner, upload, finish):
    run = finish(runs.start(owner, {"dataset": upload(table(["10%", "90%"])).pk}))
    book = finish(datasets.upload(owner, ContentFile(xlsx(sheet=[["v", "w"], [0.9, 1], [0.1, 2]]), "new.xlsx"), {}))
    far_out, cause = finish(predictions.start(owner, {"run": run.pk, "dataset": book.pk})).notes
    assert "far outside" in far_out and "as percentages" in cause


def test_a_libsvm_file_has_every_feature_that_it_leaves_out(owner, upload, finish):
    run = finish(runs.start(owner, {"dataset": upload("1 1:1 3:1\n-1 2:1\n" * 9).pk}))
    job = finish(predictions.start(owner, {"run": run.pk, "dataset": upload("0 2:1\n0 2:1\n").pk}))
    assert job.counts == [["-1", 2], ["1", 0]]
