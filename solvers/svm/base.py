"""What the SVM solvers share: their parameters, and all of a fit but the climb itself."""

from abc import abstractmethod
from typing import Any, Literal, Self

import numpy as np

from solvers.contract import BatchSolver, Fit, Problem, Report, parameter
from solvers.errors import Declined, NotSeparable
from solvers.kernels import Kernel
from solvers.models import Array
from solvers.svm import active_set, separability
from solvers.svm.certificate import FINEST_GAP
from solvers.svm.dual import Dual, rebalance

STIFF = 1e5  # the largest term of a score; below this, the size of the values is not what stops a solver
STIFFEST = 1e11  # past this, float64 rounding in a kernel sum rivals the tolerance
NARROWEST = 1e8  # an objective this far above the data's scale means a margin too thin to compute
HARD_TOLERANCE = 1e-6  # a hard margin is wanted for its exact support vectors
C_HELP = "The cost of a row inside the margin. Higher fits the training rows more tightly."
TOL_HELP = "Stop when no optimality (KKT) condition is violated by more than this."
OUT_OF_TIME = "The time limit came first. Raise it, lower C, or scale the features."
OUT_OF_PRECISION = (
    "The values are too large or too uneven for floating-point numbers to reach the tolerance. "
    "Scale the features, or lower C, gamma or the degree."
)
STALLED = "The optimiser stalled short of the tolerance. Try another SVM solver, or raise tol."


class SupportVectorMachine(BatchSolver):
    @abstractmethod
    def climb(self, dual: Dual) -> None:
        """Move the multipliers towards the optimum. Return early where a second-order step would be quicker."""

    @abstractmethod
    def definition(self) -> tuple[Kernel, float, float]:
        """The kernel, C (infinite for a hard margin) and the tolerance."""

    def fit(self, X: Array, y: Array, weights: Array, report: Report) -> Fit:
        return self._solve(X, y, weights, report, None)

    def refit(self, X: Array, y: Array, weights: Array, report: Report, earlier: Fit) -> Fit:
        return self._solve(X, y, weights, report, earlier)

    def _solve(self, X: Array, y: Array, weights: Array, report: Report, earlier: Fit | None) -> Fit:
        kernel, cost, tol = self.definition()
        hard, C = np.isinf(cost), cost * weights
        dual = Dual(X, y, kernel, min(tol, HARD_TOLERANCE) if hard else tol, report)
        if not dual.diagonal.max() < 1e150:
            raise Declined(f"The kernel's values overflow. {OUT_OF_PRECISION}")
        known = separability.examine(dual) if hard else separability.Separability()
        upper = np.minimum(C, known.bound)
        if not dual.linear or np.isinf(upper).any():
            upper = np.minimum(upper, STIFFEST / dual.scale)
        dual.bound(upper)
        if earlier and earlier.multipliers is not None and not hard:
            dual.move(_carried_over(dual, earlier))
        dual.record(dual.beta, dual.low, dual.high, dual.residual)
        self.climb(dual)
        active_set.finish(dual)

        certificate, bias = dual.certify(C)
        gap = certificate.duality_gap
        converged = certificate.holds(tol) and dual.rounding() <= max(tol, FINEST_GAP)
        too_thin = certificate.objective * dual.scale > NARROWEST
        if hard and too_thin and not (converged or known.proved):
            raise NotSeparable(np.argsort(-np.abs(dual.beta))[: NotSeparable.SHOWN])
        return Fit(
            model=dual.model(bias),
            converged=converged,
            reason="" if converged else _why_unsolved(dual),
            scores=y - dual.residual + bias,
            multipliers=dual.beta,
            certificate=certificate,
            history=dual.history + ([] if gap is None else [(dual.seconds(), gap)]),
        )


def _why_unsolved(dual: Dual) -> str:
    if dual.out_of_time:
        return OUT_OF_TIME
    uneven = dual.high.max() * dual.diagonal.max() > STIFF
    return OUT_OF_PRECISION if uneven or dual.rounding() > dual.tol else STALLED


def _carried_over(dual: Dual, earlier: Fit) -> Array:
    """Rows that were inside the margin mostly stay there, so multipliers grow with C."""
    assert earlier.multipliers is not None
    beta, upper = earlier.multipliers, dual.high - dual.low
    if earlier.certificate and earlier.certificate.inside_margin:
        beta = beta / (np.abs(beta) / upper).max()
        beta = np.where(np.abs(beta) > upper * (1 - 1e-12), dual.high + dual.low, beta)
    return rebalance(beta, dual.low, dual.high)


class KernelMachine(SupportVectorMachine):
    kernel: Literal["rbf", "linear", "poly"] = parameter(
        "rbf", "The shape of the boundary: any smooth curve (rbf), straight (linear) or polynomial (poly)."
    )
    margin: Literal["soft", "hard"] = parameter("soft", "A soft margin allows mistakes; a hard one allows none.")
    C: float = parameter(1.0, C_HELP, ge=1e-9, le=1e9, search=[0.125, 0.5, 2, 8, 32, 128], when={"margin": ["soft"]})
    gamma: float | None = parameter(
        None,
        "Higher lets the boundary bend more sharply. By default 1 / (features × mean variance).",
        ge=1e-30,
        le=1e30,
        when={"kernel": ["rbf", "poly"]},
    )
    degree: int = parameter(3, "The polynomial's degree.", ge=1, le=10, when={"kernel": ["poly"]})
    coef0: float = parameter(1.0, "The weight of lower-degree terms.", ge=0, le=1e6, when={"kernel": ["poly"]})
    tol: float = parameter(1e-3, TOL_HELP, ge=1e-10, le=0.5)

    def check(self, problem: Problem) -> None:
        if problem.weighted and self.margin == "hard":
            raise Declined("A hard margin has no loss to weight. Turn class weights off, or use a soft margin.")

    def resolve(self, X: Array) -> Self:
        if self.gamma is not None or self.kernel == "linear":
            return self
        centred = X - X[0]  # exact for a constant column, and keeps the squares from cancelling
        variance = float(np.einsum("ij,ij->", centred, centred) / len(X) - np.sum(centred.mean(axis=0) ** 2))
        return self.model_copy(update={"gamma": 1 / variance if variance > 1e-300 else 1.0})

    def search_space(self, X: Array) -> dict[str, list[Any]]:
        space = super().search_space(X)
        if self.kernel != "linear":
            usual = self.model_copy(update={"gamma": None}).resolve(X).gamma or 1.0
            powers = (-2, -1, 0, 1, 2) if self.kernel == "rbf" else (-2, -1, 0)
            space["gamma"] = [float(f"{usual * 4.0**power:.2g}") for power in powers]
        return space

    def definition(self) -> tuple[Kernel, float, float]:
        kernel = Kernel(self.kernel, self.gamma or 1.0, self.degree, self.coef0)
        return kernel, np.inf if self.margin == "hard" else self.C, self.tol
