"""Second-order steps on the variables still in doubt: all of `qp`, and the others' way out when they crawl."""

import numpy as np

from solvers.dual.optimisers import costs, interior, program
from solvers.dual.optimisers.costs import MOST_FACTORISED
from solvers.dual.state import Dual
from solvers.matrix import Array

ROUNDS = 25
EXACT_VIOLATION = 1e-8
NEARLY_ALL = 0.7  # a working set of this share may as well be every variable


def cost(dual: Dual, free: int) -> float:
    """Roughly the nanoseconds that `finish` would take, with so many multipliers free."""
    variables = min(dual.size, free + 3 * usual_breadth(dual))
    if interior.in_weight_space(dual, variables):
        return costs.exact_by_weights(variables, dual.X.shape[1])
    return costs.exact_by_multipliers(variables)


def finish(
    dual: Dual, minimise: program.Minimiser = program.minimise, breadth: int | None = None, exact: bool = False
) -> None:
    """Solve exactly on a working set, widening it until every variable meets its KKT condition.

    With `exact`, a round follows for those that meet theirs only to within the tolerance.
    """
    breadth = breadth or usual_breadth(dual)
    for _ in range(ROUNDS):
        if dual.out_of_time:
            return
        if dual.solved():
            if not exact or dual.violation() < EXACT_VIOLATION:
                return
            exact = False
        chosen = _doubtful(dual, breadth)
        by_weights = interior.in_weight_space(dual, len(chosen))
        if not by_weights:
            if len(chosen) > MOST_FACTORISED:
                return
            if len(chosen) > NEARLY_ALL * dual.size and dual.size <= MOST_FACTORISED:
                chosen = np.arange(dual.size)
        interior.solve_for(dual, chosen, minimise)
        dual.record()
        if len(chosen) == dual.size:
            return
        breadth = int(breadth * (2 if by_weights else 1.3))


def usual_breadth(dual: Dual) -> int:
    """How many variables a working set takes from each bound, besides the violators."""
    return max(300, dual.X.shape[1] // 2, dual.size // 100) if dual.is_linear else 150


def _doubtful(dual: Dual, breadth: int) -> Array:
    """The free variables, and of those that can only rise or only fall, the nearest to wanting to."""
    if 3 * breadth >= dual.size:
        return np.arange(dual.size)
    bias = dual.bias()
    at_low = dual.beta == dual.low
    at_high = dual.beta == dual.high
    chosen = ~(at_low | at_high)
    for side, sign in ((at_low, 1), (at_high, -1)):
        candidates = np.flatnonzero(side)
        pull = sign * (dual.residual[candidates] - bias)
        violators = int(np.count_nonzero(pull > 0))
        count = breadth + (violators if dual.is_linear else min(breadth, violators))
        if count < len(candidates):
            candidates = candidates[np.argpartition(-pull, count)[:count]]
        chosen[candidates] = True
    return np.flatnonzero(chosen)
