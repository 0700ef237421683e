"""Any number of classes, from two-class models."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from solvers.models import Array, GaussianLinearModel, LinearModel, Model

if TYPE_CHECKING:
    from collections.abc import Callable

Scheme = Literal["one-against-one", "one-against-rest"]
BLOCK_SCORES = 2_000_000


def pairs(n_classes: int) -> list[tuple[int, int]]:
    """The (negative, positive) classes of each one-against-one model."""
    return list(combinations(range(n_classes), 2))


def winners(scores: Array) -> Array:
    """The class that each score, or row of scores, stands for."""
    return (scores > 0).astype(np.intp) if scores.ndim == 1 else np.asarray(scores.argmax(axis=1))


@dataclass(frozen=True, eq=False)
class Classifier:
    """Classes are numbered from 0. Two classes have one model, whose positive class is 1."""

    models: list[Model]
    n_classes: int
    scheme: Scheme

    @cached_property
    def _decide(self) -> "Callable[[Array], Array]":
        return type(self.models[0]).jointly(self.models)

    def __getstate__(self) -> dict[str, Any]:
        """Without the prepared function, which cannot be pickled and is made again on first use."""
        return {name: value for name, value in vars(self).items() if name != "_decide"}

    def scores(self, X: Array) -> Array:
        """One score a row for two classes; with more, one for each class, of which the highest wins."""
        step = BLOCK_SCORES // len(self.models) + 1
        return np.concatenate([self._combine(self._decide(X[at : at + step])) for at in range(0, max(1, len(X)), step)])

    def model_scores(self, X: Array) -> Array:
        """One row of scores for each two-class model."""
        return self._decide(X)

    def _combine(self, parts: Array) -> Array:
        if self.n_classes == 2:
            return np.asarray(parts[0])
        if self.scheme == "one-against-rest":
            return parts.T
        votes, sums = np.zeros((2, self.n_classes, parts.shape[1]))
        for scores, (negative, positive) in zip(parts, pairs(self.n_classes), strict=True):
            won = scores > 0
            votes[positive] += won
            votes[negative] += ~won
            sums[positive] += scores
            sums[negative] -= scores
        return np.asarray(votes + sums / (3 * (np.abs(sums) + 1))).T

    def confidence(self, X: Array, predicted: Array) -> Array | None:
        """For Gaussian weights, the probability that the predicted class's model sides with it."""
        gaussians = [model for model in self.models if isinstance(model, GaussianLinearModel)]
        if not gaussians or (self.n_classes > 2 and self.scheme == "one-against-one"):
            return None
        chances = np.stack([model.probability(X) for model in gaussians])
        if self.n_classes == 2:
            chances = np.stack([1 - chances[0], chances[0]])
        own: Array = chances[predicted, np.arange(len(X))]
        return own

    def linear_models(self) -> list[LinearModel]:
        """The models, if they are linear; otherwise none."""
        return [model for model in self.models if isinstance(model, LinearModel)]
