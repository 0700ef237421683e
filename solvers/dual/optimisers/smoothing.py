"""Finds which rows of a linear SVM are near the margin, by Newton's method on a hinge with a rounded corner.

With the corner rounded over `width`, a multiplier is its row's residual times C / width, clipped to its
bounds. Each narrowing leaves fewer rows in between, and the number of steps hardly depends on C.
"""

import numpy as np

from solvers.dual.projection import rebalance
from solvers.dual.state import Dual
from solvers.matrix import Array
from solvers.native.compiler import compiled

WIDEST = 0.5
NARROWING = 4
NARROWEST = 1e-4
STEPS = 15
BAND = 20_000  # rows copied at a time


def narrow(dual: Dual, most_free: int) -> None:
    """Narrow the corner until no more than so many variables lie in it, and move the dual there."""
    low = dual.low
    high = dual.high
    total = dual.problem.total
    weights = dual.weights.copy()
    pull = dual.residual - dual.bias()
    if len(dual.shift):
        pull += dual.shift * dual.beta
    width = WIDEST
    free = np.empty(0, np.intp)
    while True:
        slope = dual.upper / (width + dual.shift * dual.upper if len(dual.shift) else width)
        for turn in range(STEPS):
            beta = np.clip(pull * slope, low, high)
            if turn or width == WIDEST:
                free = np.flatnonzero((low < beta) & (beta < high))
            else:
                beta[free] = pull[free] * slope[free]  # most rows in the wider corner follow it as it narrows
            descent = np.append(dual.combine(beta) - weights, beta.sum() - total)
            step = _newton_step(dual.X, free, slope, descent)
            weights_step = step[:-1]
            along = dual.X @ weights_step + step[-1]
            start = float(weights @ weights_step + total * step[-1])
            length = _line_search(pull, along, slope, low, high, start, float(weights_step @ weights_step))
            weights = weights + length * weights_step
            pull = pull - length * along
            if dual.tick(width) or (turn and length > 0.7 and np.abs(along[free]).max(initial=0) < width):
                break
        if len(free) <= most_free or width < NARROWEST or dual.out_of_time:
            break
        width /= NARROWING
    dual.move(rebalance(np.clip(pull * slope, low, high), low, high, total), weights)
    dual.record()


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
    least = 0.0
    most = np.inf
    length = 1.0
    for _ in range(30):
        derivative = start + length * growth
        second = growth
        for i in range(len(pull)):
            beta = (pull[i] - length * along[i]) * slope[i]
            derivative -= min(max(beta, low[i]), high[i]) * along[i]
            second += slope[i] * along[i] ** 2 if (low[i] < beta) & (beta < high[i]) else 0.0
        if derivative < 0:
            least = length
        else:
            most = length
        newton = length - derivative / second
        if abs(newton - length) < 0.02 * length:
            return float(newton)
        length = newton if least < newton < most else min((least + most) / 2, 4 * length)
    return least
