"""The online accuracy curve, in bounded space however many rows pass."""

import numpy as np
from pydantic import BaseModel

from solvers.models import Array

MOST_BUCKETS = 400
CHUNK = 50_000
ROWS, RIGHT, BASELINE, REPEAT, LOWEST, HIGHEST = range(6)


class Curve(BaseModel):
    """Rows fall into equal buckets, which merge in pairs when there are too many.

    Each keeps the lowest and highest accuracy over any `window` rows that end in it, so a brief dip survives.
    """

    window: int
    class_counts: list[int]
    width: int = 1
    buckets: list[list[float]] = []
    tail: list[bool] = []
    last_label: int = -1

    @property
    def rows(self) -> int:
        return sum(self.class_counts)

    def add(self, labels: Array, predicted: Array) -> None:
        for start in range(0, len(labels), CHUNK):
            self._add(labels[start : start + CHUNK], predicted[start : start + CHUNK])

    def _add(self, labels: Array, predicted: Array) -> None:
        first, right = self.rows, labels == predicted
        history = np.append(np.array(self.tail, bool), right)
        totals = np.append(0, np.cumsum(history))
        ends = np.arange(len(self.tail), len(history)) + 1
        starts = np.maximum(ends - self.window, 0)
        recent = (totals[ends] - totals[starts]) / (ends - starts)
        self.tail = history[-self.window :].tolist()

        repeats = labels == np.append(self.last_label, labels[:-1])
        self.last_label = int(labels[-1])
        fresh = np.column_stack(
            [np.ones(len(labels)), right, self._commonest_so_far(labels) == labels, repeats, recent, recent]
        )
        positions = np.append(np.arange(len(self.buckets)) * self.width, first + np.arange(len(labels)))
        while self.rows > self.width * MOST_BUCKETS:
            self.width *= 2
        table = np.vstack([np.array(self.buckets).reshape(-1, HIGHEST + 1), fresh])
        cuts = np.flatnonzero(np.diff(positions // self.width, prepend=-1))
        sums = np.add.reduceat(table[:, :LOWEST], cuts)
        extremes = [np.minimum.reduceat(table[:, LOWEST], cuts), np.maximum.reduceat(table[:, HIGHEST], cuts)]
        self.buckets = np.column_stack([sums, *extremes]).round(4).tolist()

    def _commonest_so_far(self, labels: Array) -> Array:
        """What a learner that only counts classes would have answered for each row."""
        best, answer = np.full(len(labels), -1), np.zeros(len(labels), np.int16)
        for label, earlier in enumerate(self.class_counts):
            members = labels == label
            before = earlier + np.cumsum(members) - members
            answer[before > best] = label
            best = np.maximum(best, before)
            self.class_counts[label] += int(np.count_nonzero(members))
        return answer

    def series(self) -> dict[str, Array]:
        """Rows seen at the end of each bucket, and the accuracies then."""
        table = np.array(self.buckets).reshape(-1, HIGHEST + 1)
        rows, right = np.cumsum(table[:, ROWS]), np.cumsum(table[:, RIGHT])
        back = -(-self.window // self.width)
        earlier_rows, earlier_right = (np.append(np.zeros(back), totals)[: len(totals)] for totals in (rows, right))
        return {
            "rows": rows,
            "cumulative": right / rows,
            "baseline": np.cumsum(table[:, BASELINE]) / rows,
            "repeat": np.cumsum(table[:, REPEAT]) / rows,
            "recent": (right - earlier_right) / (rows - earlier_rows),
            "lowest": table[:, LOWEST],
            "highest": table[:, HIGHEST],
        }
