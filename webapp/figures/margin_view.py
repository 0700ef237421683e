"""Any number of features, truthfully: the model's own score across, so each row is on its real side."""

from typing import Any, NamedTuple

import numpy as np

from solvers.matrix import Array
from solvers.reductions.classes import ManyClasses
from webapp.errors import UserError
from webapp.figures import points, style
from webapp.figures.plot_data import ClassPlotData, View
from webapp.figures.style import Figure

OWN_SIDE = "Across is the model's own score, so every row is on the side that the model predicts for it."
LEAD_TITLE = "← wrong  ·  lead  ·  right →"
POWER_ITERATIONS = 30


class Halves(NamedTuple):
    """The class whose colour shades each side of the boundary. None is grey on the left, and unshaded on the right."""

    left: int | None = None
    right: int | None = None


class _ScoreAxis(NamedTuple):
    """What is drawn across. Its arrays have an entry for each row of the sample."""

    scores: Array
    belongs_right: Array
    title: str
    caption: str
    halves: Halves = Halves()
    shown: Array | None = None
    """By default every row."""
    parts: list[int] | None = None
    """Whose support vectors are ringed; by default every part's."""


def draw(run: ClassPlotData, view: View) -> Figure:
    """Two classes have one score. With more, the view chooses which to show."""
    axis = _score_axis(run, view)
    shown = np.ones(len(axis.scores), bool) if axis.shown is None else axis.shown
    heights, vertical = remaining_direction(run, axis.scores, shown)
    always_in_view = [-0.2, 1] if run.has_margin else [0]
    reach = points.padded(np.append(axis.scores[shown], always_in_view))
    wrong = (axis.scores > 0) != axis.belongs_right
    caption = axis.caption
    if run.has_margin:
        caption += " Dashed lines are the margin."
    return style.figure(
        points.traces(run, axis.scores, heights, shown, wrong, axis.parts),
        caption + points.caption(run),
        style.axis(axis.title, range=reach, showgrid=False),
        vertical,
        shapes=shapes(run, axis.halves, reach, run.has_margin),
    )


def _score_axis(run: ClassPlotData, view: View) -> _ScoreAxis:
    labels = run.sample.label
    if not isinstance(run.reduction, ManyClasses):
        return _ScoreAxis(run.scores, labels == 1, _title(run, 0, 1), OWN_SIDE, Halves(0, 1))
    if view.focus is None:
        caption = (
            "Across is how far a row's own class leads its nearest rival: rows left of the solid line are mistakes."
        )
        lead = run.reduction.lead(run.models.decide(run.sample.X), labels)
        return _ScoreAxis(lead, np.ones(len(labels), bool), LEAD_TITLE, caption)
    focus = run.task.number(view.focus, "focus")
    if view.against is None:
        return _ScoreAxis(
            scores=run.reduction.lead(run.models.decide(run.sample.X), np.full(len(labels), focus)),
            belongs_right=labels == focus,
            title=_title(run, None, focus),
            caption=OWN_SIDE,
            halves=Halves(None, focus),
            parts=run.reduction.parts_about(focus),
        )
    rival = run.task.number(view.against, "against")
    if rival == focus:
        raise UserError("Choose two different classes.", field="against")
    in_pair = np.isin(labels, (focus, rival))
    return _ScoreAxis(
        scores=run.reduction.lead_over(run.models, run.sample.X, focus, rival),
        belongs_right=labels == focus,
        title=_title(run, rival, focus),
        caption="Across is the model's score for this pair of classes alone.",
        halves=Halves(rival, focus),
        shown=in_pair if in_pair.any() else None,
        parts=run.reduction.parts_about(focus, rival),
    )


def _title(run: ClassPlotData, left: int | None, right: int) -> str:
    left_name = "others" if left is None else style.text(run.task.classes[left], 24)
    return f"← {left_name}  ·  score  ·  {style.text(run.task.classes[right], 24)} →"


def remaining_direction(run: ClassPlotData, scores: Array, shown: Array) -> tuple[Array, dict[str, Any]]:
    """Each row's place along the first principal component of what the score leaves unexplained, and its axis."""
    X = run.sample.X - run.sample.X[shown].mean(axis=0)
    scores = scores - scores[shown].mean()
    slopes = scores[shown] @ X[shown] / (scores[shown] @ scores[shown] or 1)
    unexplained = X - np.outer(scores, slopes)
    seen = unexplained[shown]
    random = np.random.default_rng(0)
    direction = random.normal(size=X.shape[1])
    for _ in range(POWER_ITERATIONS):
        direction = seen @ direction @ seen
        direction /= np.linalg.norm(direction) or 1
    strongest = int(np.abs(direction).argmax())
    heights = unexplained @ direction * np.sign(direction[strongest])
    title = f"Main remaining direction<br>(led by {style.text(run.encoder.labels[strongest], 24)})"
    if len(np.unique(heights.round(6))) < len(heights) / 3:  # categories put many rows on one spot
        heights = heights + random.normal(size=len(X)) * (0.04 * np.ptp(heights) + 1e-3)
        title = "Main remaining direction, jittered"
    return heights, style.axis(title, range=points.padded(heights[shown]), showgrid=False)


def shapes(run: ClassPlotData, halves: Halves, reach: tuple[float, float], margin: bool) -> list[dict[str, Any]]:
    """The shaded halves, the boundary, and the margin if it is wanted."""
    upright = {"yref": "paper", "y0": 0, "y1": 1, "layer": "below"}

    def half(edge: float, label: int | None) -> dict[str, Any]:
        shade = style.MUTED if label is None else style.colour(run.task.position(label))
        return upright | {
            "type": "rect",
            "x0": 0,
            "x1": edge,
            "fillcolor": style.faded(shade, 0.1),
            "line": {"width": 0},
        }

    def line(at: int, dash: str, width: int) -> dict[str, Any]:
        look = {"color": style.INK, "dash": dash, "width": width}
        return upright | {"type": "line", "x0": at, "x1": at, "line": look}

    found = [half(reach[0], halves.left)]
    if halves.right is not None:
        found.append(half(reach[1], halves.right))
    found.append(line(0, "solid", 2))
    if margin:
        found += [line(-1, "dash", 1), line(1, "dash", 1)]
    return found
