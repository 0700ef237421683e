"""The look that every figure shares."""

import html
from collections import Counter
from collections.abc import Sequence
from itertools import takewhile
from typing import Any

import numpy as np

from solvers.matrix import Array

Figure = dict[str, Any]
Trace = dict[str, Any]

# The page swaps INK for a light colour in dark mode; the others suit both.
INK = "#1f2430"
MUTED = "#868d9b"
GRID = "rgba(134,141,155,0.18)"
ACCENT = "#3b6fe0"
CLEAR = "rgba(0,0,0,0)"
COLOURS = ["#2b83cb", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#8f6fd1", "#a6761d", "#b5b021", "#7f8c99"]
SYMBOLS = ["circle", "square", "triangle-up", "diamond", "triangle-down", "pentagon", "star"]
UNIT = [-0.02, 1.02]
"""The range of an axis of shares."""
LINE_STYLES = ["solid", "dash", "dot"]


def colour(position: int) -> str:
    """Of the class, or the run, at this place in its order."""
    return COLOURS[position % len(COLOURS)]


def symbol(position: int) -> str:
    """The marker of the class at this place in sorted order."""
    return SYMBOLS[position % len(SYMBOLS)]


def faded(solid: str, opacity: float) -> str:
    """From a colour written #rrggbb."""
    red, green, blue = bytes.fromhex(solid.removeprefix("#"))
    return f"rgba({red},{green},{blue},{opacity})"


def text(value: object, longest: int = 40) -> str:
    """A user's words, safe in Plotly's pseudo-HTML and in its hover templates."""
    return labels([value], longest)[0]


def labels(names: Sequence[object], longest: int) -> list[str]:
    """As `text`. Names that would be cut to look alike lose their middles instead; failing that, they are numbered."""
    whole = [str(name) for name in names]
    cut = [_cut(name, longest, len(name)) for name in whole]
    for shown, count in Counter(cut).items():
        if count > 1:
            alike = [at for at, each in enumerate(cut) if each == shown]
            letters = zip(*(whole[at] for at in alike), strict=False)
            differs_at = len(list(takewhile(lambda column: len(set(column)) == 1, letters)))
            for at in alike:
                cut[at] = _cut(whole[at], longest, differs_at)
    counts = Counter(cut)
    return [_escaped(name if counts[name] == 1 else f"{name} ({at})") for at, name in enumerate(cut, 1)]


def _cut(name: str, longest: int, telling: int) -> str:
    """Keeps its start, and what follows the `telling` position if that lies within it."""
    if len(name) <= longest:
        return name
    if telling >= len(name):
        return name[: longest - 1] + "…"
    start = longest // 3
    room = longest - start - 1
    rest = name[max(start, min(telling - room // 3, len(name) - room)) :]
    return f"{name[:start]}…{_cut(rest, room, len(rest))}"


def _escaped(words: str) -> str:
    return html.escape(words, quote=False).replace("%", "&#37;")


def rounded(values: Array, digits: int = 5) -> Any:
    """As a list, to so many digits of the values' range."""
    values = np.asarray(values, float)
    span = float(np.ptp(values) or np.abs(values).max() or 1) if values.size else 1.0
    return values.round(digits - int(np.floor(np.log10(span)))).tolist()


def axis(title: str = "", **more: Any) -> dict[str, Any]:
    """`more` are Plotly's own attributes, here and below."""
    return {"title": {"text": title, "standoff": 10}, "gridcolor": GRID, "zeroline": False, "automargin": True} | more


def share_axis(title: str, **more: Any) -> dict[str, Any]:
    """Shows values from 0 to 1 as percentages."""
    return axis(title, tickformat=".3~%", hoverformat=".1%", **more)


def named_axis(title: str, names: list[Any], longest: int = 28, **more: Any) -> dict[str, Any]:
    """Positions 0, 1, ... with names as ticks, so that names which look like numbers or alike stay apart."""
    ticks = {"tickvals": list(range(len(names))), "ticktext": labels(names, longest)}
    return axis(title, **ticks, showgrid=False, **more)


def line(name: str, x: Any, y: Any, shade: str, dash: str = "solid", width: float = 2, **more: Any) -> Trace:
    """A trace of one line."""
    look = {"color": shade, "dash": dash, "width": width}
    return {"type": "scatter", "mode": "lines", "name": name, "x": x, "y": y, "line": look} | more


def figure(data: list[Trace], caption: str, xaxis: dict[str, Any], yaxis: dict[str, Any], **layout: Any) -> Figure:
    """The caption says how to read the figure. It is plain text, and must be shown as that."""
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
