"""An SVM's answer, and the proof that comes with it. Nothing here is compiled, so it is quick to import."""

from dataclasses import dataclass

from solvers.contract import Fit
from solvers.matrix import Array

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


@dataclass(frozen=True, kw_only=True)
class SvmFit(Fit):
    """A solved dual. Its arrays are of shape (rows,)."""

    scores: Array
    multipliers: Array
    """Each row's coefficient in the model: its alpha times its sign. A support vector's is not 0."""
    at_bound: Array
    """Whether a row is inside the margin, as under the hinge it is when its multiplier is as large as it may be."""
    certificate: Certificate
    history: list[tuple[float, float]]
    """Seconds since the start, and the duality gap then."""


def svm_fits(fits: list[Fit]) -> list[SvmFit]:
    """The fits of a task's parts, if every one is an SVM's; otherwise none."""
    found = [fit for fit in fits if isinstance(fit, SvmFit)]
    return found if len(found) == len(fits) else []
