"""Models whose score is a weighted sum of the features."""

from dataclasses import dataclass

import numpy as np

from solvers.matrix import Array
from solvers.models.base import Model


@dataclass(frozen=True, eq=False)
class LinearModel(Model):
    """The score of x is `weights . x + bias`. There is one weight for each feature."""

    kind = "linear"

    weights: Array
    bias: float

    def decide(self, X: Array) -> Array:
        return np.asarray(X @ self.weights + self.bias)

    def is_finite(self) -> bool:
        return bool(np.isfinite(self.weights).all() and np.isfinite(self.bias))


@dataclass(frozen=True, eq=False)
class GaussianLinearModel(LinearModel):
    """Weights with a covariance L L'. A one-dimensional `factor` is the diagonal of L.

    Where the model has an intercept, the factor has one more row for it, the last.
    """

    kind = "gaussian-linear"

    factor: Array

    def spread(self, X: Array) -> Array:
        """The standard deviation of each row's score."""
        if len(self.factor) > len(self.weights):
            X = np.column_stack([X, np.ones(len(X))])
        projected = X @ self.factor if self.factor.ndim == 2 else X * self.factor
        return np.asarray(np.linalg.norm(projected, axis=1))

    def uncertainty(self) -> Array:
        """The standard deviation of each weight."""
        deviations = np.linalg.norm(self.factor, axis=1) if self.factor.ndim == 2 else self.factor
        return np.asarray(deviations[: len(self.weights)])

    def probability(self, X: Array) -> Array:
        """The chance that weights drawn from the model put a row on the positive side."""
        from scipy.special import ndtr

        return np.asarray(ndtr(self.decide(X) / np.maximum(self.spread(X), np.finfo(float).tiny)))
