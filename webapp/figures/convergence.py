"""The duality gap over time."""

from webapp.figures import style
from webapp.figures.plot_data import AnyPlotData
from webapp.figures.style import Figure


def draw(run: AnyPlotData) -> Figure:
    """A line for each part that took long."""
    histories = run.evidence.series.convergence
    several = len(histories) > 1
    floor = abs(run.result.objective or 1) * 1e-15  # a gap of 0 has no place on a log axis
    data = []
    for history in histories:
        name = " / ".join(style.text(run.task.class_names[label], 16) for label in history.pair)
        x = [round(1000 * seconds, 3) for seconds, _ in history.points]
        y = [float(f"{max(gap, floor):.3g}") for _, gap in history.points]
        width = 1 if several else 2
        data.append(style.line(name, x, y, style.ACCENT, width=width, mode="lines+markers", marker={"size": 4}))
    caption = "The gap bounds how far the model is from the best possible one; near 0 proves that it is solved."
    if several:
        caption += " One line for each pair of classes, up to twelve."
    gap = style.axis("Duality gap", type="log", exponentformat="power")
    return style.figure(data, caption, style.axis("Milliseconds", rangemode="tozero"), gap, showlegend=False)
