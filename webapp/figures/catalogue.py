"""Every figure of a run, and when it applies. That follows from what the model has, never from the solver's name."""

from collections.abc import Callable
from typing import NamedTuple

from webapp.figures import confusion, convergence, learning, margin_view, plane, ranking, replay, weights
from webapp.figures.style import Figure
from webapp.figures.subject import Subject, View


class Kind(NamedTuple):
    title: str
    draw: Callable[[Subject], Figure]
    applies: Callable[[Subject], object] = lambda subject: True


def boundary(subject: Subject, view: View | None = None) -> Figure:
    view = view or View()
    if view.x is not None or view.y is not None:
        return plane.draw(plane.named(subject, view.x, view.y))
    if subject.is_flat and view.focus is None:
        return plane.draw(plane.Plane(subject, list(range(subject.encoder.width))))
    return margin_view.draw(subject, view)


def _recorded(name: str, fewest: int = 1) -> Callable[[Subject], bool]:
    return lambda subject: len(subject.evidence.records.get(name, ())) >= fewest


KINDS = {
    "boundary": Kind("Decision boundary", boundary),
    "online-accuracy": Kind("Accuracy while learning", learning.of_run, _recorded("curve")),
    "replay": Kind("Replay", replay.draw, lambda subject: "snapshots" in subject.evidence.arrays),
    "epochs": Kind("Accuracy by epoch", learning.epochs, _recorded("epochs", 2)),
    "weights": Kind("Weights", weights.draw, lambda subject: subject.classifier.linear_models()),
    "confusion": Kind("Confusion matrix", confusion.draw),
    "roc": Kind("ROC curve", ranking.roc, _recorded("rankings")),
    "precision-recall": Kind("Precision and recall", ranking.precision_recall, _recorded("rankings")),
    "convergence": Kind("Convergence", convergence.draw, _recorded("convergence")),
}


def names(subject: Subject) -> list[str]:
    return [name for name, kind in KINDS.items() if kind.applies(subject)]
