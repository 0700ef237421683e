"""How an online learner improved: as rows arrived, and by epoch."""

from collections.abc import Sequence

import numpy as np

from solvers.matrix import Array
from webapp.figures import style
from webapp.figures.plot_data import AnyPlotData
from webapp.figures.style import Figure, Trace
from webapp.tasks.curve import Curve
from webapp.training.evidence import Band, Checkpoint

RECENT = style.colour(1)
HELD_OUT = style.colour(2)
REPEAT = style.colour(3)
WIDEST_BUCKET_WITHOUT_RANGE = 4  # rows; up to here the line itself shows every dip
RUNS_OF_LABELS = 0.02  # repeating the last label beats the commonest class by this much


def accuracy(curve: Curve, band: Band | None = None, checkpoints: Sequence[Checkpoint] = ()) -> Figure:
    """Only a finished run has a band of other row orders, or checkpoints on held-out rows."""
    if not curve.rows:
        across = style.axis("Rows seen", range=[0, 100])
        up = style.share_axis("Accuracy", range=[0, 1])
        return style.figure([], "The curve appears here as rows are learned.", across, up)
    lines = curve.lines()
    rows = _listed(lines.rows)
    full = lines.rows >= curve.window
    full_rows = _listed(lines.rows[full])
    data = []
    if curve.width > WIDEST_BUCKET_WITHOUT_RANGE:
        name = f"Range over any {curve.window} rows"
        data.append(_area(name, full_rows, _listed(lines.lowest[full]), _listed(lines.highest[full]), RECENT))
    if band:
        data.append(_area(f"{band.orders} row orders", rows, band.low, band.high, style.ACCENT))
    baseline = _listed(lines.baseline)
    data.append(style.line("Recent", full_rows, _listed(lines.recent[full]), RECENT, width=1.2))
    data.append(style.line("Commonest class so far", rows, baseline, style.MUTED, "dot", 1.5))
    caption = "Each row is scored before it is learned, so these are honest predictions."
    if (batched := np.isfinite(lines.before_batch)).any():
        data.append(style.line("Row by row", rows, _listed(lines.cumulative), HELD_OUT, width=1.5))
        x = _listed(lines.rows[batched])
        data.append(style.line("Before each batch", x, _listed(lines.before_batch[batched]), style.ACCENT, width=2.5))
        caption = (
            "“Before each batch” is what predicting each batch first would have got. "
            "For “Row by row” and “Recent”, the model also knew the labels of the batch's earlier rows."
        )
    else:
        data.append(style.line("Cumulative", rows, _listed(lines.cumulative), style.ACCENT, width=2.5))
    repeat = _listed(lines.repeat)
    if repeat[-1] > baseline[-1] + RUNS_OF_LABELS:
        data.append(style.line("Same as the previous row", rows, repeat, REPEAT, "dot", 1.5))
    if tested := [point for point in checkpoints if point.test is not None]:
        x = [point.rows for point in tested]
        data.append(style.line("Held-out rows", x, [point.test for point in tested], HELD_OUT, "dash"))
    return style.figure(data, caption, style.axis("Rows seen"), style.share_axis("Accuracy"), hovermode="x")


def of_run(run: AnyPlotData) -> Figure:
    """The curve of a finished run."""
    series = run.evidence.series
    assert series.curve
    return accuracy(series.curve, series.band, series.checkpoints)


def epochs(run: AnyPlotData) -> Figure:
    """The accuracy after each pass."""
    history = run.evidence.series.epochs
    x = list(range(1, len(history) + 1))
    data = [style.line("Training rows", x, [epoch.train for epoch in history], style.ACCENT, mode="lines+markers")]
    if history[0].test is not None:
        data.append(style.line("Held-out rows", x, [epoch.test for epoch in history], HELD_OUT, mode="lines+markers"))
    caption = "More passes help while the held-out line rises. Large data is sampled."
    return style.figure(data, caption, style.axis("Epoch", dtick=len(x) // 10 + 1), style.share_axis("Accuracy"))


def _listed(values: Array) -> list[float]:
    return list(values.round(4).tolist())


def _area(name: str, x: list[float], low: list[float], high: list[float], colour: str) -> Trace:
    shade = style.faded(colour, 0.2)
    return style.line(
        name, x + x[::-1], low + high[::-1], shade, width=0, fill="toself", fillcolor=shade, hoverinfo="skip"
    )
