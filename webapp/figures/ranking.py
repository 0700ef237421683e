"""How well the score ranks rows, whatever the threshold."""

from typing import Any

from webapp.figures import style
from webapp.figures.style import Figure, Trace
from webapp.figures.subject import Subject

UNIT = [-0.02, 1.02]


def _curve(subject: Subject, ranking: dict[str, Any], x: list[float], y: list[float], figure: str) -> Trace:
    label = ranking["class"]
    name = f"{style.text(subject.classes[label], 20)} ({ranking[figure]:.3f})"
    return style.line(name, x, y, style.colour(subject.position(label)), showlegend=True)


def roc_axes() -> tuple[dict[str, Any], dict[str, Any]]:
    return style.share_axis("False alarms", range=UNIT), style.share_axis("Found (recall)", range=UNIT)


def roc(subject: Subject) -> Figure:
    data = [style.line("Chance", [0, 1], [0, 1], style.MUTED, "dot", 1, showlegend=False, hoverinfo="skip")]
    for ranking in subject.evidence.records["rankings"]:
        data.append(_curve(subject, ranking, [0, *ranking["false"]], [0, *ranking["true"]], "area"))
    caption = "Rows found against false alarms, as the threshold moves: top left is best. The legend gives the area."
    return style.figure(data, caption, *roc_axes())


def precision_recall(subject: Subject) -> Figure:
    rankings = subject.evidence.records["rankings"]
    data = [_curve(subject, each, each["true"], each["precision"], "average_precision") for each in rankings]
    caption = (
        "Nearer the top right is better: finding more of a class costs precision. The legend gives average precision."
    )
    return style.figure(
        data, caption, style.share_axis("Found (recall)", range=UNIT), style.share_axis("Precision", range=UNIT)
    )
