import json

import numpy as np
import plotly.graph_objects as go
import pyarrow as pa
import pytest

from tests import data
from tests.data import MARKUP, frame, mixed, moons, plot_data
from webapp.features.remarks import Remarks
from webapp.figures import boundary, catalogue
from webapp.figures.plot_data import View
from webapp.predicting.predictor import Predictor

TABLES = {
    "two features": moons(),
    "one feature": moons().drop(columns="height"),
    "only categories": mixed().assign(shape=lambda t: np.where(t.x1 > 50, "round", "flat"))[
        ["colour", "shape", "label"]
    ],
    "three classes on a plane": frame(classes=3).drop(columns="x3"),
    "mixed, three classes": mixed(classes=3),
    "two rows": frame().groupby("label").head(1),
}


def every_figure(found):
    return {name: catalogue.KINDS[name].draw(found) for name in catalogue.names(found)}


def points(figure):
    """Each drawn row's position across, by row number."""
    rows = (trace for trace in figure["data"] if "hovertemplate" in trace)
    return {row: x for trace in rows for row, x in zip(trace["customdata"], trace["x"], strict=True)}


def predict(found, **columns):
    predictor = Predictor("", "", {}, found.task, found.encoder, found.scorer)
    X = predictor.encode({name: pa.array(values) for name, values in columns.items()}, Remarks())
    return predictor.predict(X).answer([])


@pytest.mark.parametrize(
    "settings", [{"solver": "smo"}, {"solver": "scw1", "parameters": {"epochs": 2}, "orders": 3}], ids=str
)
@pytest.mark.parametrize("table", TABLES)
def test_every_figure_is_valid_plotly_with_a_caption(table, settings):
    for figure in every_figure(plot_data(TABLES[table], **settings)).values():
        assert go.Figure(json.loads(json.dumps(figure, allow_nan=False))).data
        assert figure["layout"]["meta"]["caption"].endswith(".")


@pytest.mark.parametrize("kernel", ["rbf", "poly", "linear"])
def test_grid_values_are_the_model_s_scores_in_the_file_s_units(kernel):
    found = plot_data(moons(), parameters={"kernel": kernel})
    grid = boundary.draw(found)["data"][0]
    x, y = np.meshgrid(grid["x"], grid["y"])
    assert x.min() < moons().width.min() and x.max() > moons().width.max()
    np.testing.assert_allclose(np.ravel(grid["z"]), predict(found, width=x.ravel(), height=y.ravel()).scores, atol=1e-4)


def test_a_slice_is_the_trained_model_and_states_its_agreement():
    table = frame()
    found = plot_data(table, test_fraction=0)
    figure = boundary.draw(found, View(x="x3", y="x1"))
    grid = figure["data"][0]
    held = table.x2.median()
    x, y = np.meshgrid(grid["x"], grid["y"])
    expected = predict(found, x3=x.ravel(), x1=y.ravel(), x2=np.full(x.size, held)).scores
    np.testing.assert_allclose(np.ravel(grid["z"]), expected, atol=1e-4)
    real, sliced = (np.array(predict(found, **t.iloc[:, :3]).labels) for t in (table, table.assign(x2=held)))
    assert f"{np.mean(real == sliced):.0%} of the points" in figure["layout"]["meta"]["caption"]


@pytest.mark.parametrize("solver", ["smo", "scw1"])
@pytest.mark.parametrize(("classes", "focus"), [(2, None), (4, None), (4, data.C)])
def test_the_margin_view_puts_every_row_on_its_true_side(solver, classes, focus):
    table = frame(400, 5, classes)
    found = plot_data(table, solver=solver)
    answers = np.array(predict(found, **table.iloc[:, :5]).labels)
    right = answers == (data.B if classes == 2 else focus or table.label.to_numpy())
    drawn = points(boundary.draw(found, View(focus=focus)))
    assert [drawn[row + 1] > 0 for row in range(400)] == right.tolist()


def test_rings_are_the_support_vectors_on_and_inside_the_margin():
    found = plot_data(moons())
    traces = {trace["name"]: set(trace.get("customdata", ())) for trace in boundary.draw(found)["data"]}
    rows = found.evidence.support_vectors.row
    margins = found.evidence.support_vectors.margin
    assert traces["Support vector, on margin"] == set(rows[np.abs(margins - 1) < 1e-3])
    assert traces["Support vector, inside"] == set(rows[margins < 1 - 1e-3])


@pytest.mark.parametrize(
    ("solver", "rows", "features", "classes"), [("scw1", 60_000, 2, 2), ("scw1", 30_000, 8, 10), ("smo", 9000, 2, 2)]
)
def test_large_data_is_sampled_and_says_so(solver, rows, features, classes):
    table = data.noise(rows, features).assign(label=np.arange(rows) * 7 % classes)
    figures = every_figure(plot_data(table, solver=solver))
    assert all(len(json.dumps(figure)) < 1_000_000 for figure in figures.values())
    assert f"of {rows:,} rows" in figures["boundary"]["layout"]["meta"]["caption"]


@pytest.mark.parametrize("solver", ["smo", "scw1"])
@pytest.mark.parametrize("table", ["two features", "mixed, three classes"])
def test_users_text_stays_text(solver, table):
    hostile = TABLES[table].assign(label=lambda t: "%{x}" + MARKUP[:12] + t.label).add_prefix("<b>")
    text = json.dumps(every_figure(plot_data(hostile, solver=solver)))
    assert "<img" not in text and "<b>x" not in text and "<b>width" not in text
    assert "&#37;{x}&lt;img" in text
