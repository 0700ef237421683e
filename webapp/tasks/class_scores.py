"""The numbers that judge a classifier."""

import math

import numpy as np
from pydantic import BaseModel, Field

from webapp.tasks.base import Outcomes
from webapp.tasks.summary import Summary

Z_FOR_95_PERCENT = 1.959964


class ClassScore(BaseModel):
    """Precision is null if the class was never answered, and recall if it has no rows."""

    label: str
    rows: int
    precision: float | None
    recall: float | None


class Score(BaseModel):
    """On one set of rows."""

    rows: int
    accuracy: float
    interval: tuple[float, float] = Field(description="Wilson's 95% interval for the accuracy.")
    balanced_accuracy: float
    confusion: list[list[int]] = Field(description="A row for each true class, a column for each predicted one.")
    per_class: list[ClassScore]


class Result(Summary):
    """The fields from `converged` to `online` appear only where they apply."""

    classes: list[str]
    positive_class: str | None
    train: Score
    test: Score | None
    baseline_accuracy: float = Field(description="Of always answering the commonest training class.")

    @property
    def headline(self) -> float | None:
        return self.test.accuracy if self.test else None


def score(outcomes: Outcomes, classes: list[str], order: list[int]) -> Score:
    """Targets and answers are numbered as in `classes`. The score lists them in `order`."""
    rows = len(outcomes.targets)
    count = len(classes)
    cells = outcomes.targets.astype(np.int32) * count + outcomes.answers
    confusion = np.bincount(cells, minlength=count**2).reshape(count, count)[np.ix_(order, order)]
    right = confusion.diagonal()
    actual = confusion.sum(axis=1)
    claimed = confusion.sum(axis=0)
    per_class = [
        ClassScore(
            label=classes[number],
            rows=int(actual[at]),
            precision=right[at] / claimed[at] if claimed[at] else None,
            recall=right[at] / actual[at] if actual[at] else None,
        )
        for at, number in enumerate(order)
    ]
    present = actual > 0
    return Score(
        rows=rows,
        accuracy=right.sum() / rows,
        interval=_wilson(int(right.sum()), rows),
        balanced_accuracy=float(np.mean(right[present] / actual[present])),
        confusion=confusion.tolist(),
        per_class=per_class,
    )


def _wilson(right: int, rows: int) -> tuple[float, float]:
    z = Z_FOR_95_PERCENT
    centre = (right + z * z / 2) / (rows + z * z)
    reach = z / (rows + z * z) * math.sqrt(right * (rows - right) / rows + z * z / 4)
    return max(0.0, centre - reach), min(1.0, centre + reach)
