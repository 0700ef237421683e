"""Second-order steps on the rows still in doubt: all of `qp`, and the others' way out when they crawl."""

import numpy as np

from solvers.models import Array
from solvers.svm import interior, program
from solvers.svm.certificate import optimality
from solvers.svm.dual import Dual

MOST_ROWS = 8000  # a factorisation of this size takes seconds and 512 MB
ROUNDS = 25
STEPS_PER_ROUND = 20


def cost(dual: Dual, free: int) -> float:
    """Roughly the nanoseconds that `finish` would take, with so many multipliers free."""
    rows, features = min(len(dual.y), free + 3 * usual_breadth(dual)), dual.X.shape[1]
    if interior.in_weight_space(dual, rows):
        step = rows * (300 + features**2 / 30)
    else:
        step = rows**3 / 100 + 10 * rows**2 if rows <= MOST_ROWS else np.inf
    return float(2 * STEPS_PER_ROUND * (step + 400_000))


def finish(
    dual: Dual, minimise: program.Minimiser = program.minimise, breadth: int | None = None, exact: bool = False
) -> None:
    """Solve exactly on a working set, widening it until every row meets its KKT condition.

    With `exact`, a round follows for the rows that meet theirs only to within the tolerance.
    """
    breadth = breadth or usual_breadth(dual)
    for _ in range(ROUNDS):
        if dual.out_of_time:
            return
        if dual.solved():
            if not exact or dual.violation() < 1e-8:
                return
            exact = False
        rows = _doubtful_rows(dual, breadth)
        by_weights = interior.in_weight_space(dual, len(rows))
        if len(rows) > MOST_ROWS and not by_weights:
            return
        if not by_weights and 0.7 * len(dual.y) < len(rows) and len(dual.y) <= MOST_ROWS:
            rows = np.arange(len(dual.y))
        interior.solve_rows(dual, rows, minimise)
        dual.record(dual.beta, dual.low, dual.high, dual.residual)
        if len(rows) == len(dual.y):
            return
        breadth = int(breadth * (2 if by_weights else 1.3))


def usual_breadth(dual: Dual) -> int:
    return max(300, dual.X.shape[1] // 2, len(dual.y) // 100) if dual.linear else 150


def _doubtful_rows(dual: Dual, breadth: int) -> Array:
    """The free rows, and of those that can only rise or only fall, the nearest to wanting to."""
    if 3 * breadth >= len(dual.y):
        return np.arange(len(dual.y))
    bias = optimality(dual.beta, dual.low, dual.high, dual.residual)[2]
    rising, falling = dual.beta == dual.low, dual.beta == dual.high
    chosen = ~(rising | falling)
    for side, sign in ((rising, 1), (falling, -1)):
        rows = np.flatnonzero(side)
        pull = sign * (dual.residual[rows] - bias)
        violators = int(np.count_nonzero(pull > 0))
        count = breadth + (violators if dual.linear else min(breadth, violators))
        chosen[rows if count >= len(rows) else rows[np.argpartition(-pull, count)[:count]]] = True
    return np.flatnonzero(chosen)
