"""The model's regions on a plane of two number features, in the file's own units."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from solvers.matrix import Array
from solvers.reductions.classes import Binary
from solvers.reductions.scorer import Scorer
from webapp.errors import UserError, listed, quoted
from webapp.figures import points, style
from webapp.figures.plot_data import ClassPlotData
from webapp.figures.style import Figure, Trace

CONTOUR_GRID = 110
MAP_GRID = 260
"""Points along each side. A map of the winner has no smooth lines, so it needs more."""
MOST_GRID_VALUES = 8_000_000
MOST_FIXED_VALUES = 30


@dataclass(frozen=True)
class Plane:
    """One or two columns of the matrix, with the others held at typical values."""

    run: ClassPlotData
    columns: list[int]

    def coordinates(self) -> tuple[Array, Array]:
        """Of the sampled rows. With one feature they are spread out upwards at random."""
        X = self.run.sample.X
        found = []
        for column in self.columns:
            centre, scale = self.run.encoder.axes[column].units
            found.append(centre + scale * X[:, column])
        if len(found) == 1:
            found.append(np.random.default_rng(0).uniform(size=len(X)))
        return found[0], found[1]

    def scores(self, scorer: Scorer, x: Array, y: Array) -> Array:
        """At points of the plane."""
        X = np.tile(self.run.evidence.typical, (len(x), 1))
        for column, values in zip(self.columns, (x, y), strict=False):
            centre, scale = self.run.encoder.axes[column].units
            X[:, column] = (values - centre) / scale
        return scorer.scores(X)

    def regions(self, scorer: Scorer, contour_grid: int = CONTOUR_GRID, map_grid: int = MAP_GRID) -> list[Trace]:
        """Contours of the score for two classes; for more, a map of the winner."""
        task = self.run.task
        shades = [style.faded(style.colour(task.position(label)), 0.13) for label in range(len(task.classes))]
        if isinstance(scorer.reduction, Binary):
            grid, scores = self._grid(scorer, contour_grid)
            return _contours(
                grid | {"z": _significant(scores.reshape(len(grid["y"]), -1))}, shades, self.run.has_margin
            )
        grid, scores = self._grid(scorer, map_grid)
        return [_map(grid | {"z": scorer.reduction.answers(scores).reshape(len(grid["y"]), -1).tolist()}, shades)]

    def axes(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """Across and up. With one feature the second is hidden."""
        features = [self.run.encoder.axes[column] for column in self.columns]
        titles = [f"{style.text(feature.name)}{feature.axis_suffix}" for feature in features]
        x, y = self.coordinates()
        across = style.axis(titles[0], range=points.padded(x), showgrid=False)
        up = style.axis(titles[-1], range=points.padded(y), showgrid=False, visible=len(titles) == 2)
        return across, up

    def _grid(self, scorer: Scorer, size: int) -> tuple[Trace, Array]:
        """The start of a trace over a square grid, and the scores at its points, row by row."""
        size = min(size, int(np.sqrt(MOST_GRID_VALUES / self.run.encoder.width)))
        x, y = (np.linspace(*points.padded(values), size) for values in self.coordinates())
        trace = {"x": x.tolist(), "y": y.tolist(), "showscale": False, "hoverinfo": "skip"}
        return trace, self.scores(scorer, np.tile(x, size), np.repeat(y, size))


def _map(grid: Trace, shades: list[str]) -> Trace:
    steps = [[(at + edge) / len(shades), shade] for at, shade in enumerate(shades) for edge in (0, 1)]
    return grid | {"type": "heatmap", "zmin": -0.5, "zmax": len(shades) - 0.5, "colorscale": steps}


def _contours(grid: Trace, shades: list[str], margin: bool) -> list[Trace]:
    def side(operation: str, shade: str, width: int) -> Trace:
        return {
            "name": "Boundary",
            "contours": {"type": "constraint", "operation": operation, "value": 0},
            "fillcolor": shade,
            "line": {"color": style.INK, "width": width},
        }

    traces = [side(">", shades[0], width=0), side("<", shades[1], width=2)]
    if margin:
        traces.append(
            {
                "name": "Margin",
                "autocontour": False,
                "contours": {"start": -1, "end": 1, "size": 2, "coloring": "none"},
                "line": {"color": style.INK, "width": 1, "dash": "dash"},
            }
        )
    return [grid | {"type": "contour", "showlegend": False} | trace for trace in traces]


def _significant(scores: Array) -> Any:
    """As a list, to four decimals, or more if every score is small."""
    largest = min(1.0, float(np.abs(scores).max()) or 1.0)
    return scores.round(4 - int(np.floor(np.log10(largest)))).tolist()


def whole(run: ClassPlotData) -> Plane:
    """Of a run that is flat."""
    return Plane(run, list(run.encoder.axes))


def named(run: ClassPlotData, x: str | None, y: str | None) -> Plane:
    """The slice through two features that a user chose."""
    if x is None or y is None or x == y:
        raise UserError("A slice needs two different number features, x and y.", field="y")
    columns = {feature.name: column for column, feature in run.encoder.axes.items()}
    for field, name in (("x", x), ("y", y)):
        if name not in columns:
            raise UserError(f"{quoted(name)} is not a number feature. Choose from {listed(columns)}.", field=field)
    return Plane(run, [columns[x], columns[y]])


def draw(plane: Plane) -> Figure:
    """The regions, under the sampled rows."""
    run = plane.run
    x, y = plane.coordinates()
    wrong = run.answers != run.sample.label
    data = plane.regions(run.scorer) + points.traces(run, x, y, np.ones(len(x), bool), wrong)
    return style.figure(data, _caption(plane, x, y) + points.caption(run), *plane.axes())


def _held_fixed(plane: Plane) -> str:
    """The other features with their values, the most important first."""
    run = plane.run
    free = {run.encoder.axes[column].name for column in plane.columns}
    values = run.encoder.shown(run.evidence.typical)
    fixed = [f"{name} = {values[name]}" for name in run.result.importance or values if name not in free]
    more = f", and {len(fixed) - MOST_FIXED_VALUES:,} more at typical values" if len(fixed) > MOST_FIXED_VALUES else ""
    return f", holding {'; '.join(fixed[:MOST_FIXED_VALUES])}{more}"


def _caption(plane: Plane, x: Array, y: Array) -> str:
    run = plane.run
    if not run.is_flat:
        agreement = np.mean(run.reduction.answers(plane.scores(run.scorer, x, y)) == run.answers)
        return (
            f"The trained model on this plane{_held_fixed(plane)}. "
            f"The shading agrees with the real prediction for {agreement:.0%} of the points."
        )
    if not isinstance(run.reduction, Binary):
        return "Each shade is the class that the model answers there."
    changes = "The model's answer changes at the solid line"
    if run.has_margin:
        return f"{changes}; the dashed lines are its margin, and the ringed rows hold it in place."
    return f"{changes}."
