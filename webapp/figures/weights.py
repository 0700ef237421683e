"""What a linear model pays attention to."""

import numpy as np

from solvers import GaussianLinearModel
from solvers.classifier import pairs
from solvers.models import Array
from webapp.figures import style
from webapp.figures.style import Figure
from webapp.figures.subject import Subject

MOST_FEATURES = 16


def draw(subject: Subject) -> Figure:
    weights = _by_class(subject)
    top = np.argsort(np.abs(weights).max(axis=0))[-MOST_FEATURES:]
    features = style.named_axis("", [subject.encoder.labels[at] for at in top])
    scope = f"The {len(top)} largest of {weights.shape[1]:,} weights" if len(top) < weights.shape[1] else "Weights"
    if len(subject.classes) > 2:
        shades = [[0, style.colour(4)], [0.5, style.faded(style.MUTED, 0.08)], [1, style.ACCENT]]
        heatmap = {"type": "heatmap", "z": style.rounded(weights[:, top].T), "zmid": 0, "colorscale": shades}
        heatmap |= {"xgap": 2, "ygap": 2, "showscale": False, "hovertemplate": "%{y}, %{x}: %{z:.3g}<extra></extra>"}
        caption = f"{scope}, as the model saw the features: blue speaks for a class and orange against it."
        return style.figure([heatmap], caption, style.named_axis("Class", subject.classes), features)

    model, values = subject.classifier.models[0], weights[0, top]
    bars = {
        "type": "bar",
        "orientation": "h",
        "width": min(0.65, len(top) / 12),
        "x": style.rounded(values),
        "marker": {"color": [style.colour(subject.position(int(value > 0))) for value in values]},
        "hovertemplate": "%{y}: %{x:.3g}<extra></extra>",
    }
    caption = (
        f"{scope}, as the model saw the features: a higher value pushes a row towards the class of the bar's colour."
    )
    if isinstance(model, GaussianLinearModel):
        bars["error_x"] = {"array": style.rounded(model.uncertainty()[top]), "color": style.INK, "thickness": 1.2}
        caption += " Whiskers are the learner's uncertainty, one standard deviation."
    negative, positive = (style.text(name, 20) for name in subject.classes)
    return style.figure([bars], caption, style.axis(f"← {negative}  ·  weight  ·  {positive} →"), features)


def _by_class(subject: Subject) -> Array:
    """One row for two classes, else one for each: its own model's, or the mean over its pairs."""
    weights, count = np.stack([model.weights for model in subject.classifier.linear_models()]), len(subject.classes)
    if count == 2 or subject.classifier.scheme == "one-against-rest":
        return weights
    sides = np.array(
        [[(label == positive) - (label == negative) for negative, positive in pairs(count)] for label in range(count)]
    )
    return np.asarray(sides @ weights / (count - 1))
