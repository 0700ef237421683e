"""A finished run, as the figures see it."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property

import numpy as np
from pydantic import Field

from solvers.classifier import Classifier, pairs, winners
from solvers.models import Array
from webapp.errors import UserError, listed, quoted
from webapp.tables.encoding import CategoryFeature, Encoder
from webapp.training.evidence import Evidence
from webapp.training.predictor import Predictor
from webapp.training.result import Result
from webapp.training.settings import Request


class View(Request):
    """How to draw the boundary. Other figures take no options."""

    x: str | None = Field(None, description="With `y`, the two number features of a slice.")
    y: str | None = None
    focus: str | None = Field(None, description="With many classes, the one to show against the rest.")
    against: str | None = Field(None, description="With `focus`, the other class of a pair.")


@dataclass(frozen=True, eq=False)
class Subject:
    predictor: Predictor
    result: Result
    evidence: Evidence

    @property
    def classifier(self) -> Classifier:
        return self.predictor.classifier

    @property
    def encoder(self) -> Encoder:
        return self.predictor.manifest.encoder

    @property
    def classes(self) -> list[str]:
        return self.predictor.manifest.classes

    @property
    def is_flat(self) -> bool:
        """Whether the features are one or two numbers, so that a plane shows everything."""
        return self.encoder.width <= 2 and len(self.encoder.numeric()) == self.encoder.width

    @property
    def has_margin(self) -> bool:
        return self.result.support_vectors is not None

    @cached_property
    def scores(self) -> Array:
        return self.classifier.scores(self.evidence.arrays["X"])

    @cached_property
    def predicted(self) -> Array:
        return winners(self.scores)

    @cached_property
    def numbers_by_promise(self) -> list[str]:
        """The number features, beginning with those that best tell the predicted classes apart."""
        X, numeric = self.evidence.arrays["X"], self.encoder.numeric()
        spread = np.array([X[self.predicted == label].mean(axis=0) for label in np.unique(self.predicted)]).std(axis=0)
        promise = spread / np.maximum(X.std(axis=0), 1e-300)
        return [numeric[column].name for column in sorted(numeric, key=lambda column: -promise[column])]

    def typical_row(self) -> dict[str, str]:
        """Each feature's usual value, as a user would type it."""
        centre, scale = self.encoder.units()
        typical, row = centre + scale * self.evidence.arrays["typical"], {}
        for feature, span in zip(self.encoder.features, self.encoder.spans, strict=True):
            if isinstance(feature, CategoryFeature):
                row[feature.name] = [*feature.categories, "", ""][int(typical[span].argmax())]
            elif feature.date_format:
                row[feature.name] = f"{date(1970, 1, 1) + timedelta(int(typical[span.start])):{feature.date_format}}"
            else:
                value = round(typical[span.start] / feature.scale, 9) * feature.scale
                row[feature.name] = f"{value:.7g}".replace(".", feature.decimal or ".")
        return row

    def position(self, label: int) -> int:
        """A class's place in sorted order, which fixes its colour and marker."""
        return self.result.classes.index(self.classes[label])

    def number(self, name: str, field: str) -> int:
        if name not in self.classes:
            raise UserError(f"There is no class {quoted(name)}. The classes are {listed(self.classes)}.", field=field)
        return self.classes.index(name)


def lead(classifier: Classifier, X: Array, labels: Array) -> Array:
    """How far the given class is ahead of its nearest rival for each row: above 0 just where it is predicted."""
    scores, rows = classifier.scores(X), np.arange(len(X))
    if scores.ndim == 1:
        return np.where(labels == 1, scores, -scores)
    if classifier.scheme == "one-against-rest":
        rivals = scores.copy()
        rivals[rows, labels] = -np.inf
        return np.asarray(scores[rows, labels] - rivals.max(axis=1))
    weakest = np.full(len(X), np.inf)
    for duel, (negative, positive) in zip(classifier.model_scores(X), pairs(classifier.n_classes), strict=True):
        weakest = np.minimum(weakest, np.where(labels == positive, duel, np.where(labels == negative, -duel, np.inf)))
    # A class can lose one duel and still win the vote.
    return np.where(winners(scores) == labels, np.maximum(weakest, 1e-3), weakest)
