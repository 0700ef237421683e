"""The compiled tile routine behind training, prediction and plots.

One side of a kernel product is packed in panels: a strip of rows, stored feature by feature, that
stays in cache. The other side is sparse, so zeros cost nothing. Dot product, kernel function and
weighted sum all happen in registers.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from solvers.matrix import Array
from solvers.native.compiler import compiled, in_place, inlined
from solvers.native.lanes import PART_BYTES, STRIP_BYTES, absolute, exp2, if_greater, load_part, load_strip, store

POWER, EXPONENTIAL, DISTANCE, CITY_BLOCK, OVERLAP = range(5)
# So many features of so many points make 36 KB of strips, which stay in the nearest cache.
SLICE = 48
GROUP = 24
FEW_FEATURES = 7


class Points(NamedTuple):
    """Sparse rows, scaled so that k(x, z) is a function of x.z + offset(x) + offset(z).

    That function is the `degree`-th POWER, or the base-2 EXPONENTIAL. The DISTANCE form gives the same
    values as the latter from differences, for rows so far out that a dot product would cancel.

    CITY_BLOCK is the base-2 exponential of minus the summed absolute differences. OVERLAP gives the same values at
    the cost of the nonzeros, since |x - z| = |x| + |z| - 2 x (the length that 0..x and 0..z have in common).
    """

    starts: Array
    columns: Array
    values: Array
    offsets: Array
    features: int
    form: int
    degree: int


class Panels(NamedTuple):
    """Points in strips. `values` is of shape (strips, features, rows of a strip), flattened."""

    values: Array
    offsets: Array


class Terms(NamedTuple):
    """Point `rows[j]` adds `coefficients[t]` times its kernel to `outputs[t]`, for t in starts[j]:starts[j + 1]."""

    rows: Array
    starts: Array
    outputs: Array
    coefficients: Array


@compiled
def aligned_zeros(size: int, like: Array) -> Array:
    """A vector load that straddles two cache lines costs double."""
    spare = np.zeros(size + 64, like.dtype)
    start = (-np.int64(spare.ctypes.data) % 64) // like.itemsize
    return spare[start : start + size]


@compiled
def sparsify(X: Array, centre: Array, scale: float, keep_zeros: bool, like: Array) -> tuple[Array, Array, Array, Array]:
    """The starts, columns, values and squared norms of `(X - centre) * scale`, in the type of `like`.

    Zeros are left out unless they are few. They are counted without branches, which could not be predicted.
    """
    rows, features = X.shape
    starts = np.zeros(rows + 1, np.int64)
    for i in range(rows):
        count = 0
        for k in range(features):
            count += keep_zeros | (X[i, k] != centre[k])
        starts[i + 1] = starts[i] + count
    if features > FEW_FEATURES and starts[rows] > X.size // 2:
        keep_zeros = True
        starts = np.arange(rows + 1) * features
    columns = np.empty(starts[rows] + 1, np.int32)
    values = np.empty(starts[rows] + 1, like.dtype)
    norms = np.empty(rows)
    for i in range(rows):
        at = starts[i]
        norm = 0.0
        for k in range(features):
            columns[at] = k
            values[at] = (X[i, k] - centre[k]) * scale
            norm += np.float64(values[at]) ** 2
            at += keep_zeros | (X[i, k] != centre[k])
        norms[i] = norm
    return starts, columns, values, norms


@compiled
def absolute_sums(starts: Array, values: Array) -> Array:
    """The city-block length of each sparse row."""
    lengths = np.zeros(len(starts) - 1)
    for row in range(len(lengths)):
        for t in range(starts[row], starts[row + 1]):
            lengths[row] += abs(values[t])
    return lengths


@compiled
def pack(points: Points, rows: Array) -> Panels:
    """Some of the points, padded with zeros to whole strips."""
    width = STRIP_BYTES // points.values.itemsize
    padded = (len(rows) + width - 1) // width * width
    values = aligned_zeros(padded * points.features, points.values)
    offsets = aligned_zeros(padded, points.values)
    for at, row in enumerate(rows):
        corner = at // width * width * points.features + at % width
        offsets[at] = points.offsets[row]
        for t in range(points.starts[row], points.starts[row + 1]):
            values[corner + points.columns[t] * width] = points.values[t]
    return Panels(values, offsets)


@inlined
def _products(panels: Panels, first: int, points: Points, row: int) -> Any:
    """The kernel's argument, for one point and the strip of packed rows that begins at `first`."""
    width = STRIP_BYTES // points.values.itemsize
    corner = first * points.features
    start = np.uint64(points.starts[row])
    stop = np.uint64(points.starts[row + 1])
    total = load_strip(panels.offsets, first) + points.offsets[row]
    if points.form == DISTANCE:
        for t in range(start, stop):
            difference = load_strip(panels.values, corner + points.columns[t] * width) - points.values[t]
            total = total - difference * difference
    elif points.form == CITY_BLOCK:
        for t in range(start, stop):
            total = total - absolute(load_strip(panels.values, corner + points.columns[t] * width) - points.values[t])
    elif points.form == OVERLAP:
        for t in range(start, stop):
            x = load_strip(panels.values, corner + points.columns[t] * width)
            z = points.values[t]
            x = if_greater(x, min(z, 0), x, min(z, 0))
            total = total + if_greater(max(z, 0), x, x, max(z, 0)) * math.copysign(1, z)
    else:
        for t in range(start, stop):
            total = total + load_strip(panels.values, corner + points.columns[t] * width) * points.values[t]
    return total


@inlined
def finish(total: Any, points: Any) -> Any:
    """From the kernel's argument to its value. `points` need only have a `form` and a `degree`."""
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
        store(out, offset + first, finish(_products(panels, first, points, row), points))


@in_place
def _dense_products(panels: Panels, first: int, points: Points, rows: Array, out: Array) -> None:
    """Dot products of some dense points with a strip, four points at a time so that each load serves four.

    The features go in slices that stay in the nearest cache.
    """
    width = STRIP_BYTES // out.itemsize
    part = PART_BYTES // out.itemsize
    values = points.values
    for feature in range(0, points.features, SLICE):
        for j in range(0, len(rows), 4):
            a = np.uint64(points.starts[rows[j]])
            b = np.uint64(points.starts[rows[min(j + 1, len(rows) - 1)]])
            c = np.uint64(points.starts[rows[min(j + 2, len(rows) - 1)]])
            d = np.uint64(points.starts[rows[min(j + 3, len(rows) - 1)]])
            for lane in range(0, width, part):
                at = j * width + lane
                if feature:
                    A = load_part(out, at)
                    B = load_part(out, at + width)
                    C = load_part(out, at + 2 * width)
                    D = load_part(out, at + 3 * width)
                else:
                    A = B = C = D = load_part(panels.offsets, first + lane)
                for k in range(np.uint64(feature), np.uint64(min(feature + SLICE, points.features))):
                    x = load_part(panels.values, first * points.features + np.int64(k) * width + lane)
                    A = A + x * values[a + k]
                    B = B + x * values[b + k]
                    C = C + x * values[c + k]
                    D = D + x * values[d + k]
                store(out, at, A)
                store(out, at + width, B)
                store(out, at + 2 * width, C)
                store(out, at + 3 * width, D)


@in_place
def _sum_strip(panels: Panels, first: int, points: Points, terms: Terms, products: Array, sums: Array) -> None:
    width = STRIP_BYTES // points.values.itemsize
    dense = points.starts[-1] == len(points.offsets) * points.features > 0
    ahead = dense and points.features > FEW_FEATURES and points.form in (POWER, EXPONENTIAL)
    for group in range(0, len(terms.rows), GROUP):
        end = min(group + GROUP, len(terms.rows))
        if ahead:
            _dense_products(panels, first, points, terms.rows[group:end], products)
        for j in range(group, end):
            row = terms.rows[j]
            if ahead:
                total = load_strip(products, (j - group) * width) + points.offsets[row]
            else:
                total = _products(panels, first, points, row)
            total = finish(total, points)
            for t in range(np.uint64(terms.starts[j]), np.uint64(terms.starts[j + 1])):
                at = terms.outputs[t] * width
                store(sums, at, load_strip(sums, at) + total * terms.coefficients[t])


@compiled
def add_sums(panels: Panels, start: int, stop: int, points: Points, terms: Terms, out: Array) -> None:
    """Add the terms' weighted kernels to `out[output, start:stop]`; `start` begins a strip."""
    width = STRIP_BYTES // points.values.itemsize
    products = aligned_zeros(GROUP * width, points.values)
    sums = aligned_zeros(len(out) * width, points.values)
    for first in range(start, stop, width):
        _sum_strip(panels, first, points, terms, products, sums)
        for output in range(len(out)):
            for lane in range(np.uint64(min(width, stop - first))):
                out[output, np.uint64(first) + lane] += sums[np.uint64(output * width) + lane]
        sums[:] = 0
