"""What the SVM solvers share: their parameters, and the problem that they state."""

from abc import abstractmethod
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from solvers.algorithms.svm import separability
from solvers.contract import BatchSolver, Fit, Problem, Report, parameter
from solvers.dual.problem import DualProblem
from solvers.dual.solution import SvmFit
from solvers.dual.solve import solve
from solvers.dual.state import Dual
from solvers.errors import Declined, NotSeparable
from solvers.kernels.kernel import Kernel
from solvers.matrix import Array

NARROWEST = 1e8  # an objective this far above the data's scale means a margin too thin to compute
HARD_TOLERANCE = 1e-6  # a hard margin is wanted for its exact support vectors
C_HELP = "The cost of a row inside the margin. Higher fits the training rows more tightly."
LOSS_HELP = "How that cost grows with a row's shortfall. Squared, it ranks rows better, and makes more support vectors."
TOL_HELP = "Stop when no optimality (KKT) condition is violated by more than this."
Loss = Literal["hinge", "squared-hinge"]


class Definition(NamedTuple):
    """What a solver's parameters come to."""

    kernel: Kernel
    C: float
    """Infinite for a hard margin."""
    loss: Loss
    tol: float

    def problem(self, X: Array, y: Array, sample_weight: Array) -> DualProblem:
        """The dual, on rows with labels of -1 and +1."""
        costs = self.C * sample_weight
        if self.loss == "hinge" or np.isinf(self.C):
            return DualProblem(X, self.kernel, signs=y, linear_term=y, upper=costs)
        return DualProblem(X, self.kernel, signs=y, linear_term=y, upper=np.full(len(y), np.inf), shift=0.5 / costs)


class SupportVectorMachine(BatchSolver):
    """The hinge loss or its square, with a bias that is not penalised."""

    @abstractmethod
    def definition(self) -> Definition:
        """The kernel, cost, loss and tolerance."""

    @abstractmethod
    def optimise(self, dual: Dual) -> None:
        """The solver's `Optimiser`."""

    def fit(self, X: Array, y: Array, sample_weight: Array, report: Report) -> Fit:
        return self._solve(X, y, sample_weight, report, None)

    def refit(self, X: Array, y: Array, sample_weight: Array, report: Report, earlier: Fit) -> Fit:
        return self._solve(X, y, sample_weight, report, earlier if isinstance(earlier, SvmFit) else None)

    def _solve(self, X: Array, y: Array, sample_weight: Array, report: Report, earlier: SvmFit | None) -> SvmFit:
        definition = self.definition()
        problem = definition.problem(X, y, sample_weight)
        tol = definition.tol
        if np.isfinite(definition.C):
            return solve(Dual(problem, tol, report), self.optimise, tol, earlier)
        return self._solve_hard(Dual(problem, min(tol, HARD_TOLERANCE), report), tol)

    def _solve_hard(self, dual: Dual, tol: float) -> SvmFit:
        known = separability.examine(dual)
        dual.limit(known.bound)
        fit = solve(dual, self.optimise, tol)
        too_thin = fit.certificate.objective * dual.scale > NARROWEST
        if too_thin and not (fit.converged or known.proved):
            raise NotSeparable(np.argsort(-np.abs(fit.multipliers))[: NotSeparable.SHOWN])
        return fit


class KernelMachine(SupportVectorMachine):
    """An SVM solver that takes any kernel."""

    kernel: Literal["rbf", "laplace", "linear", "poly"] = parameter(
        "rbf", "The boundary: any smooth curve (rbf), with corners (laplace), straight (linear) or polynomial (poly)."
    )
    margin: Literal["soft", "hard"] = parameter("soft", "A soft margin allows mistakes; a hard one allows none.")
    C: float = parameter(1.0, C_HELP, ge=1e-9, le=1e9, search=[0.125, 0.5, 2, 8, 32, 128], when={"margin": ["soft"]})
    loss: Loss = parameter("hinge", LOSS_HELP, when={"margin": ["soft"]})
    gamma: float | None = parameter(
        None,
        "Higher lets the boundary bend more sharply. By default 1 / the summed variances (laplace: deviations).",
        ge=1e-30,
        le=1e30,
        when={"kernel": ["rbf", "laplace", "poly"]},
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
        return self.model_copy(update={"gamma": _usual_gamma(X, self.kernel)})

    def search_space(self, X: Array) -> dict[str, list[Any]]:
        space = super().search_space(X)
        if self.kernel != "linear":
            usual = _usual_gamma(X, self.kernel)
            powers = (-2, -1, 0, 1, 2) if self.kernel != "poly" else (-2, -1, 0)
            space["gamma"] = [float(f"{usual * 4.0**power:.2g}") for power in powers]
        return space

    def definition(self) -> Definition:
        kernel = Kernel(self.kernel, self.gamma or 1.0, self.degree, self.coef0)
        return Definition(kernel, np.inf if self.margin == "hard" else self.C, self.loss, self.tol)


def _usual_gamma(X: Array, kernel: str) -> float:
    """One over the sum of the columns' variances, or for the city-block distance of their deviations."""
    centred = X - X[0]  # exact for a constant column, and keeps the squares from cancelling
    if kernel == "laplace":
        spread = float(centred.std(axis=0).sum())
    else:
        spread = float(np.einsum("ij,ij->", centred, centred) / len(X) - np.sum(centred.mean(axis=0) ** 2))
    return 1 / spread if spread > 1e-300 else 1.0
