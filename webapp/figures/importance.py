"""Which columns matter, and how the answer moves with each of the leading ones."""

from typing import Any

import numpy as np

from solvers.matrix import Array
from webapp.figures import style
from webapp.figures.plot_data import AnyPlotData, ClassPlotData
from webapp.figures.style import Figure, Trace

MOST_COLUMNS = 20
MOST_CLASSES = 6
LONGEST_VALUE = 18


def shares(run: AnyPlotData) -> Figure:
    """A bar for each column."""
    importance = run.result.importance
    names = list(importance)[:MOST_COLUMNS]
    bars = {
        "type": "bar",
        "orientation": "h",
        "width": min(0.65, len(names) / 12),
        "x": [round(importance[name], 4) for name in names],
        "marker": {"color": style.ACCENT},
        "hovertemplate": "%{y}: %{x:.1%}<extra></extra>",
    }
    side = "test" if run.sample.test.any() else "training"
    caption = f"Each column's share of the harm done by shuffling it among the {side} rows."
    if len(importance) > len(names):
        caption += f" The {len(names)} largest of {len(importance):,}."
    caption += " Columns that say the same thing share the credit."
    return style.figure([bars], caption, style.share_axis("Share"), style.named_axis("", names, autorange="reversed"))


def response(place: int, run: ClassPlotData) -> Figure:
    """Of the column at this place, from 0, in order of importance: a line for a number, and bars for a category."""
    found = run.evidence.series.responses[place]
    feature, _ = run.encoder.spans[run.encoder.names.index(found.column)]
    levels = np.array(found.levels)
    probabilities = np.array(found.probabilities)
    labels = _classes_shown(run, probabilities)
    values = style.labels([feature.shown(level) for level in levels], LONGEST_VALUE)
    is_binary = len(run.task.classes) == 2
    title = f"Probability of {style.text(run.task.classes[1], 16)}" if is_binary else "Probability"
    caption = "The mean probability if every row had each value of this column, and its others stayed as they are."
    if not is_binary and len(labels) < len(run.task.classes):
        caption += f" The {len(labels)} classes that move most."
    of_probability = style.share_axis(title, rangemode="tozero") | {"tickformat": ".2~%"}
    traces = [_class_trace(run, label, values) for label in labels]
    layout: dict[str, Any] = {"showlegend": not is_binary}
    if feature.axis_suffix is None:
        for trace, label in zip(traces, labels, strict=True):
            bar = {"type": "bar", "orientation": "h", "x": probabilities[:, label].tolist(), "textposition": "none"}
            trace |= bar | {"width": min(0.65, len(values) / 5)}
            trace["hovertemplate"] += "%{x:.1%}<extra></extra>"
        of_values = style.axis(tickvals=list(range(len(values))), ticktext=values, showgrid=False, autorange="reversed")
        of_values["ticklabelstandoff"] = 6
        return style.figure(traces, caption, of_probability, of_values, barmode="stack", **layout)
    x = style.rounded(feature.units.centre + feature.units.scale * levels[:, 0])
    for trace, label in zip(traces, labels, strict=True):
        trace |= {"type": "scatter", "mode": "lines+markers", "x": x, "y": probabilities[:, label].tolist()}
        trace["marker"] |= {"size": 5, "symbol": style.symbol(run.task.position(label))}
        trace["hovertemplate"] += "%{y:.1%}<extra></extra>"
    of_values = style.axis(f"{style.text(feature.name, 28)}{feature.axis_suffix}", showgrid=False)
    return style.figure(traces, caption, of_values, of_probability, **layout)


def _classes_shown(run: ClassPlotData, probabilities: Array) -> list[int]:
    if len(run.task.classes) == 2:
        return [1]
    moving = np.argsort(-np.ptp(probabilities, axis=0), kind="stable")[:MOST_CLASSES]
    return [label for label in run.task.sorted_numbers if label in moving]


def _class_trace(run: ClassPlotData, label: int, values: list[str]) -> Trace:
    name = style.text(run.task.classes[label], 14)
    colour = style.colour(run.task.position(label))
    return {"name": name, "text": values, "marker": {"color": colour}, "hovertemplate": f"%{{text}}<br>{name}: "}
