"""What a linear model pays attention to."""

from typing import Any

import numpy as np

from solvers import GaussianLinearModel
from solvers.matrix import Array
from solvers.reductions.classes import Binary
from webapp.figures import style
from webapp.figures.plot_data import ClassPlotData
from webapp.figures.style import Figure

MOST_FEATURES = 16


def draw(run: ClassPlotData) -> Figure:
    """The largest weights: as bars for two classes, and for more as a map by class."""
    weights = run.reduction.by_class(np.stack([model.weights for model in run.models.linear()]))
    top = np.argsort(np.abs(weights).max(axis=0))[-MOST_FEATURES:]
    features = style.named_axis("", [run.encoder.labels[column] for column in top])
    scope = f"The {len(top)} largest of {weights.shape[1]:,} weights" if len(top) < weights.shape[1] else "Weights"
    opening = f"{scope}, as the model saw the features"
    if isinstance(run.reduction, Binary):
        return _bars(run, top, features, opening)
    return _map(run, weights[:, top], features, opening)


def _bars(run: ClassPlotData, top: Array, features: dict[str, Any], opening: str) -> Figure:
    (model,) = run.models.linear()
    values = model.weights[top]
    bars = {
        "type": "bar",
        "orientation": "h",
        "width": min(0.65, len(top) / 12),
        "x": style.rounded(values),
        "marker": {"color": [style.colour(run.task.position(1 if value > 0 else 0)) for value in values]},
        "hovertemplate": "%{y}: %{x:.3g}<extra></extra>",
    }
    caption = f"{opening}: a higher value pushes a row towards the class of the bar's colour."
    if isinstance(model, GaussianLinearModel):
        bars["error_x"] = {"array": style.rounded(model.uncertainty()[top]), "color": style.INK, "thickness": 1.2}
        caption += " Whiskers are the learner's uncertainty, one standard deviation."
    negative, positive = (style.text(name, 20) for name in run.task.classes)
    return style.figure([bars], caption, style.axis(f"← {negative}  ·  weight  ·  {positive} →"), features)


def _map(run: ClassPlotData, weights: Array, features: dict[str, Any], opening: str) -> Figure:
    heatmap = {
        "type": "heatmap",
        "z": style.rounded(weights.T),
        "zmid": 0,
        "colorscale": [[0, style.colour(4)], [0.5, style.faded(style.MUTED, 0.08)], [1, style.ACCENT]],
        "xgap": 2,
        "ygap": 2,
        "showscale": False,
        "hovertemplate": "%{y}, %{x}: %{z:.3g}<extra></extra>",
    }
    caption = f"{opening}: blue speaks for a class and orange against it."
    return style.figure([heatmap], caption, style.named_axis("Class", run.task.classes), features)
