import re
import sys
from pathlib import Path

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient
from plotly.graph_objects import Figure

from solvers import reference
from solvers.kernels.kernel import NAMES
from tests import data
from tests.harness import ROOT
from webapp import limits
from webapp.schemas import for_client
from webapp.schemas.runs import RunSettings

pytestmark = pytest.mark.xdist_group("server")
PAGES = {path.name: path for path in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]}


def text(page):
    return PAGES[page].read_text("utf-8")


def run_examples(page):
    blocks = re.findall(r"```python\n(.*?)```", text(page), re.DOTALL)
    scope = {"__name__": "example"}
    assert blocks
    for block in blocks:
        exec(block, scope)
    return scope


@pytest.fixture
def notebook_environment(server, monkeypatch, tmp_path):
    monkeypatch.setenv("MARGINLAB_URL", server.url)
    monkeypatch.setenv("MARGINLAB_TOKEN", server.lab.token)
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "client"))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    monkeypatch.setattr(Figure, "show", lambda figure: None)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", ["README.md", "api.md"])
def test_client_examples(notebook_environment, page):
    assert run_examples(page)["run"].result["test"]["accuracy"] > 0.85


def test_library_and_plugin_examples():
    assert run_examples("solvers.md")["search"].best_score_ > 0.95
    assert run_examples("plugins.md")["Centroids"].kind == "batch"
    assert (ROOT / "examples/logistic/marginlab_logistic.py").read_text() in text("plugins.md")


def test_the_example_notebook(notebook_environment):
    executed = NotebookClient(nbformat.read(ROOT / "examples/notebook.ipynb", 4), timeout=120).execute()
    shown = [kind for cell in executed.cells for output in cell.get("outputs", []) for kind in output.get("data", {})]
    assert shown.count("application/vnd.plotly.v1+json") == 3 and "/shared/runs/" in str(executed.cells[-1].outputs)


@pytest.mark.filterwarnings("ignore:“")
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    "settings",
    [
        *({"solver": "smo", "kernel": name} for name in NAMES),
        {"solver": "scw1"},
        {},
        {"solver": "auto", "landmarks": 30},
    ],
    ids=str,
)
def test_the_documented_formula_gives_a_downloaded_model_s_scores(server, classes, settings):
    table = data.mixed(classes=classes)
    table.loc[::13, "colour"] = None
    run = server.lab.upload(table).train(**settings)
    formulas = run_examples("formats.md")
    new = table[:40].replace({"colour": {"blue": "mauve"}})
    download = run.model()
    rows = new.astype(object).where(new.notna(), None).to_dict("records")
    answers = run.predict(new)
    for formula, column in (("scores", "score"), ("probabilities", "probability")):
        found = [formulas[formula](download, row) for row in rows]
        np.testing.assert_allclose(found, answers.filter(like=column).squeeze(), atol=1e-6)


def test_every_setting_and_limit_is_documented():
    source = "".join(path.read_text() for path in (ROOT / "webapp").rglob("*.py"))
    assert all(f"| `{name}` |" in text("deployment.md") for name in re.findall(r"MARGINLAB_[A-Z_]+", source))
    assert all(
        f"| `{name}` |" in text("api.md")
        for name in RunSettings.model_fields.keys() - {"dataset", "solver", "parameters"}
    )
    for name in filter(str.isupper, set(vars(limits)) - {"MB"}):
        value = getattr(limits, name)
        assert (f"{value // limits.MB} MB" if name.endswith("BYTES") else f"{value:,}") in text("deployment.md"), name


def test_the_solver_reference_is_current():
    assert text("solver-reference.md") == reference.markdown() + "\n"


def test_the_client_s_settings_are_current():
    assert (ROOT / "client/marginlab_client/settings.py").read_text() == for_client.source() + "\n"


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#]+)", text(page))
    assert [target for target in targets if not (PAGES[page].parent / target).exists()] == []
