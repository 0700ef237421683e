"""From a problem to a certified answer, by any optimiser."""

from collections.abc import Callable

import numpy as np

from solvers.dual import projection
from solvers.dual.optimisers import active_set
from solvers.dual.solution import FINEST_GAP, SvmFit
from solvers.dual.state import OUT_OF_PRECISION, Dual
from solvers.matrix import Array

Optimiser = Callable[[Dual], None]
"""Moves the multipliers towards the optimum. It may return early, where second-order steps would be quicker."""

STIFF = 1e5  # the largest term of a score; below this, the size of the values is not what stops an optimiser
OUT_OF_TIME = "The time limit came first. Raise it, lower C, or scale the features."
STALLED = "The optimiser stalled short of the tolerance. Try another SVM solver, or raise tol."


def solve(dual: Dual, optimiser: Optimiser, tol: float, earlier: SvmFit | None = None) -> SvmFit:
    """Optimise, from `earlier` if given, which answered a neighbouring problem. It converged if it meets `tol`."""
    problem = dual.problem
    if earlier:
        dual.move(_carried_over(dual, earlier))
    elif problem.total:
        dual.move(projection.fill(dual.low, dual.high, problem.total))
    dual.record()
    optimiser(dual)
    active_set.finish(dual)

    certificate, bias = dual.certify(problem)
    converged = certificate.holds(tol) and dual.rounding() <= max(tol, FINEST_GAP)
    history = list(dual.history)
    if certificate.duality_gap is not None:
        history.append((dual.seconds(), certificate.duality_gap))
    return SvmFit(
        model=dual.model(bias),
        converged=converged,
        reason="" if converged else _why_unsolved(dual),
        scores=problem.one_by_row(dual.scores() + bias),
        multipliers=problem.sum_by_row(dual.beta),
        at_bound=problem.sum_by_row(problem.inside_margin(dual.beta)) > 0,
        certificate=certificate,
        history=history,
    )


def _carried_over(dual: Dual, earlier: SvmFit) -> Array:
    """Rows that were inside the margin mostly stay there, so multipliers grow with C."""
    beta = dual.problem.for_variables(earlier.multipliers)
    if earlier.certificate.inside_margin and dual.problem.shift is None:
        beta = beta / (np.abs(beta) / dual.upper).max()
        beta = np.where(np.abs(beta) > dual.upper * (1 - 1e-12), np.sign(beta) * dual.upper, beta)
    return projection.rebalance(beta, dual.low, dual.high, dual.problem.total)


def _why_unsolved(dual: Dual) -> str:
    if dual.out_of_time:
        return OUT_OF_TIME
    uneven = dual.high.max() * dual.diagonal.max() > STIFF
    return OUT_OF_PRECISION if uneven or dual.rounding() > dual.tol else STALLED
