"""What a release stored opens in every later one. Each folder here was written by the release that it names."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import requests
from django.core.management import call_command

from marginlab_client import Client, MarginlabError
from tests import data
from tests.docs.test_manual import run_examples
from tests.harness import Server

pytestmark = pytest.mark.filterwarnings("ignore:This run is from before")
RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/expected.json"))


def test_the_migrations_match_the_models(db):
    call_command("makemigrations", check=True, dry_run=True)


@pytest.mark.parametrize("form", ["home", "backup"])
@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_it_opens_whole(release, form, tmp_path):
    expected = json.loads((release / "expected.json").read_text())
    server = Server(tmp_path / "home")
    if form == "home":
        with zipfile.ZipFile(release / "home.zip") as archive:
            archive.extractall(server.home)
    else:
        server.run("restore", str(release / "backup.zip"))
    with server:
        lab = Client(server.url, server.run("token", "keeper").stdout, progress=False)
        models = {each.name: each for each in lab.runs() + lab.streams()}
        assert models.keys() == expected["scores"].keys()
        for name, model in models.items():
            np.testing.assert_allclose(
                model.predict(expected["rows"]).filter(like="score"), expected["scores"][name], atol=1e-9
            )
        with pytest.warns(UserWarning, match="Train it again"):
            assert "probability" not in models["kernel"].predict(expected["rows"])
        with pytest.raises(MarginlabError, match="Train it again"):
            models["kernel"].explain(expected["rows"])
        assert "Train it again to add them" in requests.get(models["kernel"].share()).text
        assert all(run.figure(name).data for run in lab.runs() for name in run.figures)
        assert lab.searches()[0].figure().data and lab.comparisons()[0].figure().data
        assert lab.streams()[0].learn(expected["rows"]).rows == 60 + len(expected["rows"])
        assert lab.datasets()[0].train("smo").result["objective"] == pytest.approx(
            models["kernel"].result["objective"], rel=1e-4
        )


@pytest.mark.filterwarnings("ignore:“")
@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_what_jsonb_reordered_is_put_right(request, database, tmp_path):
    """The backup is of a server on PostgreSQL, whose models number their classes in order of length."""
    more = {"MARGINLAB_DATABASE_URL": request.getfixturevalue("postgresql").url} if database == "postgresql" else {}
    server = Server(tmp_path / "home", "--workers", "0", **more)
    server.run("restore", str(Path(__file__).parent / "0.1.0" / "postgresql-backup.zip"))
    with server:
        lab = Client(server.url, server.run("token", "keeper").stdout, progress=False)
        models = {each.name: each for each in lab.runs() + lab.streams()}
        counts = lab.datasets(search="three")[0].columns[-1]["counts"]
        assert list(counts) == data.CLASSES[:3]
        rows = pd.DataFrame(np.random.default_rng(0).normal(50, 20, (60, 3)), columns=["x1", "x2", "x3"])
        rows["colour"] = "red"
        formula = run_examples("formats.md")["scores"]
        for name in ("kernel", "online", "stream"):
            answer = models[name].predict(rows)
            download = models[name].model()
            scores = answer.filter(like="score")
            assert answer.prediction.nunique() == 3 and scores.idxmax(axis=1).equals("score " + answer.prediction)
            np.testing.assert_allclose([formula(download, row) for row in rows.to_dict("records")], scores, atol=1e-6)
        result = models["kernel"].result
        sizes = np.sum(result["train"]["confusion"], axis=1) + [each["rows"] for each in result["test"]["per_class"]]
        assert list(zip(result["classes"], sizes, strict=True)) == list(counts.items())
        line = models["line"]
        assert list(line.result["weights"])[2:5] == ["colour = red", "colour = (missing)", "x1"]
        answer = line.predict(rows)
        assert (answer.prediction == line.result["positive_class"]).equals(answer.score > 0)


def assert_holds(found, expected, where):
    """Later releases may add fields, and figures are rounded to four decimals."""
    if isinstance(expected, dict):
        for name, value in expected.items():
            assert_holds(found[name], value, f"{where} {name}")
    elif isinstance(expected, list):
        assert len(found) == len(expected), where
        for each, value in zip(found, expected, strict=True):
            assert_holds(each, value, where)
    elif found != expected:
        assert found == pytest.approx(expected, abs=2e-4), where


def test_links_and_tokens_still_open_the_same_figures_scores_and_downloads(tmp_path):
    """`expected.json` has what the release itself answered, for four classes."""
    with zipfile.ZipFile(Path(__file__).parent / "0.1.0" / "shared-home.zip") as archive:
        archive.extractall(tmp_path)
    expected = json.loads((tmp_path / "expected.json").read_text())
    with Server(tmp_path / "home", "--workers", "0") as server:
        lab = Client(server.url, expected["token"], progress=False)
        for path, answer in expected["answers"].items():
            assert_holds(lab.connection.json("GET", path), answer, path)
        assert [requests.get(server.url + link).status_code for link in expected["links"]] == [200] * 4
