"""The duality gap over time."""

from webapp.figures import style
from webapp.figures.style import Figure
from webapp.figures.subject import Subject


def draw(subject: Subject) -> Figure:
    histories, data = subject.evidence.records["convergence"], []
    floor = abs(subject.result.objective or 1) * 1e-15  # a gap of 0 has no place on a log axis
    for history in histories:
        name = " / ".join(style.text(subject.classes[label], 16) for label in history["pair"])
        seconds, gaps = zip(*history["points"], strict=True)
        x, y = [round(1000 * moment, 3) for moment in seconds], [float(f"{max(gap, floor):.3g}") for gap in gaps]
        data.append(
            style.line(
                name,
                x,
                y,
                style.ACCENT,
                width=2 if len(histories) == 1 else 1,
                mode="lines+markers",
                marker={"size": 4},
            )
        )
    caption = "The gap bounds how far the model is from the best possible one; near 0 proves that it is solved."
    caption += " One line for each pair of classes, up to twelve." * (len(histories) > 1)
    gap = style.axis("Duality gap", type="log", exponentformat="power")
    return style.figure(data, caption, style.axis("Milliseconds", rangemode="tozero"), gap, showlegend=False)
