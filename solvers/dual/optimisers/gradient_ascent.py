"""Projected gradient ascent, with momentum and restarts."""

from typing import NamedTuple

import numpy as np

from solvers.dual.certificate import optimality
from solvers.dual.projection import project
from solvers.dual.state import Dual
from solvers.kernels.tiles import aligned_zeros
from solvers.matrix import Array
from solvers.native.compiler import compiled

MOST_STEPS = 20_000
MOST_WORK = 2e10  # kernel entries read
WORK_PER_REPORT = 2e7
MOST_STEPS_PER_REPORT = 25
LONGEST_STEP = 100  # in widths of the box; far beyond it, rounding in the projection loses the equality


class _Point(NamedTuple):
    beta: Array
    residual: Array


def optimise(dual: Dual) -> None:
    """Climb with the whole kernel matrix in memory."""
    K = dual.gram(np.arange(dual.size))
    problem = dual.problem
    now = _Point(dual.beta.copy(), dual.residual.copy())
    earlier = _Point(dual.beta.copy(), dual.residual.copy())
    curvature = dual.scale
    age = 1.0
    steps = int(np.clip(WORK_PER_REPORT // K.size, 1, MOST_STEPS_PER_REPORT))
    for _ in range(int(min(MOST_STEPS, MOST_WORK / K.size)) // steps):
        curvature, age = _ascend(
            K, problem.linear_term, dual.low, dual.high, float(problem.total), now, earlier, curvature, age, steps
        )
        floor, ceiling, _ = optimality(now.beta, dual.low, dual.high, now.residual)
        dual.record_copy(now.beta, dual.low, dual.high, now.residual)
        if dual.tick(floor - ceiling) or not floor - ceiling > dual.tol / 2:
            break
    dual.move(now.beta)


@compiled
def _ascend(
    K: Array,
    linear_term: Array,
    low: Array,
    high: Array,
    total: float,
    now: _Point,
    earlier: _Point,
    curvature: float,
    age: float,
    steps: int,
) -> tuple[float, float]:
    """Move both points on. Returns the curvature assumed, and the steps since the momentum was last dropped."""
    size = len(low)
    flattest = 1 / (LONGEST_STEP * (high - low).max())
    ahead = np.empty(size)
    slope = np.empty(size)
    target = np.empty(size)
    residual = aligned_zeros(size, low)  # it is read and written for every support vector
    for _ in range(steps):
        curvature = max(curvature, flattest)
        momentum = (age - 1) / (age + 2)
        for i in range(size):
            ahead[i] = now.beta[i] + momentum * (now.beta[i] - earlier.beta[i])
            slope[i] = now.residual[i] + momentum * (now.residual[i] - earlier.residual[i])
            target[i] = ahead[i] + slope[i] / curvature
        trial = project(target, low, high, total)
        for i in range(size):
            residual[i] = linear_term[i]
        for j in range(size):
            if trial[j] != 0:
                for i in range(size):
                    residual[i] -= trial[j] * K[j, i]
        bend = 0.0
        length = 0.0
        agreement = 0.0
        for i in range(size):
            step = trial[i] - ahead[i]
            bend += step * (slope[i] - residual[i])
            length += step * step
            agreement += step * (trial[i] - now.beta[i])
        if bend > curvature * length:  # the step overshot: back off and try again
            curvature *= 2
            continue
        for i in range(size):
            earlier.beta[i] = now.beta[i]
            earlier.residual[i] = now.residual[i]
            now.beta[i] = trial[i]
            now.residual[i] = residual[i]
        curvature *= 0.98
        age = age + 1 if agreement > 0 else 1.0
    return curvature, age
