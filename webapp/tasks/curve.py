"""The online accuracy curve, in bounded space however many rows pass."""

import math
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from solvers.matrix import Array

MOST_BUCKETS = 400
CHUNK = 50_000
NO_LABEL = -1
# A bucket's rows, how many of them the learner and each baseline got right, and the range of its recent accuracy.
COLUMNS = range(6)
ROWS, RIGHT, BASELINE, REPEAT, LOWEST, HIGHEST = COLUMNS


class Lines(NamedTuple):
    """The rows seen at the end of each bucket, and the accuracies then."""

    rows: Array
    cumulative: Array
    baseline: Array
    """Of answering the commonest class so far."""
    repeat: Array
    """Of answering the previous row's class."""
    recent: Array
    lowest: Array
    highest: Array


class Curve(BaseModel):
    """Rows fall into buckets of `width` rows, which merge in pairs when there are too many.

    Each keeps the lowest and highest accuracy over any `window` rows that end in it, so a brief dip survives.
    """

    window: int
    class_counts: list[int]
    width: int = 1
    buckets: list[list[float]] = []
    """A value for each of the `COLUMNS`."""
    tail: list[bool] = []
    """Whether each of the last `window` rows was right."""
    last_label: int = NO_LABEL

    @property
    def rows(self) -> int:
        """Seen so far."""
        return sum(self.class_counts)

    def add(self, labels: Array, predicted: Array) -> None:
        """Further rows. How they are batched does not change the curve."""
        for start in range(0, len(labels), CHUNK):
            self._add(labels[start : start + CHUNK], predicted[start : start + CHUNK])

    def lines(self) -> Lines:
        """What is drawn."""
        table = self._table()
        rows = np.cumsum(table[:, ROWS])
        right = np.cumsum(table[:, RIGHT])
        window_buckets = math.ceil(self.window / self.width)

        def within_window(totals: Array) -> Array:
            return np.asarray(totals - np.append(np.zeros(window_buckets), totals)[: len(totals)])

        return Lines(
            rows=rows,
            cumulative=right / rows,
            baseline=np.cumsum(table[:, BASELINE]) / rows,
            repeat=np.cumsum(table[:, REPEAT]) / rows,
            recent=within_window(right) / within_window(rows),
            lowest=table[:, LOWEST],
            highest=table[:, HIGHEST],
        )

    def _table(self) -> Array:
        return np.array(self.buckets).reshape(-1, len(COLUMNS))

    def _add(self, labels: Array, predicted: Array) -> None:
        """Each new row is a bucket of its own, until it is merged with the others."""
        first_rows = np.append(np.arange(len(self.buckets)) * self.width, self.rows + np.arange(len(labels)))
        right = labels == predicted
        recent = self._recent_accuracy(right)
        repeats = labels == np.append(self.last_label, labels[:-1])
        self.last_label = int(labels[-1])
        baseline = labels == self._commonest_so_far(labels)
        fresh = np.column_stack([np.ones(len(labels)), right, baseline, repeats, recent, recent])
        table = np.vstack([self._table(), fresh])
        while self.rows > self.width * MOST_BUCKETS:
            self.width *= 2
        cuts = np.flatnonzero(np.diff(first_rows // self.width, prepend=-1))
        sums = np.add.reduceat(table[:, :LOWEST], cuts)
        lowest = np.minimum.reduceat(table[:, LOWEST], cuts)
        highest = np.maximum.reduceat(table[:, HIGHEST], cuts)
        self.buckets = np.column_stack([sums, lowest, highest]).round(4).tolist()

    def _recent_accuracy(self, right: Array) -> Array:
        """Over the `window` rows that end at each new one. Moves the `tail` on."""
        history = np.append(np.array(self.tail, bool), right)
        totals = np.append(0, np.cumsum(history))
        ends = np.arange(len(self.tail), len(history)) + 1
        starts = np.maximum(ends - self.window, 0)
        self.tail = history[-self.window :].tolist()
        return np.asarray((totals[ends] - totals[starts]) / (ends - starts))

    def _commonest_so_far(self, labels: Array) -> Array:
        """What a learner that only counts classes would have answered for each row. Moves `class_counts` on."""
        most = np.full(len(labels), -1)
        answer = np.zeros(len(labels), np.int16)
        for label, earlier in enumerate(self.class_counts):
            members = labels == label
            before = earlier + np.cumsum(members) - members
            answer[before > most] = label
            most = np.maximum(most, before)
            self.class_counts[label] += int(np.count_nonzero(members))
        return answer
