"""Several runs' curves on one pair of axes."""

from collections.abc import Callable

from solvers.reductions.classes import Binary
from webapp.figures import ranking, style
from webapp.figures.plot_data import AnyPlotData
from webapp.figures.style import Figure, Trace

BESIDE = {"x": 1.02, "y": 1, "font": {"size": 11}}
Named = list[tuple[str, AnyPlotData]]


def online_accuracy(runs: Named) -> Figure:
    """Of the runs that learned online."""
    data = []
    for at, (name, run) in enumerate(runs):
        if curve := run.evidence.series.curve:
            lines = curve.lines()
            data.append(_line(at, name, lines.rows.tolist(), lines.cumulative.round(4).tolist()))
    caption = "Cumulative accuracy of each online learner, with every row scored before it was learned."
    return style.figure(data, caption, style.axis("Rows seen"), style.share_axis("Accuracy"), legend=BESIDE)


def roc(runs: Named) -> Figure:
    """Of the runs that have one curve."""
    data = []
    for at, (name, run) in enumerate(runs):
        if isinstance(run.reduction, Binary):
            data += [_line(at, name, *ranking.roc_points(each)) for each in ranking.of_run(run)]
    caption = "The nearer a curve is to the top left, the better that model ranks rows."
    return style.figure(data, caption, *ranking.roc_axes(), legend=BESIDE)


def _line(at: int, name: str, x: list[float], y: list[float]) -> Trace:
    dash = style.LINE_STYLES[at // len(style.COLOURS) % len(style.LINE_STYLES)]
    return style.line(style.text(name, 22), x, y, style.colour(at), dash, showlegend=True)


KINDS: dict[str, Callable[[Named], Figure]] = {"online-accuracy": online_accuracy, "roc": roc}
