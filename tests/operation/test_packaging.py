import os
import re
import shutil
import site
import subprocess
import sys
import venv

import pytest
import requests

from tests import data
from tests.harness import ROOT, Server

README = (ROOT / "README.md").read_text("utf-8")


def test_the_wheel_with_the_example_plugin_does_the_main_job(tmp_path):
    """In a new environment outside the checkout, which borrows only third-party packages from this one."""
    source = tmp_path / "source"
    environment = tmp_path / "environment"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "__pycache__", "tests", "build", "*.egg-info"))
    for project in (source, source / "client", source / "examples" / "logistic"):
        build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path / "wheels", project]
        subprocess.run(build, check=True, capture_output=True)
    shutil.rmtree(source)
    venv.create(environment)
    python = environment / "bin" / "python"
    (next(environment.glob("lib/*/site-packages")) / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    install = [
        python,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-index",
        "--ignore-installed",
        *(tmp_path / "wheels").iterdir(),
    ]
    subprocess.run(install, check=True, capture_output=True)
    check = "from solvers import conformance, registry; conformance.check(registry.get('logistic'))"
    subprocess.run([python, "-c", check], check=True, cwd=tmp_path)

    with Server(tmp_path / "home", command=[environment / "bin" / "marginlab"], PYTHONPATH="") as server:
        lab = server.account("owner")
        dataset = lab.upload(data.moons())
        assert "rate" in lab.solvers().loc["logistic", "parameters"]["properties"]
        run = dataset.train("logistic", rate=1)
        assert run.result["test"]["accuracy"] > 0.75 and run.figure("boundary").data and run.figure("replay").frames
        page = requests.get(dataset.train("smo").share()).text
        assets = re.findall(r'(?:src|href)="(/(?:static|vendor)/[^"]+)', page)
        assert len(assets) >= 6 and all(requests.get(server.url + asset).ok for asset in assets)
        browser = server.signed_in(lab)
        assert "Online logistic regression" in browser.get(dataset.url).text
        assert 'name="parameters.rate"' in browser.get(f"{server.url}/solvers/fields/?solver=logistic").text


@pytest.mark.parametrize("python", re.findall(r"3\.\d+", re.search(r"With Python (.*?) and", README)[1]))
@pytest.mark.parametrize("system", ["manylinux_2_28", "apple-darwin"])
@pytest.mark.parametrize("processor", ["x86_64", "aarch64"])
def test_the_pins_are_wheels_that_satisfy_what_is_declared(processor, system, python):
    try:
        requests.head(os.environ.get("UV_DEFAULT_INDEX", "https://pypi.org/simple/"), timeout=20)
    except requests.ConnectionError:
        pytest.skip("Resolving the pins needs the package index.")
    command = [sys.executable, "-m", "uv", "pip", "compile", "pyproject.toml", "requirements.txt", "--no-annotate"]
    command += ["--only-binary", ":all:", "--python-version", python, "--python-platform", f"{processor}-{system}"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert set(re.findall(r"^\S+==\S+", done.stdout, re.MULTILINE)) <= set(
        (ROOT / "requirements.txt").read_text().split()
    )
