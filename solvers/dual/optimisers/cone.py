"""cvxopt's interior-point method, driven by NumPy functions in place of matrices."""

from collections.abc import Callable
from typing import Any

import numpy as np
from cvxopt import matrix, solvers

from solvers.dual.optimisers import active_set
from solvers.dual.optimisers.program import (
    ABSOLUTE_GAP,
    INFEASIBILITY,
    MOST_STEPS,
    RELATIVE_GAP,
    Operator,
    Program,
    Solution,
)
from solvers.dual.state import Dual
from solvers.matrix import Array

OPTIONS = {
    "show_progress": False,
    "abstol": ABSOLUTE_GAP,
    "reltol": RELATIVE_GAP,
    "feastol": INFEASIBILITY,
    "maxiters": MOST_STEPS,
}


def optimise(dual: Dual) -> None:
    """Solve to many digits, on a working set that grows."""
    breadth = dual.size if dual.is_linear else max(active_set.usual_breadth(dual), dual.size // 13)
    active_set.finish(dual, minimise, breadth, exact=True)


def minimise(program: Program, should_stop: Callable[[], bool]) -> Solution | None:
    """The `Minimiser` of `qp`, which no other solver uses."""

    def kktsolver(scaling: dict[str, Any]) -> Callable[[Any, Any, Any], None]:
        inverse = _view(scaling["di"]).copy()
        if not np.isfinite(inverse).all() or should_stop():
            raise ArithmeticError  # cvxopt's signal to return its current iterate
        D = inverse**2
        try:
            newton = program.factor(D)
        except np.linalg.LinAlgError as error:
            raise ArithmeticError from error

        def solve(bx: Any, by: Any, bz: Any) -> None:
            x = _view(bx)
            y = _view(by)
            z = _view(bz)
            x[:], y[:] = newton(x + program.G_transposed(D * z), y)
            z[:] = inverse * (program.G(x) - z)

        return solve

    equality = {}
    if program.total is not None:
        summing = _operator(lambda x: x.sum(keepdims=True), lambda y: np.full(len(program.q), y[0]))
        equality = {"A": summing, "b": matrix([program.total])}
    P = _operator(program.P, program.P)
    G = _operator(program.G, program.G_transposed)
    try:
        with np.errstate(all="ignore"):
            answer = solvers.coneqp(
                P, matrix(program.q), G, matrix(program.h), kktsolver=kktsolver, options=OPTIONS, **equality
            )
    except (ValueError, ArithmeticError):
        return None
    solution = Solution(*(_view(answer[name]) for name in "xsz"))
    return solution if all(np.isfinite(part).all() for part in solution) else None


def _view(vector: Any) -> Array:
    return np.asarray(vector)[:, 0] if len(vector) else np.empty(0)


def _operator(forward: Operator, backward: Operator) -> Callable[..., None]:
    def apply(x: Any, y: Any, alpha: float = 1.0, beta: float = 0.0, trans: str = "N") -> None:
        out = _view(y)
        product = alpha * (forward if trans == "N" else backward)(_view(x))
        out[:] = product + beta * out if beta else product

    return apply
