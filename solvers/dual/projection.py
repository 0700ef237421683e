"""Puts multipliers back in their box, with the sum that they must have."""

import numpy as np

from solvers.matrix import Array
from solvers.native.compiler import compiled

MOST_STEPS = 200


@compiled
def project(target: Array, low: Array, high: Array, total: float) -> Array:
    """The nearest point to `target` in the box whose entries sum to `total`.

    It is `clip(target - offset)`. The sum is piecewise linear in the offset: Newton's method, kept in a bracket.
    """
    least = np.inf
    most = -np.inf
    for i in range(len(target)):
        least = min(least, target[i] - high[i])
        most = max(most, target[i] - low[i])
    offset = 0.0
    point = np.empty(len(target))
    for _ in range(MOST_STEPS):
        excess = -total
        size = abs(total)
        free = 0
        for i in range(len(target)):
            point[i] = min(max(target[i] - offset, low[i]), high[i])
            excess += point[i]
            size += abs(point[i])
            free += (low[i] < point[i]) & (point[i] < high[i])
        if abs(excess) <= 1e-14 * size:
            break
        if excess > 0:
            least = offset
        else:
            most = offset
        newton = offset + excess / free if free else np.inf
        offset = newton if least < newton < most else (least + most) / 2
    return point


def rebalance(beta: Array, low: Array, high: Array, total: float) -> Array:
    """Restore the box and the sum, moving only free multipliers if they have the room."""
    beta = np.clip(beta, low, high)
    for movable in ((low < beta) & (beta < high), beta != 0, np.ones(len(beta), bool)):
        needed = total - beta[~movable].sum()
        slack = 1e-13 * np.abs(beta).sum()
        if low[movable].sum() - slack <= needed <= high[movable].sum() + slack:
            beta[movable] = project(beta[movable], low[movable], high[movable], needed)
            break
    return beta


def fill(low: Array, high: Array, total: float) -> Array:
    """A feasible point with few nonzeros: the first multipliers go to their bounds until the sum is reached."""
    room = high if total > 0 else -low
    before = np.cumsum(room) - room
    return np.asarray(np.sign(total) * np.clip(abs(total) - before, 0, room))
