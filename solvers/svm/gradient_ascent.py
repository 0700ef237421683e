"""Projected gradient ascent on the dual, with momentum and restarts."""

import numpy as np

from solvers.contract import Problem
from solvers.errors import Declined
from solvers.models import Array
from solvers.native.compiler import compiled
from solvers.svm.base import KernelMachine
from solvers.svm.certificate import optimality
from solvers.svm.dual import Dual, project

MOST_ROWS = 5000
MOST_STEPS = 20_000
MOST_WORK = 2e10  # kernel entries read
LONGEST_STEP = 100  # in widths of the box; far beyond it, rounding in the projection loses the equality


class GradientAscent(KernelMachine):
    """Climbs the SVM's dual objective by projected gradient steps, the simplest method that is correct.
    Choose it to watch an optimiser converge on a small file; smo reaches the same answer sooner.
    """

    name = "gradient-ascent"
    title = "SVM by gradient ascent"
    comfortable_rows = 3000

    def check(self, problem: Problem) -> None:
        super().check(problem)
        if problem.rows > MOST_ROWS:
            raise Declined(
                f"gradient-ascent takes up to {MOST_ROWS:,} rows, and this problem has {problem.rows:,}. "
                "Use smo, which reaches the same optimum."
            )

    def climb(self, dual: Dual) -> None:
        K = dual.gram(np.arange(len(dual.y)))
        beta, residual = dual.beta.copy(), dual.residual.copy()
        earlier, pace = np.stack([beta, residual]), np.array([dual.scale, 1.0])
        steps = int(np.clip(2e7 // K.size, 1, 25))
        for _ in range(int(min(MOST_STEPS, MOST_WORK / K.size)) // steps):
            _ascend(K, dual.y, dual.low, dual.high, beta, residual, earlier, pace, steps)
            floor, ceiling, _ = optimality(beta, dual.low, dual.high, residual)
            dual.record(beta, dual.low, dual.high, residual)
            if dual.tick(floor - ceiling) or not floor - ceiling > dual.tol / 2:
                break
        dual.move(beta)


@compiled
def _ascend(
    K: Array, y: Array, low: Array, high: Array, beta: Array, residual: Array, earlier: Array, pace: Array, steps: int
) -> None:
    """`earlier` holds the previous beta and residual; `pace` the curvature assumed and the momentum's age."""
    curvature, age = pace[0], pace[1]
    flattest = 1 / (LONGEST_STEP * (high - low).max())
    ahead, slope, target = np.empty(len(y)), np.empty(len(y)), np.empty(len(y))
    for _ in range(steps):
        curvature = max(curvature, flattest)
        momentum = (age - 1) / (age + 2)
        for i in range(len(y)):
            ahead[i] = beta[i] + momentum * (beta[i] - earlier[0, i])
            slope[i] = residual[i] + momentum * (residual[i] - earlier[1, i])
            target[i] = ahead[i] + slope[i] / curvature
        trial = project(target, low, high, 0.0)
        for i in range(len(y)):
            target[i] = y[i]
        for j in range(len(y)):
            if trial[j] != 0:
                for i in range(len(y)):
                    target[i] -= trial[j] * K[j, i]
        bend = length = agreement = 0.0
        for i in range(len(y)):
            step = trial[i] - ahead[i]
            bend += step * (slope[i] - target[i])
            length += step * step
            agreement += step * (trial[i] - beta[i])
        if bend > curvature * length:  # the step overshot: back off and try again
            curvature *= 2
            continue
        for i in range(len(y)):
            earlier[0, i], earlier[1, i] = beta[i], residual[i]
            beta[i], residual[i] = trial[i], target[i]
        curvature, age = curvature * 0.98, age + 1 if agreement > 0 else 1.0
    pace[0], pace[1] = curvature, age
