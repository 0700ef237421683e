"""Weighted sums of a kernel, for rows whose columns are replaced a few at a time.

Every kernel is a function of a sum over the columns. An edit changes only its own terms of that sum, so scoring a row
under each of its edits costs a few plain scores, however wide the row is.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from solvers.kernels.kernel import Kernel
from solvers.kernels.tiles import CITY_BLOCK, DISTANCE, POWER, Terms, finish
from solvers.matrix import Array
from solvers.native import threads
from solvers.native.compiler import in_place, inlined
from solvers.native.lanes import PART_BYTES, absolute, if_greater, load_part, store

LANES = PART_BYTES // 8
VANISHING = 200  # as a power of one half


class _Shape(NamedTuple):
    """The kernel is the `degree`-th power, or the base-2 exponential, of `start` plus a term for each column."""

    form: int
    scale: float
    start: float
    degree: int
    most: float = math.inf
    """A distance's term at which the kernel is 0 anyway. A larger one could not be taken out of the sum again."""


def edited_sums(
    kernel: Kernel, vectors: Array, terms: Terms, outputs: int, X: Array, Z: Array, spans: Array, in_turn: bool
) -> Array:
    """As `ModelSet.decide_edited`, without the biases."""
    if not X.shape[1] == Z.shape[1] == vectors.shape[1] >= spans.max():  # compiled code checks no bounds
        raise ValueError(f"The vectors have {vectors.shape[1]} features, and the rows {X.shape[1]}.")
    shape = _shape(kernel)
    strips = math.ceil(len(X) / LANES)
    before, after = (_in_strips(rows, strips) for rows in (X, Z))
    out = np.zeros((strips, outputs, len(spans) + 1, LANES))

    def add_strip(at: int) -> None:
        _add_strip(shape, vectors, terms, before[at], after[at], spans, in_turn, out[at])

    threads.for_each(strips, add_strip)
    return out.transpose(1, 2, 0, 3).reshape(outputs, len(spans) + 1, -1)[:, :, : len(X)]


def _shape(kernel: Kernel) -> _Shape:
    if kernel.name == "linear":
        return _Shape(POWER, 1.0, 0.0, 1)
    if kernel.name == "poly":
        return _Shape(POWER, float(kernel.gamma), float(kernel.coef0), int(kernel.degree))
    scale = kernel.gamma / math.log(2)
    return _Shape(DISTANCE if kernel.name == "rbf" else CITY_BLOCK, -scale, 0.0, 1, VANISHING / max(scale, 1e-300))


def _in_strips(X: Array, strips: int) -> Array:
    """Of shape (strips, features, lanes)."""
    padded = np.zeros((strips * LANES, X.shape[1]))
    padded[: len(X)] = X
    return np.ascontiguousarray(padded.reshape(strips, LANES, -1).transpose(0, 2, 1))


@inlined
def _summed(shape: _Shape, strip: Array, vector: Array, start: int, stop: int) -> Any:
    """The terms of some columns, for one vector and a strip of rows."""
    total = load_part(strip, 0) * 0.0
    for column in range(np.uint64(start), np.uint64(stop)):
        x = load_part(strip, column * LANES)
        if shape.form == POWER:
            total = total + x * vector[column]
        else:
            gap = x - vector[column]
            term = gap * gap if shape.form == DISTANCE else absolute(gap)
            total = total + if_greater(term, shape.most, shape.most, term)
    return total


@inlined
def _add_terms(shape: _Shape, total: Any, terms: Terms, vector: int, step: int, out: Array) -> None:
    value = finish(total * shape.scale + shape.start, shape)
    for t in range(np.uint64(terms.starts[vector]), np.uint64(terms.starts[vector + 1])):
        at = (terms.outputs[t] * out.shape[1] + step) * LANES
        store(out, at, load_part(out, at) + value * terms.coefficients[t])


@in_place
def _add_strip(
    shape: _Shape, vectors: Array, terms: Terms, before: Array, after: Array, spans: Array, in_turn: bool, out: Array
) -> None:
    for at in range(len(vectors)):
        vector = vectors[at]
        total = _summed(shape, before, vector, 0, len(vector))
        _add_terms(shape, total, terms, at, 0, out)
        for step in range(len(spans)):
            start, stop = spans[step, 0], spans[step, 1]
            edited = total + (_summed(shape, after, vector, start, stop) - _summed(shape, before, vector, start, stop))
            _add_terms(shape, edited, terms, at, step + 1, out)
            if in_turn:
                total = edited
