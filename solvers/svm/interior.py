"""Solves the SVM exactly on a set of rows, with the other multipliers held still."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from solvers.models import Array
from solvers.native import threads
from solvers.svm.certificate import optimality
from solvers.svm.dual import Dual, rebalance
from solvers.svm.program import Minimiser, Newton, Program, Solution

Solve = Callable[[Program], Solution | None]


def in_weight_space(dual: Dual, rows: int) -> bool:
    """Whether a Newton step is smaller among the features than among the rows."""
    return dual.linear and dual.X.shape[1] < rows


def solve_rows(dual: Dual, rows: Array, minimise: Minimiser) -> None:
    """Move the multipliers of `rows` to their optimum."""
    violation = dual.violation()

    def solve(program: Program) -> Solution | None:
        return minimise(program, lambda: dual.tick(violation))

    if in_weight_space(dual, len(rows)):
        _solve_for_weights(dual, rows, solve)
    else:
        _solve_for_multipliers(dual, rows, solve)


def _solve_for_multipliers(dual: Dual, rows: Array, solve: Solve) -> None:
    """The box is diagonal, so each step is one Cholesky factorisation of K + D."""
    if dual.linear:
        dual.move(dual.beta)  # the weights may have been kept apart, and here the residuals must be the multipliers'
    y, low, high, count = dual.y[rows], dual.low[rows], dual.high[rows], len(rows)
    unit = min(1 / dual.scale, float((high - low).max()))
    K, start, upper = dual.gram(rows) * unit, dual.beta[rows] / unit, (high - low) / unit
    gain = dual.residual[rows] + K @ start
    ridge = 1e-15 * (count + 100) * K.diagonal().max()
    ceiling = y / upper  # scaled to a bound of 1, or a huge C would set the starting point

    def factor(D: Array) -> Newton:
        return _bordered(K, D[:count] + D[count:] * ceiling**2 + ridge)

    program = Program(
        P=lambda x: K @ x,
        q=-gain,
        G=lambda x: np.concatenate([-y * x, ceiling * x]),
        G_transposed=lambda z: ceiling * z[count:] - y * z[:count],
        h=np.repeat([0.0, 1.0], count),
        factor=factor,
        total=float(start.sum()),
    )
    if (solution := solve(program)) is None:
        return
    clearance, shortfall = solution.multipliers[:count], solution.multipliers[count:] / upper
    total = float(dual.beta[rows].sum())

    def snapped(clearance: Array, shortfall: Array) -> Iterator[Array]:
        """The iterate put on its bounds; then, as well, with a Newton step on its free multipliers."""
        alpha, free = _snap(y * solution.x, upper, clearance, shortfall)
        x, bounds = y * alpha, np.where(alpha == 0, 0.0, low + high)
        yield rebalance(np.where(free, x * unit, bounds), low, high, total)
        if free.any() and not dual.out_of_time:
            newton = _bordered(K[np.ix_(free, free)], 100 * ridge + 1e-300)
            for _ in range(2):
                x[free] += newton((gain - K @ x)[free], np.array([start.sum() - x.sum()]))[0]
            yield rebalance(np.where(free, x * unit, bounds), low, high, total)

    def improvement(candidate: Array) -> float:
        step = candidate / unit - start
        return float(step @ (dual.residual[rows] - K @ step / 2))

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
    if candidates := [each for each in (*candidates, iterate) if improvement(each) >= good_enough]:
        beta = dual.beta.copy()
        beta[rows] = min(candidates, key=violation)
        dual.move(beta)


def _bordered(K: Array, diagonal: Array | float) -> Newton:
    """The solver of (K + diagonal) x + 1 y = bx, sum(x) = by."""
    matrix = K.copy()
    matrix.flat[:: len(K) + 1] += diagonal
    # Only this call gets threads: NumPy and SciPy each have a BLAS, and their idle threads spin against each other.
    with threads.blas_threads(threads.available() if len(K) > 1000 else 1):
        cholesky = cho_factor(matrix.T, lower=True, overwrite_a=True, check_finite=False)
    ones = cho_solve(cholesky, np.ones(len(K)), check_finite=False)

    def newton(bx: Array, by: Array) -> tuple[Array, Array]:
        x = cho_solve(cholesky, bx, check_finite=False)
        y = (x.sum() - by) / ones.sum()
        return x - y * ones, y

    return newton


def _solve_for_weights(dual: Dual, rows: Array, solve: Solve) -> None:
    """The primal, over weights, bias and slacks, with each step reduced to features x features.

    It costs what Woodbury's identity does on the dual, and its columns can be rescaled, so that one
    of size 1e7 does no harm.
    """
    y, low, high, count = dual.y[rows], dual.low[rows], dual.high[rows], len(rows)
    upper, X = high - low, dual.X[rows]
    spread = np.append(np.sqrt(np.einsum("ij,ij->j", X, X) / count), 1.0)
    spread = np.maximum(spread, min(1.0, 1e-3 / np.sqrt(upper.max())))
    A = np.column_stack([X, np.ones(count)]) / spread * y[:, None]
    beta = dual.beta.copy()
    beta[rows] = 0
    unit, size = float(upper.max()), len(spread)
    held = np.append(dual.combine(beta), beta.sum()) / spread / unit
    curvature = np.append(1 / spread[:-1] ** 2 / unit, 0.0)

    def factor(D: Array) -> Newton:
        margin, both = D[:count], D[:count] + D[count:]
        weighted = A * np.sqrt(margin * D[count:] / both)[:, None]
        normal = weighted.T @ weighted
        normal.flat[:: size + 1] += curvature + 1e-14 * normal.diagonal()
        cholesky = cho_factor(normal, check_finite=False)

        def newton(bx: Array, by: Array) -> tuple[Array, Array]:
            plane = cho_solve(cholesky, bx[:size] - (margin / both * bx[size:]) @ A, check_finite=False)
            return np.concatenate([plane, (bx[size:] - margin * (A @ plane)) / both]), by

        return newton

    program = Program(
        P=lambda x: np.concatenate([curvature * x[:size], np.zeros(count)]),
        q=np.concatenate([-held, upper / unit]),
        G=lambda x: -np.concatenate([A @ x[:size] + x[size:], x[size:]]),
        G_transposed=lambda z: -np.concatenate([z[:count] @ A, z[:count] + z[count:]]),
        h=np.repeat([-1.0, 0.0], count),
        factor=factor,
    )
    if (solution := solve(program)) is None:
        return
    plane = solution.x[:size]
    alpha, free = _snap(solution.multipliers[:count] * unit, upper, solution.slacks[:count], solution.slacks[count:])
    if free.any() and not dual.out_of_time:
        edge = A[free]  # these rows go exactly onto the margin, and their multipliers give exactly those weights
        inverse = np.linalg.pinv(edge.T @ edge, rcond=1e-13, hermitian=True)
        exact_plane = plane + inverse @ ((1 - edge @ plane) @ edge)
        exact_alpha = alpha.copy()
        exact_alpha[free] += edge @ (inverse @ ((curvature * exact_plane - held) * unit - alpha @ A))
        if np.all((exact_alpha >= 0) & (exact_alpha <= upper)):  # among near-copies it can leave the box by far
            plane, alpha = exact_plane, exact_alpha
    beta[rows] = rebalance(alpha * y, low, high, -float(beta.sum()))
    dual.move(beta, (plane / spread)[:-1])


def _snap(alpha: Array, upper: Array, clearance: Array, shortfall: Array) -> tuple[Array, Array]:
    """Put multipliers on their bounds by complementarity, which holds in any unit. Also says which are free."""
    at_zero = alpha / max(alpha.max(), 1e-300) < clearance
    at_upper = ~at_zero & (1 - alpha / upper < shortfall)
    return np.where(at_zero, 0.0, np.where(at_upper, upper, alpha)), ~(at_zero | at_upper)
