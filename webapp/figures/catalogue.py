"""Every figure of a run, and when it applies. That follows from what the model has, never from the solver's name."""

from collections.abc import Callable
from functools import partial
from typing import Literal, NamedTuple, get_args

from webapp.figures import (
    boundary,
    confusion,
    convergence,
    importance,
    learning,
    probabilities,
    ranking,
    replay,
    weights,
)
from webapp.figures.plot_data import AnyPlotData
from webapp.figures.style import Figure
from webapp.training.importance import LEADING_COLUMNS

Section = Literal["responses", "learning", "ranking", "inside"]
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


def _response(place: int) -> FigureKind:
    draw = partial(importance.response, place)
    return FigureKind(
        "How the answer moves", draw, OF_CLASSES, lambda run: len(run.evidence.series.responses) > place, "responses"
    )


KINDS = {
    "boundary": FigureKind("Decision boundary", boundary.draw, OF_CLASSES),
    "online-accuracy": FigureKind(
        "Accuracy while learning", learning.of_run, None, lambda run: run.evidence.series.curve
    ),
    "replay": FigureKind("Replay", replay.draw, OF_CLASSES, lambda run: run.evidence.snapshots is not None, "learning"),
    "epochs": FigureKind(
        "Accuracy by epoch", learning.epochs, None, lambda run: len(run.evidence.series.epochs) > 1, "learning"
    ),
    "weights": FigureKind("Weights", weights.draw, OF_CLASSES, lambda run: run.models.linear(), "inside"),
    "confusion": FigureKind("Confusion matrix", confusion.draw, OF_CLASSES),
    "roc": FigureKind("ROC curve", ranking.roc, OF_CLASSES, ranking.of_run, "ranking"),
    "precision-recall": FigureKind(
        "Precision and recall", ranking.precision_recall, OF_CLASSES, ranking.of_run, "ranking"
    ),
    "convergence": FigureKind(
        "Convergence", convergence.draw, None, lambda run: run.evidence.series.convergence, "inside"
    ),
    "reliability": FigureKind(
        "Reliability", probabilities.reliability, OF_CLASSES, lambda run: run.evidence.series.reliability
    ),
    "gains": FigureKind("Gains", probabilities.gains, OF_CLASSES, lambda run: run.evidence.tally),
    "importance": FigureKind(
        "Importance of the columns", importance.shares, None, lambda run: run.result.importance, "inside"
    ),
    **{f"response-{place + 1}": _response(place) for place in range(LEADING_COLUMNS)},
}


def names(run: AnyPlotData) -> list[str]:
    """Of the figures that a run has."""
    suited = {name: kind for name, kind in KINDS.items() if kind.tasks is None or run.task.name in kind.tasks}
    return [name for name, kind in suited.items() if kind.needs(run)]


def by_section(available: list[str]) -> dict[Section, list[tuple[str, str]]]:
    """The name and title of each available figure that a page lists there."""
    return {
        section: [(name, KINDS[name].title) for name in available if KINDS[name].section == section]
        for section in get_args(Section)
    }
