"""The squared-hinge SVM among models built on a few landmark rows, in time that is linear in the rows.

With K the kernel from rows to landmarks and R the landmarks' own, it minimises w'Rw / 2 and the loss of Kw + bias.
That is a linear SVM on Nystrom's features, so it has a dual, with a multiplier for each row, and a certificate.
The method is conjugate gradients, preconditioned by the Hessian of a sample, after Rudi, Carratino and Rosasco
(2017), "FALKON", with the exact line search of Keerthi and DeCoste (2005).
"""

import time
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from solvers import matrix
from solvers.contract import Report
from solvers.dual import solve as exact
from solvers.dual.certificate import certify
from solvers.dual.optimisers import smo
from solvers.dual.problem import DualProblem
from solvers.dual.solution import Certificate, SvmFit
from solvers.dual.state import Dual
from solvers.kernels.kernel import Kernel
from solvers.kernels.sums import Expansions
from solvers.matrix import Array
from solvers.models import KernelExpansion
from solvers.native import threads

PILOT_ROWS = 5  # for each landmark
PILOT_TOLERANCE = 0.1
HESSIAN_ROWS = 8  # for each landmark
HESSIAN_BLOCKS = 4
STALE = 0.03  # the share of the support vectors that may change before the Hessian is made again
STALE_IF_SAMPLED = 0.15
JITTER = 1e-4  # on R's diagonal, since landmarks may be equal
BLOCK_ROWS = 32_768
MOST_STEPS = 200
LINE_STEPS = 20
USUAL_PASSES = 12


def solve(problem: DualProblem, count: int, tol: float, report: Report) -> SvmFit:
    """On `count` landmarks, until the duality gap is within `tol` of the objective."""
    began = time.perf_counter()
    descent = _Descent(problem, count, report)
    history = []
    for _ in range(MOST_STEPS):
        certificate = descent.judge()
        history.append((time.perf_counter() - began, certificate.duality_gap or 0.0))
        is_last = descent.out_of_time or len(history) == MOST_STEPS
        if certificate.holds(tol) or is_last:
            if descent.dtype is np.float64:
                break
            descent.become_exact()
        else:
            descent.step()
    converged = certificate.holds(tol)
    reason = exact.OUT_OF_TIME if descent.out_of_time else exact.STALLED
    kernel = problem.kernel
    model = KernelExpansion(descent.landmarks, descent.weights, descent.bias, kernel.name, kernel.gamma, 1, 0)
    multipliers = descent.multipliers()
    return SvmFit(
        model=model,
        converged=converged,
        reason="" if converged else reason,
        scores=descent.scores + descent.bias,
        multipliers=multipliers,
        at_bound=multipliers != 0,
        certificate=certificate,
        history=history,
    )


class _Step(NamedTuple):
    gradient: Array
    newton: Array
    direction: Array


class _Descent:
    """Weights on the landmarks, with every row's score. It works in float32 until the end is near."""

    def __init__(self, problem: DualProblem, count: int, report: Report) -> None:
        assert problem.shift is not None
        self.problem = problem
        self.costs = 1 / problem.shift
        self.out_of_time = False
        self.dtype: type = np.float32
        self._report = report
        self._passes = 0.0
        self._random = np.random.default_rng(0)
        self.landmarks, pilot_scores = self._pilot(count)
        self._to_landmarks = _kernel_rows(problem.kernel, self.landmarks)
        self._R = self._to_landmarks(self.landmarks) + JITTER * np.eye(len(self.landmarks))
        self._R_factor = cho_factor(self._R, check_finite=False)
        self.weights = cho_solve(self._R_factor, pilot_scores)
        self.scores = self._scores_of(self.weights)
        self.bias = 0.0
        self._settle_bias()
        self._hessian_support: Array | None = None
        self._last: _Step | None = None

    def multipliers(self) -> Array:
        """Each row's shortfall, times its cost and its sign."""
        return self._pulls(self.scores + self.bias)

    def judge(self) -> Certificate:
        """The certificate of the weights as they stand. Also finds the gradient."""
        multipliers = self.multipliers()
        pull = self._summed_over_rows(multipliers)
        curved = self._R @ self.weights
        self._gradient = curved - pull
        dual_norm = float(pull @ cho_solve(self._R_factor, pull))
        return certify(self.problem, multipliers, self.scores, float(self.weights @ curved), dual_norm)[0]

    def become_exact(self) -> None:
        """Score every row afresh, in float64 from now on."""
        self.dtype = np.float64
        self.scores = self._scores_of(self.weights)
        self._settle_bias()

    def step(self) -> None:
        """Along the next conjugate direction, whose last entry is the bias's."""
        support = self.multipliers() != 0
        if self._is_stale(support):
            self._hessian_support = support
            self._hessian_factor = cho_factor(self._hessian(np.flatnonzero(support)), check_finite=False)
            self._last = None
        gradient = np.append(self._gradient, 0)
        newton = -cho_solve(self._hessian_factor, gradient)
        direction = newton
        if self._last:  # Polak and Ribiere's rule
            carried = newton @ (gradient - self._last.gradient) / (self._last.newton @ self._last.gradient)
            direction = newton + max(0, carried) * self._last.direction
        self._last = _Step(gradient, newton, direction)
        along = direction[:-1]
        change = self._scores_of(along)
        curved = self._R @ along
        length = self._line_minimum(change + direction[-1], float(curved @ self.weights), float(curved @ along))
        self.weights = self.weights + length * along
        self.scores += length * change
        self.bias += length * float(direction[-1])
        self._settle_bias()

    def _is_stale(self, support: Array) -> bool:
        """A Hessian of every support vector gives Newton's own steps, so it is kept fresher than a sample's."""
        if self._hessian_support is None:
            return True
        count = np.count_nonzero(support)
        allowed = STALE_IF_SAMPLED if count > HESSIAN_ROWS * len(self.landmarks) else STALE
        return bool(np.count_nonzero(support != self._hessian_support) > allowed * count)

    def _pilot(self, count: int) -> tuple[Array, Array]:
        """Landmarks, drawn mostly from the support vectors of a sample's exact SVM, and its scores of them."""
        problem = self.problem
        assert problem.shift is not None
        size = PILOT_ROWS * count
        sides = [self._random.permutation(np.flatnonzero(problem.signs == sign)) for sign in (-1, 1)]
        rows = np.concatenate([side[: max(count // 2, size * len(side) // len(problem.X))] for side in sides])
        taken = {name: getattr(problem, name)[rows] for name in ("X", "signs", "linear_term", "upper", "shift")}
        dual = Dual(replace(problem, **taken), PILOT_TOLERANCE, lambda share: self._tick(0))
        smo.optimise(dual)
        chances = np.abs(dual.beta) + 0.02 * np.abs(dual.beta).mean() + np.finfo(float).tiny
        chosen = self._random.choice(len(rows), min(count, len(rows)), replace=False, p=chances / chances.sum())
        return problem.X[rows[chosen]], dual.scores()[chosen]

    def _pulls(self, scores: Array) -> Array:
        signs = self.problem.signs
        return np.asarray(signs * self.costs * np.maximum(1 - signs * scores, 0))

    def _line_minimum(self, change: Array, slope: float, curvature: float) -> float:
        """Newton's method on a piecewise quadratic, kept within a bracket. The last two are the regulariser's."""
        start = self.scores + self.bias
        bends = self.costs * change**2
        low, high = -np.inf, np.inf
        length = 0.0
        for _ in range(LINE_STEPS):
            pulls = self._pulls(start + length * change)
            total_slope = slope + length * curvature - pulls @ change
            total_curvature = curvature + bends @ (pulls != 0)
            if not total_curvature or abs(total_slope) <= 1e-12 * (np.abs(pulls) @ np.abs(change)):
                break
            low, high = (length, high) if total_slope < 0 else (low, length)
            length -= total_slope / total_curvature
            if not low <= length <= high:
                length = (low + high) / 2
        return float(length)

    def _settle_bias(self) -> None:
        """At the best bias the multipliers sum to 0, as the dual requires."""
        self.bias += self._line_minimum(np.ones(len(self.scores)), 0, 0)

    def _hessian(self, support: Array) -> Array:
        count = len(self.landmarks)
        sample = self._random.permutation(support)[: HESSIAN_ROWS * count]
        blocks = np.array_split(sample, HESSIAN_BLOCKS)
        products: dict[int, Array] = {}

        def add_block(at: int) -> None:
            rows = blocks[at]
            features = np.vstack([self._to_landmarks(self.problem.X[rows]), np.ones(len(rows))])
            features *= np.sqrt(self.costs[rows] * len(support) / max(1, len(sample)))
            products[at] = features @ features.T
            self._tick(0)

        threads.for_each(HESSIAN_BLOCKS, add_block)
        hessian = np.asarray(sum(products[at] for at in range(HESSIAN_BLOCKS)))
        hessian[:count, :count] += self._R
        hessian[count, count] += JITTER  # in case no row is inside the margin
        hessian.flat[:: count + 2] *= 1 + 1e-10  # against rounding
        return hessian

    def _scores_of(self, weights: Array) -> Array:
        function = _expansion(self.problem.kernel, self.landmarks, weights, self.dtype)
        parts = []
        for block in matrix.blocks(self.problem.X, BLOCK_ROWS):
            parts.append(function(block)[0])
            self._tick(block.shape[0])
        return np.concatenate(parts)

    def _summed_over_rows(self, multipliers: Array) -> Array:
        """K' multipliers."""
        support = np.flatnonzero(multipliers)
        total = np.zeros(len(self.landmarks))
        for start in range(0, len(support), BLOCK_ROWS):
            rows = support[start : start + BLOCK_ROWS]
            function = _expansion(self.problem.kernel, self.problem.X[rows], multipliers[rows], self.dtype)
            total += function(self.landmarks)[0]
            self._tick(len(rows))
        return total

    def _tick(self, rows: int) -> bool:
        self._passes += rows / len(self.problem.X)
        self.out_of_time = self._report(self._passes / np.hypot(self._passes, USUAL_PASSES)) or self.out_of_time
        return self.out_of_time


def _expansion(kernel: Kernel, vectors: Array, coefficients: Array, dtype: type) -> Expansions:
    return Expansions(kernel, vectors, np.arange(len(vectors)), coefficients, np.array([len(vectors)]), dtype)


def _kernel_rows(kernel: Kernel, vectors: Array) -> Expansions:
    """From rows to their kernel with each vector, of shape (vectors, rows)."""
    count = len(vectors)
    return Expansions(kernel, vectors, np.arange(count), np.ones(count), np.ones(count, np.int64))
