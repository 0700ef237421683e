"""Runs an online solver on any number of classes, one against the rest."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from solvers.classifier import Classifier, winners
from solvers.contract import OnlineSolver, State
from solvers.errors import OVERFLOW, Declined
from solvers.models import Array

BLOCK_CELLS = 65_536  # a block stays in cache while every class learns from it


@dataclass
class Learner:
    solver: OnlineSolver
    n_classes: int
    states: list[State]

    @classmethod
    def start(cls, solver: OnlineSolver, n_classes: int, n_features: int) -> Self:
        count = 1 if n_classes == 2 else n_classes
        return cls(solver, n_classes, [solver.start(n_features + solver.fit_intercept) for _ in range(count)])

    def learn(self, X: Array, labels: Array, weights: Array) -> tuple[Array, int]:
        """The class predicted for each row before it was learned, and the number of updates."""
        features, padded = X.shape[1], self.solver.fit_intercept and not self.solver.implies_constant
        step = max(16, BLOCK_CELLS // features * (1 if padded or self.n_classes > 2 else 8))
        buffer = np.ones((min(step, len(X)) * padded, features + 1))
        predicted, updates, finite = np.empty(len(X), np.int16), 0, True
        positives = [1] if self.n_classes == 2 else range(self.n_classes)
        for start in range(0, len(X), step):
            rows = slice(start, start + step)
            if padded:
                block = buffer[: len(labels[rows])]
                block[:, :features] = X[rows]
            else:
                block = np.require(X[rows], np.float64, ["C", "W"])
            scores, row_weights = [], np.array(weights[rows])
            for state, positive in zip(self.states, positives, strict=True):
                before, count = self.solver.learn(state, block, 2.0 * (labels[rows] == positive) - 1, row_weights)
                scores.append(before)
                updates, finite = updates + int(count), finite and bool(np.isfinite(before).all())
            predicted[rows] = winners(scores[0] if self.n_classes == 2 else np.column_stack(scores))
        if not (finite and all(np.isfinite(array).all() for state in self.states for array in state.values())):
            raise Declined(OVERFLOW)
        return predicted, updates

    def classifier(self) -> Classifier:
        return Classifier([self.solver.model(state) for state in self.states], self.n_classes, "one-against-rest")
