"""Every figure of a run, and when it applies. That follows from what the model has, never from the solver's name."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from webapp.figures import boundary, confusion, convergence, learning, ranking, replay, weights
from webapp.figures.plot_data import AnyPlotData
from webapp.figures.style import Figure

Section = Literal["learned", "mistakes"]
OF_CLASSES = ("classification",)


class FigureKind(NamedTuple):
    """One kind of figure."""

    title: str
    draw: Callable[[AnyPlotData], Figure]
    tasks: tuple[str, ...] | None
    """Those that it can draw; None for all."""
    needs: Callable[[AnyPlotData], object] = lambda run: True
    """Gives something true if the run has what is drawn."""
    section: Section | None = None
    """Where the run's page lists it; None if the page has a place of its own for it."""


KINDS = {
    "boundary": FigureKind("Decision boundary", boundary.draw, OF_CLASSES),
    "online-accuracy": FigureKind(
        "Accuracy while learning", learning.of_run, None, lambda run: run.evidence.series.curve
    ),
    "replay": FigureKind("Replay", replay.draw, OF_CLASSES, lambda run: run.evidence.snapshots is not None, "learned"),
    "epochs": FigureKind(
        "Accuracy by epoch", learning.epochs, None, lambda run: len(run.evidence.series.epochs) > 1, "learned"
    ),
    "weights": FigureKind("Weights", weights.draw, OF_CLASSES, lambda run: run.models.linear(), "learned"),
    "confusion": FigureKind("Confusion matrix", confusion.draw, OF_CLASSES),
    "roc": FigureKind("ROC curve", ranking.roc, OF_CLASSES, ranking.of_run, "mistakes"),
    "precision-recall": FigureKind(
        "Precision and recall", ranking.precision_recall, OF_CLASSES, ranking.of_run, "mistakes"
    ),
    "convergence": FigureKind("Convergence", convergence.draw, None, lambda run: run.evidence.series.convergence),
}


def names(run: AnyPlotData) -> list[str]:
    """Of the figures that a run has."""
    suited = {name: kind for name, kind in KINDS.items() if kind.tasks is None or run.task.name in kind.tasks}
    return [name for name, kind in suited.items() if kind.needs(run)]


def in_section(section: Section, available: list[str]) -> list[tuple[str, str]]:
    """The name and title of each available figure that a page lists there."""
    return [(name, KINDS[name].title) for name in available if KINDS[name].section == section]
