"""Decides whether a hard margin exists, before a solver climbs an unbounded objective."""

from itertools import combinations_with_replacement
from math import comb
from typing import NamedTuple

import numpy as np

from solvers.dual.state import FIRST_VIOLATION, Dual
from solvers.errors import NotSeparable
from solvers.matrix import Array

MOST_MONOMIALS = 300
ROWS_PER_ROUND = 300


class Separability(NamedTuple):
    """What is known of a hard margin before solving."""

    proved: bool = False
    """Whether a hard margin is known to exist."""
    bound: float = np.inf
    """A value that no hard-margin multiplier exceeds."""


def examine(dual: Dual) -> Separability:
    """What can be known of a hard margin before solving. Raises `NotSeparable` if there is none."""
    X = dual.X
    y = dual.problem.signs
    kernel = dual.problem.kernel
    _refuse_contradictions(X, y)
    if dual.is_linear and X.shape[1] < len(X):
        # At the optimum the multipliers sum to |w|^2, which is no more than that of any separating plane.
        weights = _separating_weights(dual, X)
        return Separability() if weights is None else Separability(True, 2 * float(weights @ weights))
    if kernel.name == "poly" and comb(X.shape[1] + kernel.degree, kernel.degree) <= MOST_MONOMIALS:
        if kernel.coef0:  # with their lower terms, the polynomials are the same about any origin
            X = X - X.mean(axis=0)
        unit = X / (np.abs(X).max() or 1.0)
        degrees = range(1 if kernel.coef0 else kernel.degree, kernel.degree + 1)
        powers = [power for degree in degrees for power in combinations_with_replacement(range(X.shape[1]), degree)]
        monomials = np.column_stack([unit[:, power].prod(axis=1) for power in powers])
        return Separability(proved=_separating_weights(dual, monomials) is not None)
    return Separability()


def _refuse_contradictions(X: Array, y: Array) -> None:
    """No kernel separates a row from its own copy."""
    keys = np.ascontiguousarray(X + 0.0).view(f"V{8 * X.shape[1]}").ravel()
    positive = np.flatnonzero(y > 0)
    negative = np.flatnonzero(y < 0)
    shared, in_positive, in_negative = np.intersect1d(keys[positive], keys[negative], return_indices=True)
    if len(shared):
        raise NotSeparable([positive[in_positive[0]], negative[in_negative[0]]], identical=True)


def _separating_weights(dual: Dual, features: Array) -> Array | None:
    """Find a separating plane by linear programs on a growing set of rows; None if that is left undecided.

    Each maximises the smallest margin over weights in a box. If that is 0, the program's multipliers
    pick out rows of the two classes whose convex hulls meet.
    """
    from scipy.optimize import linprog

    y = dual.problem.signs
    spread = features.std(axis=0)
    spread[spread == 0] = 1
    signed = y[:, None] * np.column_stack([(features - features.mean(axis=0)) / spread, np.ones(len(y))])
    rows = np.concatenate([np.flatnonzero(y == sign)[: ROWS_PER_ROUND // 2] for sign in (-1, 1)])
    cost = np.append(np.zeros(signed.shape[1]), -1)
    bounds = [(-1, 1)] * features.shape[1] + [(None, None)] * 2
    while not dual.tick(FIRST_VIOLATION):
        constraints = np.column_stack([-signed[rows], np.ones(len(rows))])
        answer = linprog(cost, constraints, np.zeros(len(rows)), bounds=bounds, options={"time_limit": 30})
        if not answer.success:
            break
        plane = answer.x[:-1]
        smallest = answer.x[-1]
        if smallest < 1e-8:
            raise NotSeparable(rows[np.abs(answer.ineqlin.marginals) > 1e-9])
        margins = signed @ plane
        if margins.min() > smallest / 2:
            return np.asarray(plane[:-1] / spread / margins.min())
        worst = np.setdiff1d(np.argsort(margins)[:ROWS_PER_ROUND], rows)
        if not len(worst):
            break
        rows = np.append(rows, worst)
    return None
