"""Each kind of job through the client, on the embedded and on the team set-up."""

import numpy as np
import pytest
import requests

from marginlab_client import MarginlabError
from solvers import registry
from tests import data


def test_upload_train_plot_share_and_delete(deployment, lab):
    dataset = lab.upload(data.moons())
    run = dataset.train("smo", C=10)
    assert run.result["converged"] and run.result["test"]["accuracy"] > 0.9 > run.result["baseline_accuracy"]
    assert run.parameters["gamma"] == pytest.approx(0.5)
    assert all(run.figure(name).data for name in run.figures)
    assert len(run.support_vectors()) == run.result["support_vectors"]
    link = run.share()
    assert requests.get(link).ok and requests.get(f"{link}figures/boundary/").json()["data"]
    run.unshare()
    assert requests.get(link).status_code == 404
    run.delete()
    dataset.delete()
    assert not [name for name in deployment.files() if run.id in name or dataset.id in name]
    assert lab.token not in deployment.log() and link.split("/")[-2] not in deployment.log()


def test_a_file_that_needs_an_option_is_read_again(lab, tmp_path):
    (path := tmp_path / "prices.csv").write_text('price,label\n"1,234",a\n"2,500",b\n')
    with pytest.raises(MarginlabError, match="decimal mark") as refusal:
        lab.upload(path)
    assert list(refusal.value.fields) == ["decimal"]
    assert lab.datasets()[0].reread(decimal=",").columns[0]["counts"] == {"1.234": 1, "2.5": 1}


def test_a_file_s_predictions_equal_those_of_its_rows(lab):
    table = data.mixed(classes=3)
    run = lab.upload(table).train("scw1")
    new = table.iloc[:, ::-1].drop(columns="label").assign(prediction="=old")
    with pytest.warns(UserWarning, match="“x2”: 12 values missing"):
        expected = run.predict(new)
    found = run.predict_dataset(lab.upload(new)).frame()
    assert found["prediction (2)"].tolist() == expected.prediction.tolist()
    assert found.prediction.unique().tolist() == ["'=old"]
    np.testing.assert_allclose(found.confidence, expected.confidence)


def test_a_search_refits_its_best_setting(lab):
    dataset = lab.upload(data.moons(400))
    search = dataset.tune("smo")
    assert search.best["score"] == max(point["score"] for point in search.scores) > 0.93
    assert search.run.parameters.items() >= search.best["parameters"].items()
    assert sorted(np.shape(search.figure().data[0].z)) == sorted(map(len, search.grid.values()))
    assert dataset.cross_validate("perceptron", folds=3).best["folds"] == 3
    endless = dataset.tune("misbehaving", grid={"seconds": [20, 30]}, wait=False)
    assert endless.cancel().status == "cancelled"


def test_try_all_solvers_shares_one_split(lab):
    comparison = lab.upload(data.moons()).try_all(class_weight="balanced")
    table = comparison.table()
    assert set(table.solver) == {*registry.BUILT_IN, "misbehaving"} - {"cw"}
    assert (table.status == "succeeded").all() and not table.other_test_rows.any()
    assert table.accuracy.is_monotonic_decreasing and "cw was left out" in comparison.notes[0]
    assert all(comparison.figure(name).data for name in comparison.figures[:3])
