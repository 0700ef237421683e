"""An online learner's boundary at moments of its first pass, under a slider."""

import numpy as np

from solvers import LinearModel
from solvers.matrix import Array
from solvers.models import sets
from solvers.reductions.classes import ManyClasses
from solvers.reductions.scorer import Scorer
from webapp.figures import margin_view, plane, points, style
from webapp.figures.margin_view import Halves
from webapp.figures.plot_data import ClassPlotData
from webapp.figures.style import Figure, Trace

MOST_POINTS = 600
CONTOUR_GRID = 3  # enough for a straight line
MAP_GRID = 90
REACH = (-1.05, 1.05)
Frames = list[list[Trace]]


def draw(run: ClassPlotData) -> Figure:
    """On a plane the boundary moves; in the margin view the rows do."""
    assert run.evidence.snapshots is not None
    moments = [_scorer(run, snapshot) for snapshot in run.evidence.snapshots]
    rows = len(run.sample.row)
    shown = np.arange(rows) % (rows // MOST_POINTS + 1) == 0
    figure, frames = _on_plane(run, moments, shown) if run.is_flat else _in_margin_view(run, moments, shown)
    return _with_slider(figure, frames, [checkpoint.rows for checkpoint in run.evidence.series.checkpoints])


def _scorer(run: ClassPlotData, snapshot: Array) -> Scorer:
    return Scorer(sets.gather([LinearModel(row[:-1], float(row[-1])) for row in snapshot]), run.reduction)


def _on_plane(run: ClassPlotData, moments: list[Scorer], shown: Array) -> tuple[Figure, Frames]:
    whole = plane.whole(run)
    frames = [whole.regions(moment, CONTOUR_GRID, MAP_GRID) for moment in moments]
    data = frames[-1] + points.traces(run, *whole.coordinates(), shown, wrong=np.zeros_like(shown))
    return style.figure(data, "Drag the slider to see the boundary after so many rows.", *whole.axes()), frames


def _in_margin_view(run: ClassPlotData, moments: list[Scorer], shown: Array) -> tuple[Figure, Frames]:
    X = run.sample.X
    if isinstance(run.reduction, ManyClasses):
        scores = [run.reduction.lead(moment.models.decide(X), run.sample.label) for moment in moments]
        title = margin_view.LEAD_TITLE
        halves = Halves()
    else:
        scores = [moment.scores(X) for moment in moments]
        title = "Score, relative to the largest"
        halves = Halves(0, 1)
    places = [each / (np.abs(each).max() or 1) for each in scores]
    heights, vertical = margin_view.remaining_direction(run, places[-1], shown)
    drawn = [points.traces(run, across, heights, shown, wrong=np.zeros_like(shown)) for across in places]
    figure = style.figure(
        drawn[-1],
        "Drag the slider to see on which side the model put each row after so many rows of learning.",
        style.axis(title, range=REACH, showgrid=False),
        vertical,
        shapes=margin_view.shapes(run, halves, REACH, margin=False),
    )
    return figure, [[{"x": trace["x"]} for trace in traces] for traces in drawn]


def _with_slider(figure: Figure, frames: Frames, rows: list[int]) -> Figure:
    at_once = {"mode": "immediate", "frame": {"duration": 0, "redraw": True}, "transition": {"duration": 0}}
    figure["frames"] = [{"name": str(seen), "data": data} for seen, data in zip(rows, frames, strict=True)]
    figure["layout"]["sliders"] = [
        {
            "active": len(rows) - 1,
            "steps": [{"label": f"{seen:,}", "method": "animate", "args": [[str(seen)], at_once]} for seen in rows],
            "currentvalue": {"prefix": "Rows learned: "},
            "pad": {"t": 44},
            "bgcolor": style.ACCENT,
            "activebgcolor": style.ACCENT,
            "borderwidth": 0,
            "tickcolor": style.GRID,
        }
    ]
    return figure
