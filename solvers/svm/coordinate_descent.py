"""Dual coordinate descent with shrinking (Hsieh, Chang, Lin, Keerthi and Sundararajan 2008)."""

from typing import NamedTuple

import numpy as np

from solvers import tiles
from solvers.contract import parameter
from solvers.kernels import Kernel
from solvers.models import Array
from solvers.native.compiler import in_place
from solvers.native.lanes import prefetch
from solvers.native.rows import add_row, dot
from solvers.svm import active_set, smoothing
from solvers.svm.base import C_HELP, TOL_HELP, SupportVectorMachine
from solvers.svm.dual import Dual, rebalance

SPARSE = 0.2  # the share of non-zeros below which rows are read as lists
NARROW = 64  # features; up to here a Newton step costs about as much as a sweep


class CoordinateDescent(SupportVectorMachine):
    """Trains a linear SVM one row at a time, in time that grows only with the size of the table.
    Choose it for a straight boundary on very many rows or columns.
    """

    name = "coordinate-descent"
    title = "Linear SVM by coordinate descent"

    C: float = parameter(1.0, C_HELP, ge=1e-9, le=1e9, search=[0.001, 0.01, 0.1, 1, 10, 100])
    tol: float = parameter(1e-3, TOL_HELP, ge=1e-10, le=0.5)

    def definition(self) -> tuple[Kernel, float, float]:
        return Kernel("linear"), self.C, self.tol

    def climb(self, dual: Dual) -> None:
        descend(dual)


class _Rows(NamedTuple):
    """The matrix, and where it is mostly zeros its sparse form too. `starts` is empty otherwise."""

    dense: Array
    starts: Array
    columns: Array
    values: Array
    y: Array
    norms: Array
    low: Array
    high: Array


def descend(dual: Dual) -> None:
    """Sweep until solved, or until the sweeps have cost a fair part of an exact step on the doubtful rows.

    An augmented Lagrangian holds the equality: the bias acts as a penalised weight within a sweep,
    and the point it is drawn to moves after each.
    """
    (count, features), sample = dual.X.shape, dual.X[:: len(dual.X) // 200 + 1]
    sparse = np.count_nonzero(sample) < SPARSE * sample.size
    starts, columns, values, _ = tiles.sparsify(dual.X[: count * sparse], np.zeros(features), 1.0, False, dual.y)
    rows = _Rows(dual.X, starts[: len(starts) * sparse], columns, values, dual.y, dual.diagonal, dual.low, dual.high)
    row_cost = 10 + (len(values) / count if sparse else features / 6)
    beta, weights, bias = dual.beta.copy(), dual.weights.copy(), np.zeros(2)
    active, random = np.arange(count), np.random.default_rng(0)
    reach, spent = np.inf, 0.0
    while True:
        seed = int(random.integers(1, 2**31 - 1))
        kept, free, violation = _sweep(rows, beta, weights, bias, active, dual.scale / features, reach, seed)
        spent += len(active) * row_cost + 10_000
        settled = violation < dual.tol / 4
        patience = active_set.cost(dual, 0) / 20 if features <= NARROW else active_set.cost(dual, free) / 3
        if dual.tick(violation) or spent > patience or (settled and len(active) == count):
            break
        active, reach = (np.arange(count), np.inf) if settled or not kept else (active[:kept], violation / 2)
    dual.move(rebalance(beta, dual.low, dual.high), weights)
    dual.record(dual.beta, dual.low, dual.high, dual.residual)
    if (
        free > (wanted := 2 * active_set.usual_breadth(dual))
        and features <= NARROW
        and not (settled or dual.out_of_time)
    ):
        smoothing.narrow(dual, wanted)


@in_place
def _sweep(
    rows: _Rows, beta: Array, weights: Array, offsets: Array, active: Array, penalty: float, reach: float, seed: int
) -> tuple[int, int, float]:
    """One pass in random order. Rows pressed against a bound by more than `reach` leave `active`.

    `offsets` holds the bias and the sum of beta. Returns how many rows stay, how many of them are free,
    and the worst violation met.
    """
    X, sparse = rows.dense, len(rows.starts) > 0
    for at in range(len(active) - 1, 0, -1):
        seed = (seed * 1664525 + 1013904223) & 0xFFFFFFFF
        other = seed * (at + 1) >> 32
        active[at], active[other] = active[other], active[at]
    bias, imbalance = offsets[0] + penalty * offsets[1], offsets[1]
    kept, free, violation = 0, 0, 0.0
    for at in range(len(active)):
        i, ahead = active[at], active[min(at + 8, len(active) - 1)]
        for array in (rows.y, rows.norms, rows.low, rows.high, beta):
            prefetch(array, ahead)
        if sparse:
            prefetch(rows.columns, rows.starts[ahead])
            prefetch(rows.values, rows.starts[ahead])
            pull = rows.y[i] - bias
            for t in range(np.uint64(rows.starts[i]), np.uint64(rows.starts[i + 1])):
                pull -= weights[np.uint32(rows.columns[t])] * rows.values[t]
        else:
            for k in range(0, min(X.shape[1] + 7, 128), 8):
                prefetch(X, ahead * X.shape[1] + k)
            pull = rows.y[i] - bias - dot(weights, X, i)
        before, low, high = beta[i], rows.low[i], rows.high[i]
        active[kept] = i
        kept += not (((before == low) & (pull < -reach)) | ((before == high) & (pull > reach)))
        beta[i] = min(max(before + pull / (rows.norms[i] + penalty), low), high)
        free += (low < beta[i]) & (beta[i] < high)
        step = beta[i] - before
        if step != 0:
            violation, bias, imbalance = max(violation, abs(pull)), bias + penalty * step, imbalance + step
            if sparse:
                for t in range(np.uint64(rows.starts[i]), np.uint64(rows.starts[i + 1])):
                    weights[np.uint32(rows.columns[t])] += step * rows.values[t]
            else:
                add_row(weights, step, X, i)
    offsets[0], offsets[1] = bias, imbalance
    return kept, free, violation
