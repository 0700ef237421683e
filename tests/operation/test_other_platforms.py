"""What differs on macOS, brought about on any system."""

import os
import subprocess
import sys

import pytest

from marginlab_client import MarginlabError
from tests import data, team
from tests.deployment import Deployment
from tests.harness import ROOT, Server, kill, wait_until

SPAWN = """
from billiard import context
context._default_context._default_context = context._concrete_contexts["spawn"]
"""
NO_CVXOPT = "import sys; sys.modules['cvxopt'] = None"


def starting_with(code, folder):
    """Settings under which every Python process runs this code first."""
    (folder / "sitecustomize.py").write_text(code)
    return {"PYTHONPATH": os.pathsep.join(map(str, [folder, ROOT / "tests" / "plugins"]))}


@pytest.mark.parametrize("shape", ["embedded", "team"])
def test_spawned_processes_do_the_main_job_and_survive_kills(tmp_path, shape):
    if shape == "team" and team.missing():
        pytest.skip(f"For the team set-up: apt-get install {' '.join(team.missing())}")
    with Deployment(tmp_path, shape, **starting_with(SPAWN, tmp_path)) as deployment:
        lab = deployment.server.account("owner")
        dataset = lab.upload(data.moons())
        run = dataset.train("smo", C=10)
        assert run.result["test"]["accuracy"] > 0.9 and run.figure("boundary").data
        assert sum(run.predict_dataset(dataset).counts.values()) == 200

        slow = dataset.train("misbehaving", seconds=2, wait=False)
        _, process = deployment.doing(slow)
        assert "spawn_main" in " ".join(process.cmdline())
        process.kill()
        assert slow.wait().status == "succeeded" and f"job {slow.id}: attempt 1 crashed" in deployment.log()

        pools = [each for worker in deployment.workers for celery in worker.workers() for each in celery.children()]
        kill([each for each in pools if each.pid != process.pid and "spawn_main" in " ".join(each.cmdline())])
        again = lab.upload(data.moons()).train("smo", wait=False)
        wait_until(lambda: again.refresh().status == "succeeded", 120, "new processes to take a job")


def test_the_site_runs_without_cvxopt(tmp_path):
    with Server(tmp_path / "home", **starting_with(NO_CVXOPT, tmp_path)) as server:
        lab = server.account("owner")
        dataset = lab.upload(data.moons())
        assert "pip install cvxopt" in lab.solvers().loc["qp", "unavailable"]
        assert "pip install cvxopt" in server.signed_in(lab).get(f"{server.url}/solvers/").text
        with pytest.raises(MarginlabError, match="pip install cvxopt"):
            dataset.train("qp")
        comparison = dataset.try_all()
        assert set(comparison.table().status) == {"succeeded"} and "qp was left out" in comparison.notes[0]


def test_the_other_solvers_finish_hard_problems_without_cvxopt(tmp_path):
    check = """
import solvers
from tests.data import overlapping
X, y = overlapping(300, 4)
for name, kernel in [("smo", "poly"), ("gradient-ascent", "rbf"), ("smo", "linear")]:
    assert solvers.create(name, kernel=kernel, C=1e5).fit(X, y).converged_
assert solvers.create("coordinate-descent").fit(X * [1e7, 1, 1, 1], y).converged_
"""
    subprocess.run([sys.executable, "-c", NO_CVXOPT + check], cwd=ROOT, check=True)
