"""What a release stored opens in every later one. Each folder here was written by the release that it names."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from django.core.management import call_command

from marginlab_client import Client
from tests.harness import Server

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/expected.json"))


def test_the_migrations_match_the_models(db):
    call_command("makemigrations", check=True, dry_run=True)


@pytest.mark.parametrize("form", ["home", "backup"])
@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_it_opens_whole(release, form, tmp_path):
    expected, server = json.loads((release / "expected.json").read_text()), Server(tmp_path / "home")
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
        assert all(run.figure(name).data for run in lab.runs() for name in run.figures)
        assert lab.searches()[0].figure().data and lab.comparisons()[0].figure().data
        assert lab.streams()[0].learn(expected["rows"]).rows == 60 + len(expected["rows"])
        assert lab.datasets()[0].train("smo").result["objective"] == pytest.approx(
            models["kernel"].result["objective"], rel=1e-4
        )
