"""The judge of every SVM solver's answer, in float64."""

from dataclasses import dataclass

import numpy as np

from solvers.models import Array
from solvers.native.compiler import compiled

MOST_IMBALANCE = 1e-9
FINEST_GAP = 1e-7  # relative; rounding in the two objectives allows no finer


@dataclass(frozen=True)
class Certificate:
    """The optimum lies between `objective` (the dual's) and `primal_objective`.

    The primal and the gap are None for a hard margin that the model does not yet achieve.
    """

    objective: float
    primal_objective: float | None
    duality_gap: float | None
    kkt_violation: float
    margin_width: float | None
    on_margin: int
    inside_margin: int
    feasible: bool
    """Whether the multipliers lie in their box and meet the equality, and the model's numbers are all finite.

    Without that, the other fields prove nothing.
    """
    disagreement: float
    """How far a linear model's weights are from those that its multipliers stand for, as a share of the objective."""

    def holds(self, tol: float) -> bool:
        """Whether the answer is proved optimal to the tolerance."""
        return self.feasible and self.kkt_violation <= tol and self.disagreement <= max(tol, FINEST_GAP)


@compiled
def optimality(beta: Array, low: Array, high: Array, residual: Array) -> tuple[float, float, float]:
    """The floor and ceiling that the KKT conditions put on the bias, and the best bias.

    At the optimum the floor is not above the ceiling; any excess is the worst violation.
    """
    floor, ceiling, total, free = -np.inf, np.inf, 0.0, 0
    for i in range(len(beta)):
        can_rise, can_fall = beta[i] < high[i], beta[i] > low[i]
        floor = max(floor, residual[i] if can_rise else -np.inf)
        ceiling = min(ceiling, residual[i] if can_fall else np.inf)
        total += residual[i] if can_rise & can_fall else 0.0
        free += can_rise & can_fall
    return floor, ceiling, total / free if free else (floor + ceiling) / 2


def certify(
    beta: Array, y: Array, C: Array, scores: Array, norm: float, dual_norm: float | None = None
) -> tuple[Certificate, float]:
    """Judge multipliers and a model's scores (without bias), each of shape (rows,). Also returns the bias.

    `norm` is the model's |w|^2. A linear model keeps weights of its own, so it also gives `dual_norm`,
    which is beta' K beta. `C` is infinite for a hard margin.
    """
    alpha = beta * y
    floor, ceiling, bias = optimality(beta, np.where(y < 0, -C, 0.0), np.where(y > 0, C, 0.0), y - scores)
    margins = y * (scores + bias)
    objective = float(alpha.sum() - (norm if dual_norm is None else dual_norm) / 2)
    finite = bool(np.isfinite(margins).all() and np.isfinite([objective, norm]).all())
    in_box = bool(np.all((alpha >= 0) & (alpha <= C)))
    balanced = bool(abs(beta.sum()) <= MOST_IMBALANCE * np.abs(beta).sum())

    def primal(stretch: float) -> float:
        shortfall = 1 - margins * stretch
        short = shortfall > 1e-15
        return float(norm * stretch**2 / 2 + C[short] @ shortfall[short])

    # Any model bounds the optimum from above; stretched to clear its margin, it can do so more tightly.
    nearest = margins[alpha < C].min(initial=1.0)
    bound = min(primal(1.0), primal(1 / nearest) if nearest > 0 else np.inf)
    disagreement = 0.0
    if dual_norm is not None:  # only the gap shows that the weights and the multipliers agree
        disagreement = abs(bound - objective) / objective if objective > 0 else np.inf
    certificate = Certificate(
        objective=objective,
        primal_objective=bound if np.isfinite(bound) else None,
        duality_gap=max(0.0, bound - objective) if np.isfinite(bound) else None,
        kkt_violation=max(0.0, floor - ceiling),
        margin_width=float(2 / np.sqrt(norm)) if norm > 0 else None,
        on_margin=int(np.count_nonzero((alpha > 0) & (alpha < C))),
        inside_margin=int(np.count_nonzero(alpha >= C)),
        feasible=finite and in_box and balanced,
        disagreement=disagreement,
    )
    return certificate, bias


@compiled
def running_gap(beta: Array, low: Array, high: Array, residual: Array, bias: float) -> float:
    """The duality gap as a sum over rows, to which a row that meets its KKT condition adds nothing."""
    gap = 0.0
    for i in range(len(beta)):
        excess = residual[i] - bias
        gap += max((high[i] - beta[i]) * excess, (low[i] - beta[i]) * excess)
    return gap
