"""Which classes are taken for which."""

import numpy as np

from webapp.figures import style
from webapp.figures.plot_data import ClassPlotData
from webapp.figures.style import Figure

LONGEST_NAME = 12


def draw(run: ClassPlotData) -> Figure:
    """On the test rows, or with none on the training rows."""
    result = run.result
    counts = np.array((result.test or result.train).confusion)
    heatmap = {
        "type": "heatmap",
        "z": (counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)).round(3).tolist(),
        "text": [[f"{count:,}" if count else "" for count in row] for row in counts.tolist()],
        "texttemplate": "%{text}" if len(counts) <= 14 else "",
        "textfont": {"color": style.INK, "size": 15 if len(counts) < 6 else 11},
        "hovertemplate": "%{y} predicted as %{x}: %{text} (%{z:.0%})<extra></extra>",
        "colorscale": [[0, style.faded(style.ACCENT, 0.04)], [1, style.faded(style.ACCENT, 0.55)]],
        "zmin": 0,
        "zmax": 1,
        "xgap": 2,
        "ygap": 2,
        "showscale": False,
    }
    caption = f"Counts of {'test' if result.test else 'training'} rows. Everything off the diagonal is a mistake."
    true = style.named_axis("True class", result.classes, LONGEST_NAME, autorange="reversed")
    return style.figure([heatmap], caption, style.named_axis("Predicted class", result.classes, LONGEST_NAME), true)
