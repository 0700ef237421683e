"""The look that every figure shares."""

import html
from typing import Any

import numpy as np

from solvers.models import Array

Figure = dict[str, Any]
Trace = dict[str, Any]

# The page swaps INK for a light colour in dark mode; the others suit both.
INK, MUTED, GRID, ACCENT, CLEAR = "#1f2430", "#868d9b", "rgba(134,141,155,0.18)", "#3b6fe0", "rgba(0,0,0,0)"
COLOURS = ["#2b83cb", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#8f6fd1", "#a6761d", "#b5b021", "#7f8c99"]
SYMBOLS = ["circle", "square", "triangle-up", "diamond", "triangle-down", "pentagon", "star"]
LINE_STYLES = ["solid", "dash", "dot"]


def colour(position: int) -> str:
    return COLOURS[position % len(COLOURS)]


def symbol(position: int) -> str:
    return SYMBOLS[position % len(SYMBOLS)]


def faded(solid: str, opacity: float) -> str:
    return f"rgba({','.join(str(int(solid[at : at + 2], 16)) for at in (1, 3, 5))},{opacity})"


def text(value: object, longest: int = 40) -> str:
    """A user's words, safe in Plotly's pseudo-HTML and in its hover templates."""
    words = str(value)
    return html.escape(words if len(words) <= longest else words[: longest - 1] + "…", quote=False).replace(
        "%", "&#37;"
    )


def rounded(values: Array, digits: int = 5) -> Any:
    """As a list, to so many digits of the values' range."""
    values = np.asarray(values, float)
    span = float(np.ptp(values) or np.abs(values).max() or 1) if values.size else 1.0
    return values.round(digits - int(np.floor(np.log10(span)))).tolist()


def axis(title: str = "", **more: Any) -> dict[str, Any]:
    return {"title": {"text": title, "standoff": 10}, "gridcolor": GRID, "zeroline": False, "automargin": True} | more


def share_axis(title: str, **more: Any) -> dict[str, Any]:
    return axis(title, tickformat=".3~%", hoverformat=".1%", **more)


def named_axis(title: str, names: list[Any], **more: Any) -> dict[str, Any]:
    """Positions 0, 1, ... with names as ticks, so that names which look like numbers or alike stay apart."""
    ticks = {"tickvals": list(range(len(names))), "ticktext": [text(name, 28) for name in names]}
    return axis(title, **ticks, showgrid=False, **more)


def line(name: str, x: Any, y: Any, shade: str, dash: str = "solid", width: float = 2, **more: Any) -> Trace:
    look = {"color": shade, "dash": dash, "width": width}
    return {"type": "scatter", "mode": "lines", "name": name, "x": x, "y": y, "line": look} | more


def figure(data: list[Trace], caption: str, xaxis: dict[str, Any], yaxis: dict[str, Any], **layout: Any) -> Figure:
    """The caption says how to read the figure. It holds no user text."""
    return {
        "data": data,
        "layout": {
            "meta": {"caption": caption},
            "xaxis": xaxis,
            "yaxis": yaxis,
            "font": {"family": "system-ui, -apple-system, 'Segoe UI', sans-serif", "size": 12, "color": INK},
            "paper_bgcolor": CLEAR,
            "plot_bgcolor": CLEAR,
            "margin": {"l": 10, "r": 10, "t": 10, "b": 10},
            "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom", "itemsizing": "constant"},
            "hovermode": "closest",
        }
        | layout,
    }
