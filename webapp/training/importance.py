"""What matters to a model, by the file's own columns, and how its answer moves with the leading ones."""

from typing import NamedTuple

import numpy as np

from solvers import explaining, matrix, sampling
from solvers.calibration import Calibration
from solvers.fitting import Progress
from solvers.matrix import Array
from solvers.models.sets import ModelSet
from webapp.features.encoder import sample_of
from webapp.tasks import class_metrics
from webapp.training.data import Data
from webapp.training.evidence import Response

LEADING_COLUMNS = 6
LEVELS = 8
# The work is counted, not timed, so that a run can be repeated. A fit costs more than scoring each of its rows once.
LEAST_WORK = 2e9  # multiply-adds
SHARE_OF_A_FIT = 0.15
FEWEST_ROWS = 48
FEWEST_ROWS_FOR_A_RESPONSE = 24
MOST_ROWS = 4000
MOST_ROWS_FOR_A_RESPONSE = 200
MOST_CELLS = 1_000_000


class Study(NamedTuple):
    """A calibrated model, with its rows."""

    models: ModelSet
    calibration: Calibration
    data: Data

    def importance(self, progress: Progress) -> dict[str, float]:
        """Each column's share of the rise in log loss when it alone takes the value of another row, largest first."""
        encoder = self.data.encoder
        wanted = self._affordable_rows(self.models.edit_work(encoder.edges), FEWEST_ROWS, MOST_ROWS)
        X, targets, weights = self._sample(wanted)
        rows = np.resize(np.arange(len(X)), max(len(X), wanted))  # few rows are each used several times
        donors = np.random.default_rng(0).choice(len(X), len(rows), p=weights / weights.sum())

        def summed_losses(part_scores: Array, block: slice) -> Array:
            progress(block.start / len(rows))
            own = rows[block]
            losses = class_metrics.losses(np.tile(targets[own], part_scores.shape[1]), self._probabilities(part_scores))
            return np.asarray(losses.reshape(-1, len(own)) @ weights[own])

        plain, edited = explaining.one_at_a_time(self.models, X[rows], X[donors], encoder.edges, summed_losses)
        rises = np.maximum(edited - plain, 0).round(9)
        shares = rises / rises.sum() if rises.any() else np.full(len(rises), 1 / len(rises))
        return {encoder.names[at]: float(shares[at]) for at in np.argsort(-shares, kind="stable")}

    def responses(self, importance: dict[str, float], progress: Progress) -> list[Response]:
        """The mean probabilities when every row is given one value of a leading column (partial dependence)."""
        encoder = self.data.encoder
        leading = [encoder.names.index(name) for name in list(importance)[:LEADING_COLUMNS]]
        spans = [encoder.spans[at] for at in leading]
        edges = encoder.edges[leading]
        seen = sample_of(self.data.train.X)
        levels = [feature.levels(seen[:, span], LEVELS) for feature, span in spans]
        work = 2 * LEVELS * self.models.edit_work(edges)  # counted twice, for half of the importance's budget
        X, _, weights = self._sample(self._affordable_rows(work, FEWEST_ROWS_FOR_A_RESPONSE, MOST_ROWS_FOR_A_RESPONSE))

        def summed_probabilities(part_scores: Array, block: slice) -> Array:
            return np.asarray(weights[block] @ self._probabilities(part_scores).reshape(*part_scores.shape[1:], -1))

        means = []
        Z = X.copy()
        for level in range(max(map(len, levels))):
            progress(level / LEVELS)
            for (_, span), own in zip(spans, levels, strict=True):
                Z[:, span] = own[min(level, len(own) - 1)]
            means.append(explaining.one_at_a_time(self.models, X, Z, edges, summed_probabilities)[1] / weights.sum())
        by_column = np.stack(means, axis=1).round(5)
        return [
            Response(column=feature.name, levels=own.tolist(), probabilities=by_column[at, : len(own)].tolist())
            for at, ((feature, _), own) in enumerate(zip(spans, levels, strict=True))
        ]

    def _affordable_rows(self, work_a_row: int, fewest: int, most: int) -> int:
        budget = max(LEAST_WORK, SHARE_OF_A_FIT * len(self.data.train) * self.models.work())
        return max(fewest, min(most, int(budget / work_a_row), MOST_CELLS // self.data.encoder.width))

    def _sample(self, size: int) -> tuple[Array, Array, Array]:
        """The rows, targets and weights of some test rows; with none, of training rows."""
        source = self.data.judged
        rows, weights = sampling.by_class(source.targets, size)
        return matrix.dense(matrix.take(source.X, rows)), source.targets[rows], weights

    def _probabilities(self, part_scores: Array) -> Array:
        """Of shape (steps x rows, classes)."""
        return self.calibration.probabilities(np.nan_to_num(part_scores).reshape(len(part_scores), -1))
