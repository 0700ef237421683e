"""What batch and online training have in common: how they report, and what they hand back."""

from dataclasses import dataclass, field
from typing import Any, Protocol

from solvers import Solver, State
from solvers.classifier import Classifier
from solvers.models import Array


class Progress(Protocol):
    def __call__(self, share: float, stage: str = "", live: Any = None) -> None:
        """Raises if the job should stop. `live` is a function that gives JSON for the page to draw meanwhile."""


@dataclass
class Outcome:
    solver: Solver
    classifier: Classifier
    seconds: float
    stopped_early: str = ""
    facts: dict[str, Any] = field(default_factory=dict)
    """Fields of the result."""
    records: dict[str, Any] = field(default_factory=dict)
    """Series for the figures."""
    train_scores: Array | None = None
    support: "Support | None" = None
    states: list[State] = field(default_factory=list)
    snapshots: Array | None = None
    """Weights, then bias, of each linear model at each of the checkpoints in `records`."""


@dataclass(frozen=True)
class Support:
    """One entry for each model and each of its support vectors."""

    model: Array
    row: Array
    alpha: Array
    margin: Array
    inside: Array
