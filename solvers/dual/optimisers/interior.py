"""Solves the dual exactly on some variables, with the others held still."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from solvers.dual.certificate import optimality
from solvers.dual.optimisers.program import Minimiser, Newton, Program, Solution
from solvers.dual.projection import rebalance
from solvers.dual.state import Dual
from solvers.matrix import Array
from solvers.native import threads

Solve = Callable[[Program], Solution | None]
SMALLEST_THREADED = 1000  # rows of a matrix whose factorisation gains from threads


def in_weight_space(dual: Dual, variables: int) -> bool:
    """Whether a Newton step is smaller among the features than among so many variables."""
    return dual.is_linear and dual.X.shape[1] < variables


def solve_for(dual: Dual, chosen: Array, minimise: Minimiser) -> None:
    """Move the chosen multipliers to their optimum."""
    violation = dual.violation()

    def solve(program: Program) -> Solution | None:
        return minimise(program, lambda: dual.tick(violation))

    if in_weight_space(dual, len(chosen)):
        _solve_for_weights(dual, chosen, solve)
    else:
        _solve_for_multipliers(dual, chosen, solve)


def _solve_for_multipliers(dual: Dual, chosen: Array, solve: Solve) -> None:
    """The box is diagonal, so each step is one Cholesky factorisation of K + D. The program's x is beta / unit."""
    if dual.is_linear:
        dual.move(dual.beta)  # the weights may have been kept apart, and here the residuals must be the multipliers'
    count = len(chosen)
    signs = dual.problem.signs[chosen]
    low = dual.low[chosen]
    high = dual.high[chosen]
    unit = min(1 / dual.scale, float(dual.upper[chosen].max()))
    K = dual.gram(chosen) * unit
    start = dual.beta[chosen] / unit
    upper = dual.upper[chosen] / unit
    gain = dual.residual[chosen] + K @ start
    ridge = 1e-15 * (count + 100) * K.diagonal().max()
    ceiling = signs / upper  # scaled to a bound of 1, or a huge C would set the starting point

    def factor(D: Array) -> Newton:
        return _bordered(K, D[:count] + D[count:] * ceiling**2 + ridge)

    program = Program(
        P=lambda x: K @ x,
        q=-gain,
        G=lambda x: np.concatenate([-signs * x, ceiling * x]),
        G_transposed=lambda z: ceiling * z[count:] - signs * z[:count],
        h=np.repeat([0.0, 1.0], count),
        factor=factor,
        total=float(start.sum()),
    )
    solution = solve(program)
    if solution is None:
        return
    clearance = solution.multipliers[:count]
    shortfall = solution.multipliers[count:] / upper
    total = float(dual.beta[chosen].sum())

    def snapped(clearance: Array, shortfall: Array) -> Iterator[Array]:
        """The iterate put on its bounds; then, as well, with a Newton step on its free multipliers."""
        alpha, free = _snap(signs * solution.x, upper, clearance, shortfall)
        x = signs * alpha
        bounds = np.where(alpha == 0, 0.0, low + high)
        yield rebalance(np.where(free, x * unit, bounds), low, high, total)
        if free.any() and not dual.out_of_time:
            newton = _bordered(K[np.ix_(free, free)], 100 * ridge + 1e-300)
            for _ in range(2):
                x[free] += newton((gain - K @ x)[free], np.array([start.sum() - x.sum()]))[0]
            yield rebalance(np.where(free, x * unit, bounds), low, high, total)

    def improvement(candidate: Array) -> float:
        step = candidate / unit - start
        return float(step @ (dual.residual[chosen] - K @ step / 2))

    def violation(candidate: Array) -> float:
        floor, ceiling, _ = optimality(candidate, low, high, gain - K @ (candidate / unit))
        return floor - ceiling

    # No one way suits all: among near-copies the Newton step leaves the box by far, and under a very large C
    # a multiplier that is tiny beside the largest can still hold its row on the margin.
    candidates = list(snapped(clearance, shortfall))
    if min(map(violation, candidates)) > dual.tol:
        candidates += snapped(clearance / upper, shortfall / upper)

    # Snapping spoils an iterate that was still far from the optimum.
    iterate = rebalance(solution.x * unit, low, high, total)
    good_enough = max(0.0, improvement(iterate)) - 1e-6 * np.abs(solution.x).sum()
    candidates = [each for each in (*candidates, iterate) if improvement(each) >= good_enough]
    if candidates:
        beta = dual.beta.copy()
        beta[chosen] = min(candidates, key=violation)
        dual.move(beta)


def _bordered(K: Array, diagonal: Array | float) -> Newton:
    """The solver of (K + diagonal) x + 1 y = bx, sum(x) = by."""
    system = K.copy()
    system.flat[:: len(K) + 1] += diagonal
    # Only this call gets threads: NumPy and SciPy each have a BLAS, and their idle threads spin against each other.
    with threads.blas_threads(threads.available() if len(K) > SMALLEST_THREADED else 1):
        cholesky = cho_factor(system.T, lower=True, overwrite_a=True, check_finite=False)
    ones = cho_solve(cholesky, np.ones(len(K)), check_finite=False)

    def newton(bx: Array, by: Array) -> tuple[Array, Array]:
        x = cho_solve(cholesky, bx, check_finite=False)
        y = (x.sum() - by) / ones.sum()
        return x - y * ones, y

    return newton


def _solve_for_weights(dual: Dual, chosen: Array, solve: Solve) -> None:
    """The primal, with each step reduced to features x features. The program's x is weights, bias and slacks.

    It costs what Woodbury's identity does on the dual, and its columns can be rescaled, so that one
    of size 1e7 does no harm.
    """
    problem = dual.problem
    count = len(chosen)
    signs = problem.signs[chosen]
    wanted = signs * problem.linear_term[chosen]  # the margin at which a row has no loss
    upper = dual.upper[chosen]
    unit = float(upper.max())
    X = dual.X[chosen]
    spread = np.append(np.sqrt(np.einsum("ij,ij->j", X, X) / count), 1.0)
    spread = np.maximum(spread, min(1.0, 1e-3 / np.sqrt(unit)))
    size = len(spread)
    A = np.column_stack([X, np.ones(count)]) / spread * signs[:, None]
    beta = dual.beta.copy()
    beta[chosen] = 0
    held = np.append(dual.combine(beta), beta.sum() - problem.total) / spread / unit
    curvature = np.append(1 / spread[:-1] ** 2 / unit, 0.0)
    slack_cost = upper / unit
    slack_curvature = np.zeros(count)
    if problem.shift is not None:  # the loss is the slack squared
        slack_cost = np.zeros(count)
        slack_curvature = 1 / (problem.shift[chosen] * unit)

    def factor(D: Array) -> Newton:
        margin = D[:count]
        slack = D[count:] + slack_curvature
        both = margin + slack
        weighted = A * np.sqrt(margin * slack / both)[:, None]
        normal = weighted.T @ weighted
        normal.flat[:: size + 1] += curvature + 1e-14 * normal.diagonal()
        cholesky = cho_factor(normal, check_finite=False)

        def newton(bx: Array, by: Array) -> tuple[Array, Array]:
            plane = cho_solve(cholesky, bx[:size] - (margin / both * bx[size:]) @ A, check_finite=False)
            return np.concatenate([plane, (bx[size:] - margin * (A @ plane)) / both]), by

        return newton

    diagonal_of_P = np.concatenate([curvature, slack_curvature])
    program = Program(
        P=lambda x: diagonal_of_P * x,
        q=np.concatenate([-held, slack_cost]),
        G=lambda x: -np.concatenate([A @ x[:size] + x[size:], x[size:]]),
        G_transposed=lambda z: -np.concatenate([z[:count] @ A, z[:count] + z[count:]]),
        h=np.concatenate([-wanted, np.zeros(count)]),
        factor=factor,
    )
    solution = solve(program)
    if solution is None:
        return
    plane = solution.x[:size]
    if problem.shift is None:
        alpha, free = _snap(
            solution.multipliers[:count] * unit, upper, solution.slacks[:count], solution.slacks[count:]
        )
        if free.any() and not dual.out_of_time:
            # The free rows go exactly onto the margin, and their multipliers give exactly those weights.
            edge = A[free]
            inverse = np.linalg.pinv(edge.T @ edge, rcond=1e-13, hermitian=True)
            exact_plane = plane + inverse @ ((wanted[free] - edge @ plane) @ edge)
            exact_alpha = alpha.copy()
            exact_alpha[free] += edge @ (inverse @ ((curvature * exact_plane - held) * unit - alpha @ A))
            if np.all((exact_alpha >= 0) & (exact_alpha <= upper)):  # among near-copies it can leave the box by far
                plane = exact_plane
                alpha = exact_alpha
    else:
        alpha = np.maximum(wanted - A @ plane, 0) / problem.shift[chosen]
    beta[chosen] = rebalance(alpha * signs, dual.low[chosen], dual.high[chosen], problem.total - float(beta.sum()))
    dual.move(beta, (plane / spread)[:-1])


def _snap(alpha: Array, upper: Array, clearance: Array, shortfall: Array) -> tuple[Array, Array]:
    """Put multipliers on their bounds by complementarity, which holds in any unit. Also says which are free."""
    at_zero = alpha / max(alpha.max(), 1e-300) < clearance
    at_upper = ~at_zero & (1 - alpha / upper < shortfall)
    return np.where(at_zero, 0.0, np.where(at_upper, upper, alpha)), ~(at_zero | at_upper)
