"""A strictly rising map from one score to log odds.

A sigmoid is too stiff for scores that crowd at a margin, and isotonic regression makes ties and certainties. This is
logistic regression on a few straight pieces, each of which must rise, drawn towards one common slope.
"""

from typing import NamedTuple

import numpy as np

from solvers.matrix import Array

KNOT_SHARES = np.array([0.01, 0.08, 0.2, 0.35, 0.5, 0.65, 0.8, 0.92, 0.99])
# The priors' standard deviations, in log odds.
BEND = 0.5
RISE = 5.0
INTERCEPT = 10.0
LEAST_RISE = 1e-3
LEAST_INTERCEPT = -50.0
TAIL_DISTANCES = np.array([0.2, 1, 10, 1e3, 1e6])  # beyond the outer knots, in units of their span
TAIL_STEP = 0.1  # of the whole rise
NEWTON_STEPS = 30
HALVINGS = 20
SETTLED = 1e-4


class OddsMap(NamedTuple):
    """Piecewise linear through (knots, log_odds), and level beyond. One knot is at a score of 0."""

    knots: Array
    log_odds: Array

    def __call__(self, scores: Array) -> Array:
        """The log odds of each score, in the scores' shape."""
        return np.asarray(np.interp(scores, self.knots, self.log_odds))


class FittedMap(NamedTuple):
    """With its loss in nats, priors included."""

    odds: OddsMap
    loss: float


def fit(scores: Array, positive: Array, weights: Array, even_at_zero: bool) -> FittedMap:
    """To held-out scores and whether each row is positive, all of shape (rows,)."""
    knots = _knots(scores, positive)
    widths = np.diff(knots)
    climbed = ((scores[:, None] - knots[:-1]) / widths).clip(0, 1) - (knots[1:] <= 0)
    along = widths / np.linalg.norm(widths)
    precision = (np.eye(len(widths)) - np.outer(along, along)) / BEND**2 + np.eye(len(widths)) / RISE**2
    least = np.full(len(widths), LEAST_RISE)
    if not even_at_zero:
        climbed = np.column_stack([climbed, np.ones(len(scores))])
        precision = np.pad(precision, (0, 1))
        precision[-1, -1] = 1 / INTERCEPT**2
        least = np.append(least, LEAST_INTERCEPT)
    found, loss = _logistic_regression(climbed, _softened(positive, weights), weights, precision, least)
    log_odds = np.append(0, np.cumsum(found[: len(widths)]))
    log_odds -= log_odds[knots == 0]
    if not even_at_zero:
        log_odds += found[-1]
    return FittedMap(_with_tails(knots, log_odds), loss)


def _knots(scores: Array, positive: Array) -> Array:
    """At quantiles in which both sides count the same, so that a rare class gets its share of the pieces."""
    order = np.argsort(scores)
    shares = np.cumsum(1 / np.bincount(positive, minlength=2)[positive[order].astype(int)])
    quantiles = scores[order][np.searchsorted(shares, KNOT_SHARES * shares[-1])] if len(scores) else scores
    reach = np.abs(quantiles).max(initial=0) or 1.0
    knots = np.unique(np.append(quantiles / reach, 0).round(6)) * reach
    return knots if len(knots) > 1 else np.array([-1.0, 0.0, 1.0])


def _softened(positive: Array, weights: Array) -> Array:
    """Platt's targets: n rows on one side earn a certainty of only (n + 1) / (n + 2)."""
    doubts = [1 / (weights[side].sum() + 2) for side in (positive, ~positive)]
    return np.asarray(np.where(positive, 1 - doubts[0], doubts[1]))


def _logistic_regression(
    X: Array, targets: Array, weights: Array, precision: Array, least: Array
) -> tuple[Array, float]:
    """Newton's method under lower bounds, where each step is a nonnegative least-squares problem."""
    from scipy.optimize import nnls  # which a plain page has no need of

    def loss_at(point: Array) -> float:
        log_odds = X @ point
        return float(weights @ (np.logaddexp(0, log_odds) - targets * log_odds) + point @ precision @ point / 2)

    point = np.maximum(least, 0)
    loss = loss_at(point)
    for _ in range(NEWTON_STEPS):
        chances = logistic(X @ point)
        gradient = (weights * (chances - targets)) @ X + precision @ point
        factor = np.linalg.cholesky((X.T * (weights * chances * (1 - chances))) @ X + precision)
        wanted = factor.T @ (point - least) - np.linalg.solve(factor, gradient)
        step = least + nnls(factor.T, wanted, maxiter=100 * len(point))[0] - point
        earlier = loss
        for _ in range(HALVINGS):
            if (trial := loss_at(point + step)) <= loss:
                point = point + step
                loss = trial
                break
            step /= 2
        if earlier - loss < SETTLED:
            break
    return point, loss


def _with_tails(knots: Array, log_odds: Array) -> OddsMap:
    """Scores beyond any that were seen keep their order, and gain certainty only slowly."""
    distances = np.ptp(knots) * TAIL_DISTANCES
    rises = min(1.0, TAIL_STEP * np.ptp(log_odds)) * np.arange(1, len(distances) + 1)
    return OddsMap(
        np.concatenate([knots[0] - distances[::-1], knots, knots[-1] + distances]),
        np.concatenate([log_odds[0] - rises[::-1], log_odds, log_odds[-1] + rises]),
    )


def logistic(log_odds: Array) -> Array:
    """The probabilities."""
    return np.asarray(1 / (1 + np.exp(-log_odds.clip(min=-700))))
