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
from webapp.tasks.base import Predicted, Scored


class Answer(BaseModel):
    """Each list has an entry for each row."""

    labels: list[str]
    scores: list[float] | list[list[float]] = Field(
        description="Above 0 means the positive class; with more than two classes, one score for each of `classes`."
    )
    probabilities: list[list[float]] | None = Field(
        description="Calibrated, in the order of `classes`. Null from a stream, or from a run of 0.1.0."
    )
    classes: list[str]
    positive_class: str | None
    threshold: float | None = Field(
        description="Of two classes, the positive one is the label from this probability up."
    )
    confidence: list[float] | None = Field(
        description="From a model with Gaussian weights, its belief in each label. That is no probability."
    )
    notes: list[str]


@dataclass(frozen=True)
class PredictedClasses(Predicted):
    """Classes are numbered as the model has them. `order` is the one in which users are shown them."""

    classes: list[str]
    order: list[int]
    scored: Scored
    answers: Array
    threshold: float | None
    confidence: Array | None

    def columns(self) -> Block:
        """The score and the probability are the positive class's, or with many classes the winner's."""
        scores = self.scored.scores
        is_binary = scores.ndim == 1
        added = {
            "prediction": pa.array(self.classes, pa.string()).take(self.answers),
            "score": pa.array(scores if is_binary else scores.max(axis=1)),
        }
        if self.confidence is not None:
            added["confidence"] = pa.array(self.confidence)
        if (probabilities := self.scored.probabilities) is not None:
            added["probability"] = pa.array(probabilities[:, 1] if is_binary else probabilities.max(axis=1))
        return added

    def answer(self, notes: list[str]) -> Answer:
        scores = self.scored.scores
        probabilities = self.scored.probabilities
        is_binary = scores.ndim == 1
        return Answer.model_construct(
            labels=np.array(self.classes, object)[self.answers].tolist(),
            scores=(scores if is_binary else scores[:, self.order]).tolist(),
            probabilities=None if probabilities is None else probabilities[:, self.order].tolist(),
            classes=[self.classes[number] for number in self.order],
            positive_class=self.classes[1] if is_binary else None,
            threshold=self.threshold,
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
