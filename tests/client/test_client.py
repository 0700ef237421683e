import html
import re
import subprocess
import sys
import threading

import numpy as np
import pandas as pd
import pytest

from marginlab_client import Client, MarginlabError, connection
from solvers import registry
from tests import data
from tests.harness import ROOT, Server

pytestmark = pytest.mark.xdist_group("server")


@pytest.fixture
def lab(server):
    return server.lab


def test_a_frame_keeps_its_types_and_index(lab):
    table = data.frame(120).assign(
        postcode=["007", "010", "1,5"] * 40,
        region=["NA", "EU", None] * 40,
        grade=pd.Categorical([1, 2] * 60),
        flag=[True, False, False] * 40,
        seen=pd.date_range("2024-01-01", periods=120),
        label=lambda t: (t.label == data.B).astype(int),
    )
    table.index = [f"case {at}" for at in range(120)]
    dataset = lab.upload(table)
    columns = {column["name"]: column for column in dataset.columns}
    assert [columns[name]["type"] for name in ("x1", "postcode", "grade", "flag", "seen")] == [
        "number",
        *["category"] * 3,
        "date",
    ]
    assert columns["region"]["counts"] == {"EU": 40, "NA": 40} and "007" in columns["postcode"]["counts"]
    run = dataset.train("smo", features=table.columns.drop("label"), test_fraction=0)
    with pytest.warns(UserWarning, match="region"):
        answer = run.predict(table)
    assert answer.index.equals(table.index)
    assert (answer.prediction == table.label).mean() == pytest.approx(run.result["train"]["accuracy"])
    vectors = run.support_vectors()
    assert (table.label[vectors.index] == vectors.label).all()


def test_arrays_and_single_rows(lab):
    X, y = data.overlapping()
    run = lab.upload(X, y).train("least-squares", test_fraction=0)
    assert np.mean(run.predict(X).prediction == y) == pytest.approx(run.result["train"]["accuracy"])
    assert run.predict(dict(zip(run.features, X[0], strict=True))).score[0] == pytest.approx(run.predict(X).score[0])


def test_lists_are_paged_through(lab, monkeypatch):
    monkeypatch.setattr(connection, "PAGE_SIZE", 5)
    assert len(lab.solvers()) == len(registry.BUILT_IN)


def test_errors_are_the_server_s_sentence(lab, server):
    with pytest.raises(MarginlabError, match="“gama” is not known") as refusal:
        lab.upload(data.moons()).train("smo", gama=1)
    assert refusal.value.code == "invalid"
    with pytest.raises(MarginlabError, match="valid token"):
        Client(server.url, "wrong").runs()


def test_the_summary_escapes_names(lab):
    shown = lab.upload(data.moons()).train("smo", name=data.MARKUP)._repr_html_()
    assert html.escape(data.MARKUP) in shown and re.search(r"test accuracy.*\d%", shown)


def test_ctrl_c_cancels_the_run(lab, monkeypatch):
    run = lab.upload(data.noise(30_000, 8)).train("smo", C=1e4, wait=False)

    def interrupt(seconds):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("marginlab_client.resource.time.sleep", interrupt)
        run.wait()
    assert run.refresh().status == "cancelled"


def test_only_safe_calls_wait_for_a_restart(tmp_path):
    with Server(tmp_path / "home", "--workers", "0") as server:
        lab = server.account("owner")
        stream = lab.create_stream("arow", target="label", classes=[data.A, data.B])
        server.kill()
        with pytest.raises(MarginlabError, match="No answer"):
            lab.create_stream("arow", target="label", classes=[data.A, data.B])
        (restart := threading.Thread(target=server.start)).start()
        assert stream.learn(data.frame()).rows == 200
        restart.join()
        assert len(lab.streams()) == 1


def test_the_snippet_on_a_run_s_page_repeats_it(server, monkeypatch):
    lab = server.account("snippets")
    browser = server.signed_in(lab)
    run = lab.upload(data.mixed(classes=3)).train(
        "smo", C=3, classes=[data.A, data.C], positive_class=data.A, features=["x1", "colour"], seed=5
    )
    monkeypatch.setenv("MARGINLAB_TOKEN", lab.token)
    exec(
        html.unescape(re.search(r'id="snippet"[^>]*>(.*?)</pre>', browser.get(run.url).text, re.DOTALL)[1]), scope := {}
    )
    assert scope["run"].result | {"seconds": 0} == run.result | {"seconds": 0}


def test_the_client_needs_neither_django_nor_numba():
    check = "import sys, marginlab_client; sys.exit(bool({'django', 'numba', 'solvers'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", check], cwd=ROOT / "client").returncode == 0


@pytest.mark.parametrize(
    ("head", "row"),
    [
        ("Title\nroom;width;height\n;px;px\n", "{};600;-0,05\n\n"),
        ("room width  height\n", " {}   600 -0.05\n# a remark\n"),
        ("room\twidth\theight\n", '"{}\t600\t-0.05\n'),
    ],
)
def test_a_file_with_an_odd_unused_cell_is_predicted_into_a_frame(lab, tmp_path, head, row):
    (path := tmp_path / "new.csv").write_text(head + "".join(row.format(room) for room in [*range(100, 130), "12b"]))
    found = lab.upload(data.moons()).train("smo").predict_dataset(path).frame()
    assert list(found) == ["room", "width", "height", "prediction", "score", "probability"] and len(found) == 31
    assert set(found.prediction) == {"up"} and set(found.height) == {-0.05} and found.score.min() > 0


def test_a_frame_with_gaps_infinity_and_an_empty_row_keeps_its_rows(lab):
    table = data.moons()
    run = lab.upload(table).train("smo", test_dataset=table[:50])
    new = pd.DataFrame({"width": [600, None, np.inf], "height": [-0.05, None, None]})
    with pytest.warns(UserWarning, match="missing"):
        expected = run.predict(new)
    assert run.result["test"]["rows"] == 50
    np.testing.assert_allclose(run.predict_dataset(new).frame().score, expected.score)


def test_a_refused_upload_can_be_read_again(lab, tmp_path):
    (path := tmp_path / "torn.csv").write_text(data.moons().to_csv(index=False) + "1\n2\n")
    with pytest.raises(MarginlabError, match="2 lines") as refusal:
        lab.upload(path)
    assert refusal.value.dataset.reread(skip_bad_lines=True).rows == 200


def test_a_keyword_for_one_stream_does_not_reach_the_next(lab):
    start = {"target": "label", "classes": [data.A, data.B], "parameters": {"eta": 0.8}}
    assert lab.create_stream("scw1", C=7, **start).parameters["C"] == 7
    assert start["parameters"] == {"eta": 0.8}
