"""Finds which rows of a linear SVM are near the margin, by Newton's method on a hinge with a rounded corner.

With the corner rounded over `width`, a multiplier is its row's residual times C / width, clipped to its
bounds. Each narrowing leaves fewer rows in between, and the number of steps hardly depends on C.
"""

import numpy as np

from solvers.models import Array
from solvers.native.compiler import compiled
from solvers.svm.certificate import optimality
from solvers.svm.dual import Dual, rebalance

WIDEST, NARROWING, NARROWEST = 0.5, 4, 1e-4
STEPS = 15
BAND = 20_000  # rows copied at a time


def narrow(dual: Dual, free_wanted: int) -> None:
    X, low, high = dual.X, dual.low, dual.high
    weights, width = dual.weights.copy(), WIDEST
    pull = dual.residual - optimality(dual.beta, low, high, dual.residual)[2]
    free = np.empty(0, np.intp)
    while True:
        slope = (high - low) / width
        for turn in range(STEPS):
            beta = np.clip(pull * slope, low, high)
            if turn or width == WIDEST:
                free = np.flatnonzero((low < beta) & (beta < high))
            else:
                beta[free] = pull[free] * slope[free]  # most rows in the wider corner follow it as it narrows
            descent = np.append(dual.combine(beta) - weights, beta.sum())
            step = _newton_step(X, free, slope, descent)
            turning = step[:-1]
            along = X @ turning + step[-1]
            length = _line_search(pull, along, slope, low, high, float(weights @ turning), float(turning @ turning))
            weights, pull = weights + length * turning, pull - length * along
            if dual.tick(width) or (turn and length > 0.7 and np.abs(along[free]).max(initial=0) < width):
                break
        if len(free) <= free_wanted or width < NARROWEST or dual.out_of_time:
            break
        width /= NARROWING
    dual.move(rebalance(np.clip(pull * slope, low, high), low, high), weights)
    dual.record(dual.beta, low, high, dual.residual)


def _newton_step(X: Array, free: Array, slope: Array, descent: Array) -> Array:
    curvature = np.diag(np.append(np.ones(X.shape[1]), 1e-6 * slope[0]))
    for start in range(0, len(free), BAND):
        rows = free[start : start + BAND]
        scaled = np.column_stack([X.take(rows, axis=0), np.ones(len(rows))]) * np.sqrt(slope[rows])[:, None]
        curvature += scaled.T @ scaled
    curvature.flat[:: len(curvature) + 1] *= 1 + 1e-12
    return np.linalg.solve(curvature, descent)


@compiled
def _line_search(
    pull: Array, along: Array, slope: Array, low: Array, high: Array, start: float, growth: float
) -> float:
    """Where the objective stops falling along the step. Its derivative is piecewise linear and rising."""
    least, most, length = 0.0, np.inf, 1.0
    for _ in range(30):
        derivative, second = start + length * growth, growth
        for i in range(len(pull)):
            beta = (pull[i] - length * along[i]) * slope[i]
            derivative -= min(max(beta, low[i]), high[i]) * along[i]
            second += slope[i] * along[i] ** 2 if (low[i] < beta) & (beta < high[i]) else 0.0
        least, most = (length, most) if derivative < 0 else (least, length)
        newton = length - derivative / second
        if abs(newton - length) < 0.02 * length:
            return float(newton)
        length = newton if least < newton < most else min((least + most) / 2, 4 * length)
    return least
