"""The model's regions on a plane of two number features, in the file's own units."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from solvers.classifier import Classifier, winners
from solvers.models import Array
from webapp.errors import UserError, listed, quoted
from webapp.figures import points, style
from webapp.figures.style import Figure, Trace
from webapp.figures.subject import Subject

SMOOTH_GRID, CLASS_GRID = 110, 260
MOST_GRID_CELLS = 8_000_000


@dataclass(frozen=True)
class Plane:
    """One or two columns of the matrix, with the others held at typical values."""

    subject: Subject
    columns: list[int]

    def coordinates(self) -> tuple[Array, Array]:
        """Of the sampled rows. With one feature they are spread out upwards at random."""
        centre, scale = self.subject.encoder.units()
        X = self.subject.evidence.arrays["X"]
        found = [centre[column] + scale[column] * X[:, column] for column in self.columns]
        return found[0], found[1] if len(found) == 2 else np.random.default_rng(0).uniform(size=len(X))

    def scores(self, classifier: Classifier, x: Array, y: Array) -> Array:
        centre, scale = self.subject.encoder.units()
        X = np.tile(self.subject.evidence.arrays["typical"], (len(x), 1))
        for column, values in zip(self.columns, (x, y), strict=False):
            X[:, column] = (values - centre[column]) / scale[column]
        return classifier.scores(X)

    def regions(self, classifier: Classifier, size: int) -> list[Trace]:
        """Contours of the score for two classes; for more, a map of the winner."""
        size = min(size, int(np.sqrt(MOST_GRID_CELLS / self.subject.encoder.width)))
        xs, ys = (np.linspace(*points.padded(values), size) for values in self.coordinates())
        scores = self.scores(classifier, np.tile(xs, size), np.repeat(ys, size))
        grid = {"x": xs.tolist(), "y": ys.tolist(), "showscale": False, "hoverinfo": "skip"}
        shades = [style.faded(style.colour(self.subject.position(at)), 0.13) for at in range(classifier.n_classes)]
        if scores.ndim == 2:
            steps = [[(at + edge) / len(shades), shade] for at, shade in enumerate(shades) for edge in (0, 1)]
            z = winners(scores).reshape(size, size).tolist()
            return [grid | {"type": "heatmap", "z": z, "zmin": -0.5, "zmax": len(shades) - 0.5, "colorscale": steps}]
        grid |= {"type": "contour", "z": _significant(scores.reshape(size, size)), "showlegend": False}
        sides = [
            {
                "name": "Boundary",
                "contours": {"type": "constraint", "operation": operation, "value": 0},
                "fillcolor": shade,
                "line": {"color": style.INK, "width": width},
            }
            for operation, shade, width in zip("><", shades, (0, 2), strict=True)
        ]
        margins = {
            "name": "Margin",
            "autocontour": False,
            "contours": {"start": -1, "end": 1, "size": 2, "coloring": "none"},
            "line": {"color": style.INK, "width": 1, "dash": "dash"},
        }
        return [grid | trace for trace in sides + [margins] * self.subject.has_margin]

    def axes(self) -> tuple[dict[str, Any], dict[str, Any]]:
        features = self.subject.encoder.numeric()
        titles = [
            style.text(features[at].name) + " (days since 1970)" * bool(features[at].date_format) for at in self.columns
        ]
        x, y = (points.padded(values) for values in self.coordinates())
        vertical = style.axis(titles[-1], range=y, showgrid=False, visible=len(titles) == 2)
        return style.axis(titles[0], range=x, showgrid=False), vertical


def _significant(scores: Array) -> Any:
    return scores.round(4 - int(np.floor(np.log10(min(1.0, float(np.abs(scores).max()) or 1.0))))).tolist()


def named(subject: Subject, x: str | None, y: str | None) -> Plane:
    columns = {feature.name: column for column, feature in subject.encoder.numeric().items()}
    if x is None or y is None or x == y:
        raise UserError("A slice needs two different number features, x and y.", field="y")
    for field, name in (("x", x), ("y", y)):
        if name not in columns:
            raise UserError(f"{quoted(name)} is not a number feature. Choose from {listed(columns)}.", field=field)
    return Plane(subject, [columns[x], columns[y]])


def draw(plane: Plane) -> Figure:
    subject, (x, y) = plane.subject, plane.coordinates()
    two = len(subject.classes) == 2
    if not subject.is_flat:
        agreement = np.mean(winners(plane.scores(subject.classifier, x, y)) == subject.predicted)
        caption = (
            "The trained model on this plane, with its other features held at typical values. "
            f"The shading agrees with the real prediction for {agreement:.0%} of the points."
        )
    elif two:
        caption = "The model's answer changes at the solid line" + (
            "; the dashed lines are its margin, and the ringed rows hold it in place." if subject.has_margin else "."
        )
    else:
        caption = "Each shade is the class that the model answers there."
    wrong = subject.predicted != subject.evidence.arrays["label"]
    data = plane.regions(subject.classifier, SMOOTH_GRID if two else CLASS_GRID)
    data += points.traces(subject, x, y, np.ones(len(x), bool), wrong)
    return style.figure(data, caption + points.caption(subject), *plane.axes())
