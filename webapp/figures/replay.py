"""An online learner's boundary at moments of its first pass, under a slider."""

import numpy as np

from solvers import LinearModel
from solvers.classifier import Classifier
from solvers.models import Array
from webapp.figures import margin_view, points, style
from webapp.figures.plane import Plane
from webapp.figures.style import Figure, Trace
from webapp.figures.subject import Subject, lead

MOST_POINTS = 600


def draw(subject: Subject) -> Figure:
    arrays, count = subject.evidence.arrays, len(subject.classes)
    moments = [
        Classifier([LinearModel(row[:-1], float(row[-1])) for row in snapshot], count, "one-against-rest")
        for snapshot in arrays["snapshots"]
    ]
    shown = np.arange(len(arrays["X"])) % (len(arrays["X"]) // MOST_POINTS + 1) == 0
    unmarked = np.zeros(len(shown), bool)
    if subject.is_flat:
        plane = Plane(subject, list(range(subject.encoder.width)))
        frames = [plane.regions(moment, 3 if count == 2 else 90) for moment in moments]
        data = frames[-1] + points.traces(subject, *plane.coordinates(), shown, unmarked)
        figure = style.figure(data, "Drag the slider to see the boundary after so many rows.", *plane.axes())
    else:
        places = [_places(moment, arrays["X"], arrays["label"]) for moment in moments]
        heights, vertical = margin_view.remaining_direction(subject, places[-1], shown)
        drawn = [points.traces(subject, across, heights, shown, unmarked) for across in places]
        frames = [[{"x": trace["x"]} for trace in traces] for traces in drawn]
        sides = (0, 1) if count == 2 else (None, None)
        figure = style.figure(
            drawn[-1],
            "Drag the slider to see on which side the model put each row after so many rows of learning.",
            style.axis(
                "Score, relative to the largest" if count == 2 else "← wrong  ·  lead  ·  right →",
                range=[-1.05, 1.05],
                showgrid=False,
            ),
            vertical,
            shapes=margin_view.shapes(subject, sides, (-1.05, 1.05), margin=False),
        )
    return _with_slider(figure, frames, [point["rows"] for point in subject.evidence.records["checkpoints"]])


def _places(classifier: Classifier, X: Array, labels: Array) -> Array:
    scores = classifier.scores(X) if classifier.n_classes == 2 else lead(classifier, X, labels)
    return np.asarray(scores / (np.abs(scores).max() or 1))


def _with_slider(figure: Figure, frames: list[list[Trace]], rows: list[int]) -> Figure:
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
