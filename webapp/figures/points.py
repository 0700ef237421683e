"""The rows on a boundary plot: by class, with rings and mistakes."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from solvers.matrix import Array
from webapp.figures import style
from webapp.figures.plot_data import ClassPlotData
from webapp.figures.style import Trace

PADDING = 0.07  # of an axis's range
LONGEST_NAME = 40


@dataclass(frozen=True)
class _Layer:
    """Where the sample's rows are drawn, and how large."""

    run: ClassPlotData
    x: Array
    y: Array
    shown: Array
    size: float

    def scatter(self, name: str, mask: Array, marker: dict[str, Any], **more: Any) -> list[Trace]:
        """One trace, or none if it would be empty."""
        mask = mask & self.shown
        if not mask.any():
            return []
        where = {
            "x": self.x[mask].tolist(),
            "y": self.y[mask].tolist(),
            "customdata": self.run.sample.row[mask].tolist(),
        }
        return [{"type": "scatter", "mode": "markers", "name": name, "marker": marker, **where, **more}]

    def sides(self) -> dict[str, Array]:
        """The rows of each side of the split."""
        return {"train": ~self.run.sample.test, "test": self.run.sample.test}


def traces(
    run: ClassPlotData, x: Array, y: Array, shown: Array, wrong: Array, parts: list[int] | None = None
) -> list[Trace]:
    """`shown` and `wrong` are masks over the sample; `parts` limits whose support vectors are ringed."""
    size = float(np.interp(np.count_nonzero(shown), [150, 2000], [8, 5]))
    layer = _Layer(run, np.array(style.rounded(x)), np.array(style.rounded(y)), shown, size)
    found = _rings(layer, parts)
    names = style.labels(run.task.classes, LONGEST_NAME)
    for label in run.task.sorted_numbers:
        found += _one_class(layer, label, names[label])
    return found + _mistakes(layer, wrong)


def _one_class(layer: _Layer, label: int, name: str) -> list[Trace]:
    position = layer.run.task.position(label)
    look = {"color": style.colour(position), "size": layer.size, "opacity": 0.85}
    markers = {
        "train": look | {"symbol": style.symbol(position), "line": {"width": 0}},
        "test": look | {"symbol": f"{style.symbol(position)}-open", "line": {"width": 1.6}},
    }
    found: list[Trace] = []
    for side, rows in layer.sides().items():
        found += layer.scatter(
            name,
            rows & (layer.run.sample.label == label),
            markers[side],
            meta={"part": side},
            legendgroup=f"class {position}",
            showlegend=not found,
            hovertemplate=f"<b>{name}</b><br>{side} row %{{customdata}}<br>%{{x:.4~g}}, %{{y:.4~g}}<extra></extra>",
        )
    return found


def _rings(layer: _Layer, parts: list[int] | None) -> list[Trace]:
    rings = layer.run.evidence.rings
    if rings is None:
        return []
    relevant = np.ones(len(rings.model), bool) if parts is None else np.isin(rings.model, parts)
    ringed = np.zeros(len(layer.x), bool)
    ringed[rings.point[relevant]] = True
    inside = np.zeros(len(layer.x), bool)
    inside[rings.point[relevant & rings.inside]] = True

    def ring(name: str, mask: Array, shade: str, width: float) -> list[Trace]:
        marker = {"symbol": "circle-open", "size": layer.size * 2, "color": shade, "line": {"width": width}}
        opacity = float(np.interp(np.count_nonzero(mask), [40, 400], [1, 0.3]))  # or a crowd of rings hides its rows
        return layer.scatter(
            name, mask, marker, opacity=opacity, meta={"part": "train"}, hoverinfo="skip", legendrank=2000
        )

    found = ring("Support vector, inside", inside, style.MUTED, 0.9)
    return found + ring("Support vector, on margin", ringed & ~inside, style.INK, 1.6 if layer.size > 6 else 1.0)


def _mistakes(layer: _Layer, wrong: Array) -> list[Trace]:
    cross = {"symbol": "x-thin", "size": layer.size * 0.8, "line": {"width": layer.size / 6, "color": style.INK}}
    found: list[Trace] = []
    for side, rows in layer.sides().items():
        legend = {"legendgroup": "mistakes", "showlegend": not found}
        found += layer.scatter("Mistake", wrong & rows, cross, meta={"part": side}, hoverinfo="skip", **legend)
    return found


def caption(run: ClassPlotData) -> str:
    """What a caption ends with, on which rows are drawn."""
    drawn = len(run.sample.row)
    total = run.evidence.series.rows
    words = " Hollow markers are test rows." if run.sample.test.any() else ""
    if drawn < total:
        extra = "mistakes and support vectors" if run.has_margin else "mistakes"
        words += f" A sample of {drawn:,} of {total:,} rows, with extra {extra}."
    return words


def padded(values: Array) -> tuple[float, float]:
    """An axis's range, with room around the values."""
    pad = float(np.ptp(values)) * PADDING or max(1.0, abs(float(values[0])) * PADDING)
    return float(values.min()) - pad, float(values.max()) + pad
