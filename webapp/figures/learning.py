"""How an online learner improved: as rows arrived, and by epoch."""

from typing import Any

from webapp.figures import style
from webapp.figures.style import Figure, Trace
from webapp.figures.subject import Subject
from webapp.training.curve import Curve


def _band(name: str, x: list[float], low: list[float], high: list[float], shade: str) -> Trace:
    return style.line(
        name, x + x[::-1], low + high[::-1], shade, width=0, fill="toself", fillcolor=shade, hoverinfo="skip"
    )


def accuracy(curve: Curve, records: dict[str, Any] | None = None) -> Figure:
    """`records` adds what only a finished run has: held-out accuracy, and other row orders."""
    series = {name: values.round(4).tolist() for name, values in curve.series().items()}
    rows, records, data = series["rows"], records or {}, []
    full = sum(seen < curve.window for seen in rows)
    amber = style.colour(1)
    if curve.width > 4:
        extremes = series["lowest"][full:], series["highest"][full:]
        data.append(_band(f"Range over any {curve.window} rows", rows[full:], *extremes, style.faded(amber, 0.2)))
    if band := records.get("band"):
        data.append(
            _band(f"{band['orders']} row orders", rows, band["low"], band["high"], style.faded(style.ACCENT, 0.2))
        )
    data += [
        style.line("Recent", rows[full:], series["recent"][full:], amber, width=1.2),
        style.line("Commonest class so far", rows, series["baseline"], style.MUTED, "dot", 1.5),
        style.line("Cumulative", rows, series["cumulative"], style.ACCENT, width=2.5),
    ]
    if rows and series["repeat"][-1] > series["baseline"][-1] + 0.02:  # labels come in runs
        data.append(style.line("Same as the previous row", rows, series["repeat"], style.colour(3), "dot", 1.5))
    if held_out := [point for point in records.get("checkpoints", []) if point["test"] is not None]:
        x, y = ([point[name] for point in held_out] for name in ("rows", "test"))
        data.append(style.line("Held-out rows", x, y, style.colour(2), "dash"))
    if not rows:
        empty = style.axis("Rows seen", range=[0, 100]), style.share_axis("Accuracy", range=[0, 1])
        return style.figure([], "The curve appears here as rows are learned.", *empty)
    caption = "Each row is scored before it is learned, so these are honest predictions."
    return style.figure(data, caption, style.axis("Rows seen"), style.share_axis("Accuracy"), hovermode="x")


def of_run(subject: Subject) -> Figure:
    return accuracy(Curve.model_validate(subject.evidence.records["curve"]), subject.evidence.records)


def epochs(subject: Subject) -> Figure:
    history = subject.evidence.records["epochs"]
    x = list(range(1, len(history) + 1))
    data = [
        style.line(name, x, [epoch[part] for epoch in history], shade, mode="lines+markers")
        for name, part, shade in (("Training rows", "train", style.ACCENT), ("Held-out rows", "test", style.colour(2)))
        if history[0][part] is not None
    ]
    caption = "More passes help while the held-out line rises. Large data is sampled."
    return style.figure(data, caption, style.axis("Epoch", dtick=len(x) // 10 + 1), style.share_axis("Accuracy"))
