"""The compiled tile routine behind training, prediction and plots.

One side of a kernel product is packed in panels: a strip of rows, stored feature by feature, that
stays in cache. The other side is sparse, so zeros cost nothing. Dot product, kernel function and
weighted sum all happen in registers.
"""

from typing import Any, NamedTuple

import numpy as np

from solvers.models import Array
from solvers.native.compiler import compiled, in_place, inlined
from solvers.native.lanes import STRIP_BYTES, exp2, load_strip, store

POWER, EXPONENTIAL, DISTANCE = range(3)
SLICE, GROUP = 56, 24  # features and points: 40 KB of strips


class Points(NamedTuple):
    """Sparse rows, scaled so that k(x, z) is a function of x.z + offset(x) + offset(z).

    That function is the `degree`-th POWER, or the base-2 EXPONENTIAL. The DISTANCE form gives the same
    values as the latter from differences, for rows so far out that a dot product would cancel.
    """

    starts: Array
    columns: Array
    values: Array
    offsets: Array
    features: int
    form: int
    degree: int


class Panels(NamedTuple):
    values: Array
    offsets: Array


class Terms(NamedTuple):
    """Point `rows[j]` adds `weights[t]` times its kernel to `outputs[t]`, for t in starts[j]:starts[j + 1]."""

    rows: Array
    starts: Array
    outputs: Array
    weights: Array


@compiled
def aligned_zeros(size: int, like: Array) -> Array:
    """A vector load that straddles two cache lines costs double."""
    spare = np.zeros(size + 64, like.dtype)
    start = (-np.int64(spare.ctypes.data) % 64) // like.itemsize
    return spare[start : start + size]


@compiled
def sparsify(X: Array, centre: Array, scale: float, keep_zeros: bool, like: Array) -> tuple[Array, Array, Array, Array]:
    """The starts, columns, values and squared norms of `(X - centre) * scale`."""
    rows, features = X.shape
    starts = np.zeros(rows + 1, np.int64)
    for i in range(rows):
        count = 0
        for k in range(features):
            count += keep_zeros | (X[i, k] != centre[k])
        starts[i + 1] = starts[i] + count
    if features > SLICE and starts[rows] > X.size // 2:
        keep_zeros, starts = True, np.arange(rows + 1) * features
    columns, values = np.empty(starts[rows] + 1, np.int32), np.empty(starts[rows] + 1, like.dtype)
    norms = np.empty(rows)
    for i in range(rows):
        at, norm = starts[i], 0.0
        for k in range(features):
            columns[at], values[at] = k, (X[i, k] - centre[k]) * scale
            norm += np.float64(values[at]) ** 2
            at += keep_zeros | (X[i, k] != centre[k])
        norms[i] = norm
    return starts, columns, values, norms


@compiled
def pack(points: Points, rows: Array) -> Panels:
    width = STRIP_BYTES // points.values.itemsize
    padded = -(-len(rows) // width) * width
    values, offsets = aligned_zeros(padded * points.features, points.values), aligned_zeros(padded, points.values)
    for at, row in enumerate(rows):
        corner = at // width * width * points.features + at % width
        offsets[at] = points.offsets[row]
        for t in range(points.starts[row], points.starts[row + 1]):
            values[corner + points.columns[t] * width] = points.values[t]
    return Panels(values, offsets)


@inlined
def _accumulate(total: Any, panels: Panels, first: int, points: Points, start: int, stop: int) -> Any:
    """Add the products of some of a point's entries with the strip of packed rows that begins at `first`."""
    width, corner = STRIP_BYTES // points.values.itemsize, first * points.features
    if points.form == DISTANCE:
        for t in range(np.uint64(start), np.uint64(stop)):
            difference = load_strip(panels.values, corner + points.columns[t] * width) - points.values[t]
            total = total - difference * difference
    else:
        for t in range(np.uint64(start), np.uint64(stop)):
            total = total + load_strip(panels.values, corner + points.columns[t] * width) * points.values[t]
    return total


@inlined
def _finish(total: Any, points: Points) -> Any:
    if points.form == POWER:
        base = total
        for _ in range(points.degree - 1):
            total = total * base
    else:
        total = exp2(total)
    return total


@in_place
def write_row(panels: Panels, points: Points, row: int, out: Array, offset: int) -> None:
    """Write the kernel between one point and every packed row."""
    for first in range(0, len(panels.offsets), STRIP_BYTES // points.values.itemsize):
        total = load_strip(panels.offsets, first) + points.offsets[row]
        total = _accumulate(total, panels, first, points, points.starts[row], points.starts[row + 1])
        store(out, offset + first, _finish(total, points))


@in_place
def _sum_strip(panels: Panels, first: int, points: Points, terms: Terms, partial: Array, sums: Array) -> None:
    """A strip of many dense features overflows the nearest cache, so a group of points takes it in slices."""
    width = STRIP_BYTES // points.values.itemsize
    dense = points.starts[-1] == len(points.offsets) * points.features
    sliced = (points.features - 1) // SLICE * SLICE if dense else 0
    for group in range(0, len(terms.rows), GROUP):
        end = min(group + GROUP, len(terms.rows))
        for feature in range(0, sliced, SLICE):
            for j in range(group, end):
                at, start = (j - group) * width, points.starts[terms.rows[j]] + feature
                total = load_strip(partial, at) if feature else load_strip(panels.offsets, first)
                store(partial, at, _accumulate(total, panels, first, points, start, start + SLICE))
        for j in range(group, end):
            row = terms.rows[j]
            total = load_strip(partial, (j - group) * width) if sliced else load_strip(panels.offsets, first)
            total = total + points.offsets[row]
            total = _accumulate(total, panels, first, points, points.starts[row] + sliced, points.starts[row + 1])
            total = _finish(total, points)
            for t in range(np.uint64(terms.starts[j]), np.uint64(terms.starts[j + 1])):
                at = terms.outputs[t] * width
                store(sums, at, load_strip(sums, at) + total * terms.weights[t])


@compiled
def add_sums(panels: Panels, start: int, stop: int, points: Points, terms: Terms, out: Array) -> None:
    """Add the terms' weighted kernels to `out[output, start:stop]`; `start` begins a strip."""
    width = STRIP_BYTES // points.values.itemsize
    partial, sums = aligned_zeros(GROUP * width, points.values), aligned_zeros(len(out) * width, points.values)
    for first in range(start, stop, width):
        _sum_strip(panels, first, points, terms, partial, sums)
        for output in range(len(out)):
            for lane in range(np.uint64(min(width, stop - first))):
                out[output, np.uint64(first) + lane] += sums[np.uint64(output * width) + lane]
        sums[:] = 0
