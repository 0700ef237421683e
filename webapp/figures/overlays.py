"""Several runs' curves on one pair of axes."""

from collections.abc import Callable

from webapp.figures import ranking, style
from webapp.figures.style import Figure, Trace
from webapp.figures.subject import Subject
from webapp.training.curve import Curve

BESIDE = {"x": 1.02, "y": 1, "font": {"size": 11}}
Named = list[tuple[str, Subject]]


def _line(at: int, name: str, x: object, y: object) -> Trace:
    dash = style.LINE_STYLES[at // len(style.COLOURS) % len(style.LINE_STYLES)]
    return style.line(style.text(name, 22), x, y, style.colour(at), dash, showlegend=True)


def online_accuracy(runs: Named) -> Figure:
    data = []
    for at, (name, subject) in enumerate(runs):
        if curve := subject.evidence.records.get("curve"):
            series = Curve.model_validate(curve).series()
            data.append(_line(at, name, series["rows"].tolist(), series["cumulative"].round(4).tolist()))
    caption = "Cumulative accuracy of each online learner, with every row scored before it was learned."
    return style.figure(data, caption, style.axis("Rows seen"), style.share_axis("Accuracy"), legend=BESIDE)


def roc(runs: Named) -> Figure:
    data = [
        _line(at, name, [0, *curve["false"]], [0, *curve["true"]])
        for at, (name, subject) in enumerate(runs)
        if len(subject.classes) == 2
        for curve in subject.evidence.records["rankings"]
    ]
    return style.figure(
        data,
        "The nearer a curve is to the top left, the better that model ranks rows.",
        *ranking.roc_axes(),
        legend=BESIDE,
    )


KINDS: dict[str, Callable[[Named], Figure]] = {"online-accuracy": online_accuracy, "roc": roc}
