"""The online accuracy curve, in bounded space however many rows pass."""

import math
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel, field_validator

from solvers.matrix import Array

MOST_BUCKETS = 400
CHUNK = 50_000
NO_LABEL = -1
# A bucket's rows, how many of them the learner and each baseline got right, and the range of its recent accuracy.
# Last, those of its rows that came in a stream's batch, and how many the model from before that batch got right.
COLUMNS = range(8)
ROWS, RIGHT, BASELINE, REPEAT, LOWEST, HIGHEST, BATCH_ROWS, BATCH_RIGHT = COLUMNS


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
    before_batch: Array
    """Cumulative, of the model as it stood before each batch; NaN until a row has been scored so."""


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

    @field_validator("buckets")
    @classmethod
    def _widened(cls, buckets: list[list[float]]) -> list[list[float]]:
        """A curve of 0.1.0 has no columns for batches."""
        if not buckets or len(buckets[0]) == len(COLUMNS):
            return buckets
        return [[*bucket, 0, 0] for bucket in buckets]

    @property
    def rows(self) -> int:
        """Seen so far."""
        return sum(self.class_counts)

    def add(self, labels: Array, predicted: Array, before_batch: Array | None = None) -> None:
        """Further rows, with the answer from just before each; in a stream, also the one from before its batch."""
        for start in range(0, len(labels), CHUNK):
            chunk = slice(start, start + CHUNK)
            self._add(labels[chunk], predicted[chunk], None if before_batch is None else before_batch[chunk])

    def commonest_share(self) -> float | None:
        """The accuracy of always answering the class that has turned out commonest."""
        return max(self.class_counts) / self.rows if self.rows else None

    def label_changes(self) -> int:
        """How many rows differ in class from the row before."""
        return self.rows - 1 - int(self._table()[:, REPEAT].sum())

    def as_columns(self) -> dict[str, Array]:
        """For a download: every point, from the first row to the last."""
        lines = self.lines()
        columns = {
            "rows": lines.rows.astype(np.int64),
            "accuracy_before_batch": lines.before_batch,
            "accuracy_row_by_row": lines.cumulative,
            "recent_accuracy": lines.recent,
            "commonest_class_accuracy": lines.baseline,
            "previous_label_accuracy": lines.repeat,
        }
        if np.isnan(lines.before_batch).all():
            del columns["accuracy_before_batch"]
        return columns

    def lines(self) -> Lines:
        """What is drawn."""
        table = self._table()
        rows = np.cumsum(table[:, ROWS])
        right = np.cumsum(table[:, RIGHT])
        batch_rows = np.cumsum(table[:, BATCH_ROWS])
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
            before_batch=np.cumsum(table[:, BATCH_RIGHT]) / np.where(batch_rows, batch_rows, np.nan),
        )

    def _table(self) -> Array:
        return np.array(self.buckets).reshape(-1, len(COLUMNS))

    def _add(self, labels: Array, predicted: Array, before_batch: Array | None) -> None:
        """Each new row is a bucket of its own, until it is merged with the others."""
        first_rows = np.append(np.arange(len(self.buckets)) * self.width, self.rows + np.arange(len(labels)))
        table = np.zeros((len(first_rows), len(COLUMNS)), order="F")
        table[: len(self.buckets)] = self._table()
        fresh = table[len(self.buckets) :]
        right = labels == predicted
        fresh[:, ROWS] = 1
        fresh[:, RIGHT] = right
        fresh[:, LOWEST] = fresh[:, HIGHEST] = self._recent_accuracy(right)
        fresh[:, REPEAT] = labels == np.append(self.last_label, labels[:-1])
        fresh[:, BASELINE] = labels == self._commonest_so_far(labels)
        if before_batch is not None:
            fresh[:, BATCH_ROWS] = 1
            fresh[:, BATCH_RIGHT] = labels == before_batch
        self.last_label = int(labels[-1])
        while self.rows > self.width * MOST_BUCKETS:
            self.width *= 2
        cuts = np.flatnonzero(np.diff(first_rows // self.width, prepend=-1))
        merged = np.add.reduceat(table, cuts)
        merged[:, LOWEST] = np.minimum.reduceat(table[:, LOWEST], cuts)
        merged[:, HIGHEST] = np.maximum.reduceat(table[:, HIGHEST], cuts)
        self.buckets = merged.round(4).tolist()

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
