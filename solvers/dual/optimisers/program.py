"""A quadratic program given by functions in place of matrices, and an interior-point method for it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from solvers.matrix import Array

Operator = Callable[[Array], Array]
Newton = Callable[[Array, Array], tuple[Array, Array]]

ABSOLUTE_GAP = 1e-14
RELATIVE_GAP = 1e-11
INFEASIBILITY = 1e-8
MOST_STEPS = 80
SHORT_OF_THE_BOUNDARY = 0.99


class Program(NamedTuple):
    """Minimise x'Px / 2 + q'x subject to Gx <= h and, if `total` is given, sum(x) = total.

    `factor(D)` returns the solver of (P + G'DG) x + 1 y = bx, sum(x) = by, for a diagonal D.
    """

    P: Operator
    q: Array
    G: Operator
    G_transposed: Operator
    h: Array
    factor: Callable[[Array], Newton]
    total: float | None = None


class Solution(NamedTuple):
    """There is a slack and a multiplier for each row of G."""

    x: Array
    slacks: Array
    multipliers: Array


Minimiser = Callable[[Program, Callable[[], bool]], Solution | None]
"""Gives its last iterate, or None if there was none. It asks the second argument before each step whether to stop."""


class _Point(NamedTuple):
    """An iterate, or a step from one: `y` is the multiplier of the sum, `s` the slacks and `z` their multipliers."""

    x: Array
    y: Array
    s: Array
    z: Array


class _Residuals(NamedTuple):
    gradient: Array
    total: Array
    bounds: Array
    objective: float


def minimise(program: Program, should_stop: Callable[[], bool]) -> Solution | None:
    """Mehrotra's predictor-corrector method (1992). It is a `Minimiser` that needs only NumPy."""
    solution = None
    with np.errstate(all="ignore"):
        try:
            point = _start(program)
            for _ in range(MOST_STEPS):
                if not all(np.isfinite(part).all() for part in point):
                    break
                solution = Solution(point.x, point.s, point.z)
                residuals = _residuals(program, point)
                if _is_optimal(program, point, residuals) or should_stop():
                    break
                point = _advance(program, point, residuals)
        except np.linalg.LinAlgError:
            pass  # near the optimum the system turns singular, and the last iterate stands
    return solution


def _start(program: Program) -> _Point:
    """The minimum with the inequalities as a squared penalty, pushed inside the positive orthant."""
    newton = program.factor(np.ones(len(program.h)))
    x, y = newton(program.G_transposed(program.h) - program.q, np.array([program.total or 0.0]))
    excess = program.G(x) - program.h
    return _Point(x, y, _positive(-excess), _positive(excess))


def _positive(values: Array) -> Array:
    if values.min() > 1e-8 * max(1.0, float(np.linalg.norm(values))):
        return values
    return np.asarray(values + 1 - values.min())


def _residuals(program: Program, point: _Point) -> _Residuals:
    curved = program.P(point.x)
    return _Residuals(
        gradient=curved + program.q + program.G_transposed(point.z) + point.y,
        total=np.array([0.0 if program.total is None else point.x.sum() - program.total]),
        bounds=program.G(point.x) + point.s - program.h,
        objective=float(point.x @ (curved / 2 + program.q)),
    )


def _is_optimal(program: Program, point: _Point, residuals: _Residuals) -> bool:
    if point.s @ point.z > max(ABSOLUTE_GAP, RELATIVE_GAP * abs(residuals.objective)):
        return False
    total = np.array([program.total or 0.0])
    errors = [(residuals.gradient, program.q), (residuals.bounds, program.h), (residuals.total, total)]
    return all(np.linalg.norm(error) <= INFEASIBILITY * max(1.0, float(np.linalg.norm(size))) for error, size in errors)


def _advance(program: Program, point: _Point, residuals: _Residuals) -> _Point:
    """One factorisation serves a step straight for the optimum, and then its correction towards the centre."""
    D = point.z / point.s
    newton = program.factor(D)

    def step_removing(products: Array) -> _Point:
        pull = D * residuals.bounds - products / point.s
        x, y = newton(-residuals.gradient - program.G_transposed(pull), -residuals.total)
        moved = program.G(x)
        return _Point(x, y, -residuals.bounds - moved, D * moved + pull)

    products = point.s * point.z
    predictor = step_removing(products)
    length = min(1.0, _room(point, predictor))
    share_left = (point.s + length * predictor.s) @ (point.z + length * predictor.z) / products.sum()
    step = step_removing(products + predictor.s * predictor.z - share_left**3 * products.mean())
    length = min(1.0, SHORT_OF_THE_BOUNDARY * _room(point, step))
    return _Point(*(now + length * change for now, change in zip(point, step, strict=True)))


def _room(point: _Point, step: _Point) -> float:
    """The length of step at which a slack or a multiplier reaches 0."""
    fastest_fall = -min((step.s / point.s).min(), (step.z / point.z).min())
    return float(1 / fastest_fall) if fastest_fall > 0 else np.inf
