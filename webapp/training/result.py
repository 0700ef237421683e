"""The numbers that judge a model."""

import math

import numpy as np
from pydantic import BaseModel, Field

from solvers.models import Array


class ClassScore(BaseModel):
    label: str
    rows: int
    precision: float | None
    recall: float | None


class Score(BaseModel):
    rows: int
    accuracy: float
    interval: tuple[float, float] = Field(description="Wilson's 95% interval for the accuracy.")
    balanced_accuracy: float
    confusion: list[list[int]] = Field(description="A row for each true class, a column for each predicted one.")
    per_class: list[ClassScore]


class OnlineTotals(BaseModel):
    rows: int
    mistakes: int
    updates: int


class Result(BaseModel):
    """Fields after `seconds` appear only where they apply."""

    classes: list[str]
    positive_class: str | None
    features: list[str]
    train: Score
    test: Score | None
    test_rows_key: str = Field(description="Equal for two runs that were tested on the same rows and target.")
    baseline_accuracy: float = Field(description="Of always answering the commonest training class.")
    seconds: float
    converged: bool | None = None
    objective: float | None = Field(None, description="The dual's. With many classes, summed over the pairs.")
    primal_objective: float | None = None
    duality_gap: float | None = None
    kkt_violation: float | None = None
    margin_width: float | None = Field(None, description="In the kernel's space, after scaling.")
    support_vectors: int | None = None
    on_margin: int | None = None
    inside_margin: int | None = None
    weights: dict[str, float] | None = Field(None, description="In the file's own units.")
    bias: float | None = None
    online: OnlineTotals | None = Field(None, description="Of the first pass.")


def score(labels: Array, predicted: Array, classes: list[str], shown_order: list[str]) -> Score:
    """Labels are numbered as in `classes`; the score lists classes in `shown_order`."""
    count, order = len(classes), [classes.index(label) for label in shown_order]
    confusion = np.bincount(labels.astype(np.int32) * count + predicted, minlength=count**2).reshape(count, count)
    confusion = confusion[np.ix_(order, order)]
    right, actual, claimed = confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0)
    per_class = [
        ClassScore(
            label=label, rows=rows, precision=hits / said if said else None, recall=hits / rows if rows else None
        )
        for label, hits, rows, said in zip(shown_order, right.tolist(), actual.tolist(), claimed.tolist(), strict=True)
    ]
    return Score(
        rows=len(labels),
        accuracy=right.sum() / len(labels),
        interval=_wilson(int(right.sum()), len(labels)),
        balanced_accuracy=float(np.mean(right[actual > 0] / actual[actual > 0])),
        confusion=confusion.tolist(),
        per_class=per_class,
    )


def _wilson(right: int, rows: int, z: float = 1.959964) -> tuple[float, float]:
    centre = (right + z * z / 2) / (rows + z * z)
    reach = z / (rows + z * z) * math.sqrt(right * (rows - right) / rows + z * z / 4)
    return max(0.0, centre - reach), min(1.0, centre + reach)
