"""The judge of every optimiser's answer, in float64."""

import numpy as np

from solvers.dual.problem import DualProblem
from solvers.dual.solution import Certificate
from solvers.matrix import Array
from solvers.native.compiler import compiled

MOST_IMBALANCE = 1e-9
LEAST_SHORTFALL = 1e-15  # less is rounding, which an infinite C would make infinite


@compiled
def optimality(beta: Array, low: Array, high: Array, residual: Array) -> tuple[float, float, float]:
    """The floor and ceiling that the KKT conditions put on the bias, and the best bias.

    At the optimum the floor is not above the ceiling; any excess is the worst violation.
    """
    floor = -np.inf
    ceiling = np.inf
    total = 0.0
    free = 0
    for i in range(len(beta)):
        can_rise = beta[i] < high[i]
        can_fall = beta[i] > low[i]
        floor = max(floor, residual[i] if can_rise else -np.inf)
        ceiling = min(ceiling, residual[i] if can_fall else np.inf)
        total += residual[i] if can_rise & can_fall else 0.0
        free += can_rise & can_fall
    return floor, ceiling, total / free if free else (floor + ceiling) / 2


@compiled
def running_gap(beta: Array, low: Array, high: Array, residual: Array, bias: float) -> float:
    """The duality gap as a sum over variables, to which one that meets its KKT condition adds nothing."""
    gap = 0.0
    for i in range(len(beta)):
        excess = residual[i] - bias
        gap += max((high[i] - beta[i]) * excess, (low[i] - beta[i]) * excess)
    return gap


def certify(
    problem: DualProblem, beta: Array, scores: Array, norm: float, dual_norm: float | None = None
) -> tuple[Certificate, float]:
    """Judge multipliers and a model's scores (without bias), each of shape (variables,). Also returns the bias.

    `norm` is the model's |w|^2. A linear model keeps weights of its own, so it also gives `dual_norm`,
    which is beta' K beta.
    """
    alpha = beta * problem.signs
    residual = problem.linear_term - scores
    objective = float((problem.linear_term * beta).sum() - (norm if dual_norm is None else dual_norm) / 2)
    if problem.shift is not None:
        residual -= problem.shift * beta
        objective -= float(problem.shift @ beta**2) / 2
    floor, ceiling, bias = optimality(beta, *problem.box(problem.upper), residual)
    margins = problem.signs * (scores + bias)
    primal = _primal_bound(problem, margins, alpha < problem.upper, norm, bias)

    finite = bool(np.isfinite(margins).all() and np.isfinite([objective, norm]).all())
    in_box = bool(np.all((alpha >= 0) & (alpha <= problem.upper)))
    balanced = bool(abs(beta.sum() - problem.total) <= MOST_IMBALANCE * np.abs(beta).sum())
    inside = problem.inside_margin(beta)
    disagreement = 0.0
    if dual_norm is not None and primal != objective:  # only the gap shows that the weights and multipliers agree
        disagreement = abs(primal - objective) / abs(objective) if objective else np.inf
    certificate = Certificate(
        objective=objective,
        primal_objective=primal if np.isfinite(primal) else None,
        duality_gap=max(0.0, primal - objective) if np.isfinite(primal) else None,
        kkt_violation=max(0.0, floor - ceiling),
        margin_width=float(2 / np.sqrt(norm)) if norm > 0 else None,
        on_margin=int(np.count_nonzero((alpha > 0) & ~inside)),
        inside_margin=int(np.count_nonzero(inside)),
        feasible=finite and in_box and balanced,
        disagreement=disagreement,
    )
    return certificate, bias


def _primal_bound(problem: DualProblem, margins: Array, below_bound: Array, norm: float, bias: float) -> float:
    """Any model bounds the optimum from above; stretched to clear its margin, it can do so more tightly."""
    wanted = problem.signs * problem.linear_term

    def primal(stretch: float) -> float:
        shortfall = wanted - margins * stretch
        short = shortfall > LEAST_SHORTFALL
        if problem.shift is None:
            loss = problem.upper[short] @ shortfall[short]
        else:
            loss = np.sum(shortfall[short] ** 2 / problem.shift[short]) / 2
        return float(norm * stretch**2 / 2 + problem.total * bias * stretch + loss)

    if not wanted.min() > 0:  # then stretching takes some rows further from their side
        return primal(1.0)
    nearest = (margins / wanted)[below_bound].min(initial=1.0)
    return min(primal(1.0), primal(1 / nearest)) if nearest > 0 else primal(1.0)
