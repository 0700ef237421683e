"""One problem and the best answer to it so far."""

import time
from dataclasses import replace
from functools import cached_property

import numpy as np

from solvers.contract import Report
from solvers.dual.certificate import certify, optimality, running_gap
from solvers.dual.problem import DualProblem
from solvers.dual.solution import Certificate
from solvers.errors import Declined
from solvers.kernels import sums, tiles
from solvers.kernels.kernel import centre
from solvers.kernels.points import prepare
from solvers.matrix import Array
from solvers.models import KernelExpansion, LinearModel, Model
from solvers.native.compiler import compiled
from solvers.native.rows import add_row

LARGEST_KERNEL = 1e150  # its square is still a float
STIFFEST = 1e11  # past this, float64 rounding in a kernel sum rivals the tolerance
FIRST_VIOLATION = 2.0  # of two classes, with every multiplier at 0
LARGE_SHORTFALL = 4
OUT_OF_PRECISION = (
    "The values are too large or too uneven for floating-point numbers to reach the tolerance. "
    "Scale the features, or lower C, gamma or the degree."
)


class Dual:
    """Multipliers with their float64 residuals. Optimisers propose steps; this keeps the truth.

    `beta`, its bounds `low` and `high`, and the `residual`, which is the objective's gradient, are of shape
    (variables,). `X` has the row behind each variable. With a linear kernel the `weights` are kept too.
    """

    def __init__(self, problem: DualProblem, tol: float, report: Report) -> None:
        kernel = problem.kernel
        self.problem = problem
        self.tol = tol
        self.size = len(problem.signs)
        self.is_linear = kernel.name == "linear"
        # Under a sum of 0, moving the origin changes only a linear model's bias.
        may_move = kernel.ignores_origin or (self.is_linear and not problem.total)
        self.origin = centre(problem.X) if may_move else np.zeros(problem.X.shape[1])
        self.X = problem.for_variables(problem.X)
        if self.is_linear and self.origin.any():
            self.X = self.X - self.origin
        self.diagonal = kernel.diagonal(self.X)
        if not self.diagonal.max() < LARGEST_KERNEL:
            raise Declined(f"The kernel's values overflow. {OUT_OF_PRECISION}")
        self.shift = np.empty(0)
        """The problem's; empty if it has none, which compiled code can test."""
        if problem.shift is not None:
            self.shift = problem.shift
            self.diagonal = self.diagonal + problem.shift
        self.scale = float(self.diagonal.mean()) or 1.0
        self.beta = np.zeros(self.size)
        self.residual = problem.linear_term.copy()
        self.weights = np.zeros(self.X.shape[1])
        self.limit(np.inf)
        self.history: list[tuple[float, float]] = []
        self.out_of_time = False
        self._report = report
        self._began = time.perf_counter()

    def limit(self, largest: float) -> None:
        """Set the finite box in which optimisers work, given that no optimal multiplier exceeds `largest`."""
        upper = np.minimum(self.problem.implied_upper(), largest)
        if not self.is_linear or np.isinf(upper).any():
            upper = np.minimum(upper, STIFFEST / self.scale)
        self.upper = upper
        self.low, self.high = self.problem.box(upper)

    @property
    def stiffness(self) -> float:
        """How large a term of a score can be, against a margin of 1. It multiplies every rounding error."""
        if len(self.shift):  # the box is then far wider than any multiplier, which is a row's shortfall over its shift
            return float(min(self.high.max(), LARGE_SHORTFALL / self.shift.min()) * self.scale)
        return float(self.high.max() * self.scale)

    def points_as(self, dtype: type) -> tiles.Points:
        """The rows, for the tile routine."""
        origin = np.zeros_like(self.origin) if self.is_linear else self.origin
        return prepare(self.problem.kernel, self.X, origin, dtype)

    @cached_property
    def points(self) -> tiles.Points:
        return self.points_as(np.float64)

    @cached_property
    def panels(self) -> tiles.Panels:
        return tiles.pack(self.points, np.arange(self.size))

    def gram(self, variables: Array) -> Array:
        """K + shift, for some of the variables."""
        gram = np.empty((len(variables), len(variables)))
        sums.fill_gram(self.points, variables, gram)
        if len(self.shift):
            gram.flat[:: len(gram) + 1] += self.shift[variables]
        return gram

    def combine(self, beta: Array) -> Array:
        """The linear weights that multipliers stand for."""
        return _combine(self.X, beta)

    def move(self, beta: Array, weights: Array | None = None) -> None:
        """Adopt new multipliers. Linear weights may come too, if known more exactly than their sum."""
        if self.is_linear:
            self.weights = self.combine(beta) if weights is None else weights
            self.residual = self.problem.linear_term - self.X @ self.weights
            step = beta
        else:
            if np.count_nonzero(beta != self.beta) >= np.count_nonzero(beta):  # starting afresh is no more work
                self.beta = np.zeros(self.size)
                self.residual = self.problem.linear_term.copy()
            step = beta - self.beta
            changed = np.flatnonzero(step)
            sums.add_expansion(self.panels, self.points, changed, -step[changed], self.residual)
        if len(self.shift):
            self.residual -= self.shift * step
        self.beta = beta.copy()

    def scores(self) -> Array:
        """Of the row behind each variable, without the bias."""
        scores = self.problem.linear_term - self.residual
        if len(self.shift):
            scores -= self.shift * self.beta
        return np.asarray(scores)

    def violation(self) -> float:
        """Of the KKT conditions, at its worst."""
        floor, ceiling, _ = optimality(self.beta, self.low, self.high, self.residual)
        return floor - ceiling

    def bias(self) -> float:
        """The one that best meets the KKT conditions."""
        return optimality(self.beta, self.low, self.high, self.residual)[2]

    def solved(self) -> bool:
        """Whether the multipliers are optimal within the working box."""
        if not self.violation() <= self.tol:
            return False
        if not self.is_linear:
            return True
        # Linear weights are kept apart from the multipliers, and only the certificate shows that the two agree.
        boxed = self.problem if len(self.shift) else replace(self.problem, upper=self.upper)
        return self.certify(boxed)[0].holds(self.tol)

    def tick(self, violation: float, effort: float = 0) -> bool:
        """Report progress, as the digits of the tolerance reached. Returns True once time is up.

        The violation may not fall until late, so the `effort` counts too: the work done, over what is usual.
        """
        digits = np.log(FIRST_VIOLATION / max(violation, self.tol)) / np.log(FIRST_VIOLATION / self.tol)
        self.out_of_time = self._report(max(float(digits), effort / float(np.hypot(1, effort)))) or self.out_of_time
        return self.out_of_time

    def record(self) -> None:
        """Note the gap in the history."""
        self.record_copy(self.beta, self.low, self.high, self.residual)

    def record_copy(self, beta: Array, low: Array, high: Array, residual: Array) -> None:
        """Note the gap of an optimiser's working copy, at moments a tenth further apart each time."""
        if not self.history or self.seconds() > 1.1 * self.history[-1][0]:
            bias = optimality(beta, low, high, residual)[2]
            self.history.append((self.seconds(), running_gap(beta, low, high, residual, bias)))

    def seconds(self) -> float:
        """Since the start."""
        return time.perf_counter() - self._began

    def certify(self, problem: DualProblem) -> tuple[Certificate, float]:
        """The certificate of the multipliers as an answer to `problem`, and the bias."""
        scores = self.scores()
        if self.is_linear:
            summed = self.combine(self.beta)
            return certify(problem, self.beta, scores, float(self.weights @ self.weights), float(summed @ summed))
        return certify(problem, self.beta, scores, max(0.0, float(self.beta @ scores)))

    def rounding(self) -> float:
        """The error in a linear model's scores from having its origin moved back out of the data."""
        return float(np.finfo(float).eps * np.abs(self.origin) @ np.abs(self.weights))

    def model(self, bias: float) -> Model:
        """The model that the multipliers stand for."""
        if self.is_linear:
            return LinearModel(self.weights, float(bias - self.origin @ self.weights))
        kernel = self.problem.kernel
        coefficients = self.problem.sum_by_row(self.beta)
        support = np.flatnonzero(coefficients)
        vectors = self.problem.X[support]
        return KernelExpansion(
            vectors, coefficients[support], bias, kernel.name, kernel.gamma, kernel.degree, kernel.coef0
        )


@compiled
def _combine(X: Array, beta: Array) -> Array:
    weights = np.zeros(X.shape[1])
    for i in range(len(beta)):
        if beta[i] != 0:
            add_row(weights, beta[i], X, i)
    return weights
