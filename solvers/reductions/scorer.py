"""The models of a task's parts, as one function from rows to scores."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from solvers import matrix
from solvers.matrix import Array, Matrix
from solvers.models.sets import ModelSet
from solvers.reductions.base import Reduction

BLOCK_SCORES = 2_000_000
BLOCK_CELLS = 4_000_000


@dataclass(frozen=True, eq=False)
class Scorer:
    """There is one model for each part of the reduction."""

    models: ModelSet
    reduction: Reduction

    def scores(self, X: Matrix) -> Array:
        """Each row's scores, in the shape that the reduction gives them."""
        return np.concatenate([self.reduction.combine(block) for block in self.part_scores(X)])

    def part_scores(self, X: Matrix) -> Iterator[Array]:
        """Of shape (parts, rows), for one block of rows after another."""
        rows = BLOCK_SCORES // len(self.models) + 1
        if matrix.is_sparse(X) and not self.models.takes_sparse:
            rows = min(rows, BLOCK_CELLS // X.shape[1] + 1)
        return map(self.models.decide, matrix.blocks(X, rows))

    def answers(self, X: Matrix) -> Array:
        """The predicted target of each row."""
        return self.reduction.answers(self.scores(X))
