"""How well the score ranks rows, whatever the threshold."""

from typing import Any

from webapp.figures import style
from webapp.figures.plot_data import AnyPlotData, ClassPlotData
from webapp.figures.style import Figure, Trace
from webapp.tasks.ranking import Ranking


def of_run(run: AnyPlotData) -> list[Ranking]:
    """One for each class that is drawn."""
    return run.evidence.series.rankings


def roc_axes() -> tuple[dict[str, Any], dict[str, Any]]:
    """Across and up."""
    return style.share_axis("False alarms", range=style.UNIT), style.share_axis("Found (recall)", range=style.UNIT)


def roc_points(ranking: Ranking) -> tuple[list[float], list[float]]:
    """Across and up, from the origin."""
    return [0, *ranking.false_alarms], [0, *ranking.recall]


def roc(run: ClassPlotData) -> Figure:
    """Recall against false alarms."""
    data = [style.line("Chance", [0, 1], [0, 1], style.MUTED, "dot", 1, showlegend=False, hoverinfo="skip")]
    data += [_curve(run, each.label, each.area, *roc_points(each)) for each in of_run(run)]
    caption = "Rows found against false alarms, as the threshold moves: top left is best. The legend gives the area."
    return style.figure(data, caption, *roc_axes())


def precision_recall(run: ClassPlotData) -> Figure:
    """Precision against recall."""
    data = [_curve(run, each.label, each.average_precision, each.recall, each.precision) for each in of_run(run)]
    caption = (
        "Nearer the top right is better: finding more of a class costs precision. The legend gives average precision."
    )
    across = style.share_axis("Found (recall)", range=style.UNIT)
    return style.figure(data, caption, across, style.share_axis("Precision", range=style.UNIT))


def _curve(run: ClassPlotData, label: int, summary: float, x: list[float], y: list[float]) -> Trace:
    name = f"{style.text(run.task.classes[label], 20)} ({summary:.3f})"
    return style.line(name, x, y, style.colour(run.task.position(label)), showlegend=True)
