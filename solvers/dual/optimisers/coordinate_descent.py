"""Dual coordinate descent with shrinking, for a linear kernel (Hsieh, Chang, Lin, Keerthi and Sundararajan 2008)."""

from typing import NamedTuple

import numpy as np

from solvers.dual.optimisers import active_set, costs, smoothing
from solvers.dual.projection import rebalance
from solvers.dual.state import Dual
from solvers.kernels import tiles
from solvers.matrix import Array
from solvers.native.compiler import in_place
from solvers.native.lanes import prefetch
from solvers.native.rows import add_row, dot

SPARSE = 0.2  # the share of nonzeros below which rows are read as lists
ROWS_SAMPLED = 200
NARROW = 64  # features; up to here a Newton step costs about as much as a sweep
LOOKAHEAD = 8  # rows between a prefetch and its use
MOST_PREFETCHED = 128  # values of a row; the processor follows on by itself


class _Variables(NamedTuple):
    """Their rows, and where those are mostly zeros their sparse form too. `starts` is empty otherwise."""

    dense: Array
    starts: Array
    columns: Array
    values: Array
    linear_term: Array
    diagonal: Array
    shift: Array
    low: Array
    high: Array


def optimise(dual: Dual) -> None:
    """Sweep until solved, or until the sweeps have cost a fair part of an exact step on the doubtful variables.

    An augmented Lagrangian holds the equality: the bias acts as a penalised weight within a sweep,
    and the point it is drawn to moves after each.
    """
    features = dual.X.shape[1]
    variables = _variables(dual)
    sparse = len(variables.starts) > 0
    values_per_row = len(variables.values) / dual.size if sparse else features
    beta = dual.beta.copy()
    weights = dual.weights.copy()
    bias_and_imbalance = np.zeros(2)
    penalty = dual.scale / features
    active = np.arange(dual.size)
    reach = np.inf
    random = np.random.default_rng(0)
    spent = 0.0
    while True:
        seed = int(random.integers(1, 2**31 - 1))
        kept, free, violation = _sweep(variables, beta, weights, bias_and_imbalance, active, penalty, reach, seed)
        spent += costs.sweep(len(active), values_per_row, sparse)
        settled = violation < dual.tol / 4
        patience = active_set.cost(dual, 0) / 20 if features <= NARROW else active_set.cost(dual, free) / 3
        if dual.tick(violation) or spent > patience or (settled and len(active) == dual.size):
            break
        if settled or not kept:
            active = np.arange(dual.size)
            reach = np.inf
        else:
            active = active[:kept]
            reach = violation / 2
    dual.move(rebalance(beta, dual.low, dual.high, dual.problem.total), weights)
    dual.record()
    most_free = 2 * active_set.usual_breadth(dual)
    if free > most_free and features <= NARROW and not (settled or dual.out_of_time):
        smoothing.narrow(dual, most_free)


def _variables(dual: Dual) -> _Variables:
    X = dual.X
    sample = X[:: len(X) // ROWS_SAMPLED + 1]
    if np.count_nonzero(sample) < SPARSE * sample.size:
        starts, columns, values, _ = tiles.sparsify(X, np.zeros(X.shape[1]), 1.0, False, dual.beta)
    else:
        starts = np.empty(0, np.int64)
        columns = np.empty(0, np.int32)
        values = np.empty(0)
    linear_term = dual.problem.linear_term
    return _Variables(X, starts, columns, values, linear_term, dual.diagonal, dual.shift, dual.low, dual.high)


@in_place
def _sweep(
    rows: _Variables,
    beta: Array,
    weights: Array,
    bias_and_imbalance: Array,
    active: Array,
    penalty: float,
    reach: float,
    seed: int,
) -> tuple[int, int, float]:
    """One pass in random order. Variables pressed against a bound by more than `reach` leave `active`.

    The imbalance is how far beta is from its required sum. Returns how many variables stay, how many of them
    are free, and the worst violation met.
    """
    X = rows.dense
    sparse = len(rows.starts) > 0
    shifted = len(rows.shift) > 0
    for at in range(len(active) - 1, 0, -1):  # a shuffle, by a linear congruential generator
        seed = (seed * 1664525 + 1013904223) & 0xFFFFFFFF
        other = seed * (at + 1) >> 32
        active[at], active[other] = active[other], active[at]
    imbalance = bias_and_imbalance[1]
    bias = bias_and_imbalance[0] + penalty * imbalance
    kept = 0
    free = 0
    violation = 0.0
    for at in range(len(active)):
        i = active[at]
        ahead = active[min(at + LOOKAHEAD, len(active) - 1)]
        for array in (rows.linear_term, rows.diagonal, rows.low, rows.high, beta):
            prefetch(array, ahead)
        pull = rows.linear_term[i] - bias
        if sparse:
            prefetch(rows.columns, rows.starts[ahead])
            prefetch(rows.values, rows.starts[ahead])
            for t in range(np.uint64(rows.starts[i]), np.uint64(rows.starts[i + 1])):
                pull -= weights[np.uint32(rows.columns[t])] * rows.values[t]
        else:
            for k in range(0, min(X.shape[1] + 7, MOST_PREFETCHED), 8):
                prefetch(X, ahead * X.shape[1] + k)
            pull -= dot(weights, X, i)
        before = beta[i]
        low = rows.low[i]
        high = rows.high[i]
        if shifted:
            pull -= rows.shift[i] * before
        # Counted without branches, which the processor could not predict here.
        active[kept] = i
        kept += not (((before == low) & (pull < -reach)) | ((before == high) & (pull > reach)))
        beta[i] = min(max(before + pull / (rows.diagonal[i] + penalty), low), high)
        free += (low < beta[i]) & (beta[i] < high)
        step = beta[i] - before
        if step != 0:
            violation = max(violation, abs(pull))
            bias += penalty * step
            imbalance += step
            if sparse:
                for t in range(np.uint64(rows.starts[i]), np.uint64(rows.starts[i + 1])):
                    weights[np.uint32(rows.columns[t])] += step * rows.values[t]
            else:
                add_row(weights, step, X, i)
    bias_and_imbalance[0] = bias
    bias_and_imbalance[1] = imbalance
    return kept, free, violation
