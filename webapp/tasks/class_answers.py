"""A classifier's answers, as users get them."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from pydantic import BaseModel, Field

from solvers import matrix
from solvers.matrix import Array, Matrix
from solvers.models import GaussianLinearModel
from solvers.models.sets import ModelSet
from solvers.reductions.classes import ClassReduction
from webapp.tables.table import Block
from webapp.tasks.base import Predicted


class Answer(BaseModel):
    """One label, score and confidence for each row."""

    labels: list[str]
    scores: list[float] | list[list[float]] = Field(
        description="Above 0 means the positive class; with more than two classes, one score for each of `classes`."
    )
    classes: list[str]
    confidence: list[float] | None = Field(description="From a model with Gaussian weights, its belief in each label.")
    notes: list[str]


@dataclass(frozen=True)
class PredictedClasses(Predicted):
    """`scores` is of shape (rows,) for two classes, and otherwise (rows, classes), in the order of `classes`."""

    labels: list[str]
    scores: Array
    classes: list[str]
    confidence: Array | None

    def columns(self) -> Block:
        """With many classes, the score is the winner's."""
        best = self.scores if self.scores.ndim == 1 else self.scores.max(axis=1)
        added = {"prediction": pa.array(self.labels, pa.string()), "score": pa.array(best)}
        if self.confidence is not None:
            added["confidence"] = pa.array(self.confidence)
        return added

    def answer(self, notes: list[str]) -> Answer:
        return Answer.model_construct(
            labels=self.labels,
            scores=self.scores.tolist(),
            classes=self.classes,
            confidence=None if self.confidence is None else self.confidence.tolist(),
            notes=notes,
        )


def confidence(models: ModelSet, reduction: ClassReduction, X: Matrix, answers: Array) -> Array | None:
    """For Gaussian weights, the probability that the model of each row's answer sides with it."""
    gaussians = [model for model in models.linear() if isinstance(model, GaussianLinearModel)]
    if not gaussians:
        return None
    rows = matrix.dense(X)
    return reduction.confidence(np.stack([model.probability(rows) for model in gaussians]), answers)
