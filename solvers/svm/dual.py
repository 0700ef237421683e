"""One SVM problem and the best answer to it so far."""

import time
from functools import cached_property

import numpy as np

from solvers import kernels, tiles
from solvers.contract import Report
from solvers.kernels import Kernel
from solvers.models import Array, KernelExpansion, LinearModel, Model
from solvers.native.compiler import compiled
from solvers.native.rows import add_row
from solvers.svm.certificate import Certificate, certify, optimality, running_gap


class Dual:
    """Feasible multipliers with their float64 residuals. Solvers propose steps; this keeps the truth."""

    def __init__(self, X: Array, y: Array, kernel: Kernel, tol: float, report: Report) -> None:
        self.y, self.kernel, self.tol = y, kernel, tol
        self.linear = kernel.name == "linear"
        self.centre = kernel.centre(X)
        self.X = X - self.centre if self.linear and self.centre.any() else X
        self.diagonal = kernel.diagonal(self.X)
        self.scale = float(self.diagonal.mean()) or 1.0
        self.beta, self.residual = np.zeros(len(y)), y.copy()
        self.low, self.high = np.zeros(len(y)), np.zeros(len(y))
        self.weights = np.zeros(X.shape[1])
        self.history: list[tuple[float, float]] = []
        self.out_of_time = False
        self._report, self._began = report, time.perf_counter()

    def bound(self, upper: Array) -> None:
        self.low, self.high = np.where(self.y < 0, -upper, 0.0), np.where(self.y > 0, upper, 0.0)

    @property
    def stiffness(self) -> float:
        """How large a term of a score can be, against the margin of 1. It multiplies every rounding error."""
        return float(self.high.max() * self.scale)

    def prepare(self, dtype: type) -> tiles.Points:
        return self.kernel.points(self.X, np.zeros_like(self.centre) if self.linear else self.centre, dtype)

    @cached_property
    def points(self) -> tiles.Points:
        return self.prepare(np.float64)

    @cached_property
    def panels(self) -> tiles.Panels:
        return tiles.pack(self.points, np.arange(len(self.y)))

    def gram(self, rows: Array) -> Array:
        matrix = np.empty((len(rows), len(rows)))
        kernels.fill_gram(self.points, rows, matrix)
        return matrix

    def combine(self, beta: Array) -> Array:
        """The linear weights that multipliers stand for."""
        return _combine(self.X, beta)

    def move(self, beta: Array, weights: Array | None = None) -> None:
        """Adopt new multipliers. Linear weights may come too, if known more exactly than their sum."""
        if self.linear:
            self.weights = self.combine(beta) if weights is None else weights
            self.residual = self.y - self.X @ self.weights
        else:
            changed = np.flatnonzero(beta != self.beta)
            if len(changed) >= np.count_nonzero(beta):
                changed, self.beta, self.residual = np.flatnonzero(beta), np.zeros(len(beta)), self.y.copy()
            kernels.add_expansion(self.panels, self.points, changed, (self.beta - beta)[changed], self.residual)
        self.beta = beta.copy()

    def violation(self) -> float:
        floor, ceiling, _ = optimality(self.beta, self.low, self.high, self.residual)
        return floor - ceiling

    def solved(self) -> bool:
        if not self.violation() <= self.tol:
            return False
        # Linear weights are kept apart from the multipliers, and only the certificate shows that the two agree.
        return not self.linear or self.certify(self.high - self.low)[0].holds(self.tol)

    def tick(self, violation: float) -> bool:
        """Report progress, as the digits of the tolerance reached. Returns True once time is up."""
        digits = np.log(2 / max(violation, self.tol)) / np.log(2 / self.tol)
        self.out_of_time = self._report(max(0.0, float(digits))) or self.out_of_time
        return self.out_of_time

    def record(self, beta: Array, low: Array, high: Array, residual: Array) -> None:
        """Note the gap of a solver's working copy, at moments a tenth further apart each time."""
        if not self.history or self.seconds() > 1.1 * self.history[-1][0]:
            bias = optimality(beta, low, high, residual)[2]
            self.history.append((self.seconds(), running_gap(beta, low, high, residual, bias)))

    def seconds(self) -> float:
        return time.perf_counter() - self._began

    def certify(self, C: Array) -> tuple[Certificate, float]:
        scores = self.y - self.residual
        if self.linear:
            summed = self.combine(self.beta)
            return certify(self.beta, self.y, C, scores, float(self.weights @ self.weights), float(summed @ summed))
        return certify(self.beta, self.y, C, scores, max(0.0, float(self.beta @ scores)))

    def rounding(self) -> float:
        """The error in a linear model's scores from having its origin moved back out of the data."""
        return float(np.finfo(float).eps * np.abs(self.centre) @ np.abs(self.weights))

    def model(self, bias: float) -> Model:
        if self.linear:
            return LinearModel(self.weights, float(bias - self.centre @ self.weights))
        support, kernel = np.flatnonzero(self.beta), self.kernel
        return KernelExpansion(
            self.X[support], self.beta[support], bias, kernel.name, kernel.gamma, kernel.degree, kernel.coef0
        )


@compiled
def _combine(X: Array, beta: Array) -> Array:
    weights = np.zeros(X.shape[1])
    for i in range(len(beta)):
        if beta[i] != 0:
            add_row(weights, beta[i], X, i)
    return weights


@compiled
def project(target: Array, low: Array, high: Array, total: float) -> Array:
    """The nearest point to `target` in the box whose entries sum to `total`.

    It is `clip(target - shift)`. The sum is piecewise linear in the shift: Newton's method, kept in a bracket.
    """
    least, most, shift = np.inf, -np.inf, 0.0
    for i in range(len(target)):
        least, most = min(least, target[i] - high[i]), max(most, target[i] - low[i])
    point = np.empty(len(target))
    for _ in range(200):
        excess, size, free = -total, abs(total), 0
        for i in range(len(target)):
            point[i] = min(max(target[i] - shift, low[i]), high[i])
            excess += point[i]
            size += abs(point[i])
            free += (low[i] < point[i]) & (point[i] < high[i])
        if abs(excess) <= 1e-14 * size:
            break
        least, most = (shift, most) if excess > 0 else (least, shift)
        newton = shift + excess / free if free else np.inf
        shift = newton if least < newton < most else (least + most) / 2
    return point


def rebalance(beta: Array, low: Array, high: Array, total: float = 0.0) -> Array:
    """Restore the box and the sum, moving only free multipliers if they have the room."""
    beta = np.clip(beta, low, high)
    for movable in ((low < beta) & (beta < high), beta != 0, np.ones(len(beta), bool)):
        needed = total - beta[~movable].sum()
        slack = 1e-13 * np.abs(beta).sum()
        if low[movable].sum() - slack <= needed <= high[movable].sum() + slack:
            beta[movable] = project(beta[movable], low[movable], high[movable], needed)
            break
    return beta
