"""Whether the probabilities can be taken at their word, and what acting on the likeliest rows gains."""

import numpy as np
from pydantic import Field

from webapp.figures import style
from webapp.figures.plot_data import ClassPlotData
from webapp.figures.style import Figure
from webapp.schemas.base import Request
from webapp.schemas.predictions import Threshold

GAINS_POINTS = 150


class GainsView(Request):
    """How to draw the gains."""

    threshold: Threshold | None = Field(None, description="The cut to mark on `gains`. By default, the run's.")


def reliability(run: ClassPlotData) -> Figure:
    """What happened, against what was said."""
    bins = run.evidence.series.reliability
    is_binary = len(run.task.classes) == 2
    whiskers = {
        "array": [round(each.interval[1] - each.share, 4) for each in bins],
        "arrayminus": [round(each.share - each.interval[0], 4) for each in bins],
        "color": style.faded(style.ACCENT, 0.45),
        "thickness": 1.2,
        "width": 0,
    }
    observed = style.line(
        "Observed",
        [round(each.probability, 4) for each in bins],
        [round(each.share, 4) for each in bins],
        style.ACCENT,
        mode="lines+markers",
        error_y=whiskers,
        customdata=[each.rows for each in bins],
        hovertemplate="%{customdata:,} rows were given %{x:.0%}<br>and came to %{y:.0%}<extra></extra>",
    )
    name = style.text(run.task.classes[1], 18)
    said = f"Probability given to {name}" if is_binary else "Probability given to the answer"
    happened = f"Share that were {name}" if is_binary else "Share that were right"
    side = "Test" if run.result.test else "Training"
    caption = f"{side} rows in bands of probability, with 95% intervals. On the dotted line, 70% means 70%."
    data = [style.line("Ideal", [0, 1], [0, 1], style.MUTED, "dot", 1, hoverinfo="skip"), observed]
    top = max(max(each.probability, each.interval[1]) for each in bins)  # a rare class stays near 0
    axes = (style.share_axis(title, range=[top * end for end in style.UNIT]) for title in (said, happened))
    return style.figure(data, caption, *axes, showlegend=False)


def gains(run: ClassPlotData, view: GainsView | None = None) -> Figure:
    """The share of the positive class that is found, against the share of rows that are flagged."""
    tally = run.evidence.tally
    assert tally and run.result.threshold is not None
    flagged = np.append(0, tally.positives + tally.negatives)
    found = np.append(0, tally.positives) / max(1, tally.positives[-1])
    rows = flagged[-1]
    along = flagged / rows + found
    kept = np.unique(np.searchsorted(along, np.linspace(0, along[-1], GAINS_POINTS)))
    threshold = view.threshold if view and view.threshold is not None else run.result.threshold
    right, wrong = tally.flagged(threshold)
    name = style.text(run.task.classes[1], 18)
    colour = style.colour(run.task.position(1))
    hover = "Flag %{x:.1%} to find %{y:.1%}<extra></extra>"
    x, y = (values[kept].round(4).tolist() for values in (flagged / rows, found))
    cut = {
        "type": "scatter",
        "mode": "markers",
        "name": "The cut",
        "x": [float((right + wrong) / rows)],
        "y": [float(right / max(1, tally.positives[-1]))],
        "marker": {"color": style.INK, "size": 11},
        "hovertemplate": hover,
    }
    chance = style.line("At random", [0, 1], [0, 1], style.MUTED, "dot", 1, hoverinfo="skip")
    data = [chance, style.line("Model", x, y, colour, hovertemplate=hover), cut]
    caption = "Going down the rows from the likeliest. The further the line is above the dotted one, the more it saves."
    across = style.share_axis("Rows flagged", range=style.UNIT)
    return style.figure(data, caption, across, style.share_axis(f"Share of {name} found", range=style.UNIT))
