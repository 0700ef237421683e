"""Learns how far to stretch each column, and each part of its range, together with the bandwidth and C.

It descends the held-out loss of kernel ridge regression on small random blocks of rows, so its cost hardly depends
on how many there are. Normal priors on the logarithms hold it back where the rows are few.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from solvers.algorithms.auto import ridge, sampling
from solvers.algorithms.auto.columns import SEGMENTS
from solvers.algorithms.auto.ridge import Labels
from solvers.matrix import Array
from solvers.models.mapped import ColumnMap
from solvers.native.compiler import compiled

BLOCK_ROWS = 400
BLOCK_SHARE = 0.7  # of a small table, so that no two blocks are the same
NEIGHBOURHOODS_FROM = 5000  # rows
NEIGHBOURHOOD_CELLS = 500_000
FIRST_NOISE = 0.3
LEAST_NOISE = 1e-3
SEGMENTS_A_STRETCH = 4
RATE = 0.3
SHAPE_RATE = 0.16
# The priors' deviations.
OVERALL = 1.5
BY_COLUMN = 1.0
BY_SHAPE = 0.35


class Distance(NamedTuple):
    """A kernel of gamma 1 on mapped columns, and the noise that goes with it."""

    kernel: str
    column_map: ColumnMap
    noise: float


@dataclass(frozen=True)
class Pool:
    """The rows to learn from, each value as its place among its column's knots."""

    first_map: ColumnMap
    segments: Array
    """(rows, features): flat indices into an array of shape (features, SEGMENTS)."""
    fractions: Array
    """(rows, features): how far along its segment."""
    labels: Labels
    chances: Array
    """Of being drawn into a block."""

    @classmethod
    def of(cls, X: Array, first_map: ColumnMap, labels: Labels, chances: Array) -> "Pool":
        """From raw rows."""
        places = ColumnMap(first_map.knots, np.broadcast_to(np.arange(SEGMENTS + 1), first_map.knots.shape))(X)
        segments = np.minimum(places.astype(np.int32), SEGMENTS - 1)
        offsets = SEGMENTS * np.arange(X.shape[1], dtype=np.int32)
        return cls(first_map, segments + offsets, (places - segments).astype(np.float32), labels, chances)

    def mapped(self, rows: Array, lengths: Array) -> Array:
        """Some rows, under these lengths of the segments."""
        segments = self.segments[rows]
        starts = np.cumsum(lengths, axis=1) - lengths
        return np.asarray(starts.take(segments) + self.fractions[rows] * lengths.take(segments))

    def by_length(self, rows: Array, by_value: Array) -> Array:
        """From slopes along each mapped value, those along each segment's length."""
        segments = self.segments[rows].ravel()
        size = SEGMENTS * by_value.shape[1]
        inside = np.bincount(segments, by_value.ravel(), size).reshape(-1, SEGMENTS)
        partly = np.bincount(segments, (by_value * self.fractions[rows]).ravel(), size).reshape(-1, SEGMENTS)
        beyond = inside.sum(axis=1, keepdims=True) - np.cumsum(inside, axis=1)
        return np.asarray(beyond + partly)


class _Logarithms:
    """Some parameters, which start at 0 and move by Adam's rule (Kingma and Ba 2015)."""

    def __init__(self, shape: tuple[int, ...], deviation: float, rate: float) -> None:
        self.value = np.zeros(shape)
        self._precision = deviation**-2
        self._rate = rate
        self._momentum = np.zeros(shape)
        self._square = np.zeros(shape)
        self._steps = 0

    def descend(self, slope: Array | float, share_left: float) -> None:
        slope = slope + self._precision * self.value
        self._steps += 1
        self._momentum = (self._momentum + slope) / 2
        self._square = 0.9 * self._square + 0.1 * slope**2
        size = np.sqrt(self._square / (1 - 0.9**self._steps)) + 0.3 * self._precision
        self.value = self.value - self._rate * share_left * self._momentum / size


def learn(pool: Pool, kernel: str, steps: int, report: Callable[[float], bool]) -> Distance:
    """Under the Laplace kernel each column's shape is learned too; the smooth RBF kernel only weights columns."""
    random = np.random.default_rng(0)
    rows, features = pool.segments.shape
    first_lengths = _of_unit_distance(pool, kernel)
    two_valued = np.count_nonzero(first_lengths, axis=1) <= 1
    log_noise = _Logarithms((), OVERALL, RATE)
    overall = _Logarithms((), OVERALL, RATE)
    by_column = _Logarithms((features, 1), BY_COLUMN, RATE)
    by_stretch = _Logarithms((features, SEGMENTS // SEGMENTS_A_STRETCH), BY_SHAPE, SHAPE_RATE)
    by_segment = _Logarithms((features, SEGMENTS), BY_SHAPE, SHAPE_RATE)
    lengths = first_lengths
    noise = FIRST_NOISE
    for step in range(steps):
        if report(step / steps):
            break
        block = _block(pool, lengths, random, nearby=rows >= NEIGHBOURHOODS_FROM and step % 2 == 1)
        Z = pool.mapped(block, lengths)
        slopes = ridge.slopes(ridge.gram(kernel, Z), noise, pool.labels.take(block))
        for_all_rows = rows / len(block)
        by_value = _by_value(kernel, slopes.by_log_kernel, Z.astype(np.float32), two_valued)
        by_log_length = for_all_rows * lengths * pool.by_length(block, by_value)
        left = 1 - step / steps
        log_noise.descend(for_all_rows * slopes.by_log_noise, left)
        overall.descend(by_log_length.sum(), left)
        by_column.descend(by_log_length.sum(axis=1, keepdims=True), left)
        if kernel == "laplace":
            by_stretch.descend(by_log_length.reshape(features, -1, SEGMENTS_A_STRETCH).sum(axis=2), left)
            by_segment.descend(by_log_length, left)
        shape = np.repeat(by_stretch.value, SEGMENTS_A_STRETCH, axis=1) + by_segment.value
        lengths = first_lengths * np.exp(overall.value + by_column.value + shape)
        noise = max(LEAST_NOISE, FIRST_NOISE * float(np.exp(log_noise.value)))
    values = np.cumsum(np.pad(lengths, ((0, 0), (1, 0))), axis=1)
    return Distance(kernel, ColumnMap(pool.first_map.knots, values), noise)


def _of_unit_distance(pool: Pool, kernel: str) -> Array:
    """The first map's lengths, scaled so that the kernel's argument is 1 for a usual pair of rows."""
    lengths = np.diff(pool.first_map.values, axis=1)
    rows = np.random.default_rng(0).permutation(len(pool.segments))[:BLOCK_ROWS]
    differences = np.abs(np.diff(pool.mapped(rows, lengths), axis=0))
    usual = differences.sum(axis=1).mean() if kernel == "laplace" else np.sqrt((differences**2).sum(axis=1).mean())
    return np.asarray(lengths / (usual or 1))


def _block(pool: Pool, lengths: Array, random: np.random.Generator, nearby: bool) -> Array:
    """Random rows; or those `nearby` a random one, which lie about as densely as the whole table's do."""
    rows, features = pool.segments.shape
    size = min(BLOCK_ROWS, max(2, round(BLOCK_SHARE * rows)))
    if not nearby:
        return sampling.draw(pool.chances, size, random)
    candidates = sampling.draw(pool.chances, int(np.clip(NEIGHBOURHOOD_CELLS // features, 4 * size, 30 * size)), random)
    Z = pool.mapped(candidates, lengths)
    return np.asarray(candidates[np.argpartition(np.abs(Z - Z[0]).sum(axis=1), size)[:size]])


def _by_value(kernel: str, by_log_kernel: Array, Z: Array, two_valued: Array) -> Array:
    """From slopes along the logarithm of each kernel value, those along each mapped value."""
    Z = Z - Z.min(axis=0)
    pulls = by_log_kernel.sum(axis=1, keepdims=True) * Z - by_log_kernel @ Z
    if kernel == "rbf":
        return np.asarray(-4 * pulls)
    # In a column of two values, the sign of a difference is that difference over their gap.
    pulls /= np.maximum(Z.max(axis=0), np.finfo(np.float32).tiny)
    pulls[:, ~two_valued] = _signed_sums(by_log_kernel, np.ascontiguousarray(Z.T[~two_valued]))
    return np.asarray(-2 * pulls)


@compiled
def _signed_sums(weights: Array, columns: Array) -> Array:
    """For each row i and column, the sum over j of `weights[i, j] * sign(value i - value j)`."""
    features, rows = columns.shape
    sums = np.empty((rows, features), np.float32)
    zero = np.float32(0)
    for i in range(rows):
        for k in range(features):
            own = columns[k, i]
            total = zero
            for j in range(rows):
                weight = weights[i, j]
                other = columns[k, j]
                total += (weight if own > other else zero) - (weight if own < other else zero)
            sums[i, k] = total
    return sums
