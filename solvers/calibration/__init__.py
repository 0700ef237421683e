"""Probabilities from the scores of a classifier's parts.

One map turns any part's score into log odds. For two classes that is all. With more, a class's odds against each
rival give its chance (Price, Knerr, Personnaz and Dreyfus 1994), and a softmax with two powers and an offset
for each class corrects those chances together.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from solvers.calibration import odds
from solvers.calibration.odds import OddsMap
from solvers.matrix import Array
from solvers.reductions.classes import Binary, ClassReduction, OneAgainstOne

# A score of 0 is taken for even odds unless that costs more than this, in nats: in all, or for each row.
HARMLESS_LOSS = 3.0
HARMLESS_LOSS_A_ROW = 0.002
MOST_POOLED_SCORES = 20_000
# The priors' standard deviations.
POWER = 0.5
OFFSET = 1.0
PLAIN_POWERS = np.array([1.0, 0.0])
LEAST_POWERS = (0.1, 0.0)
LEAD = 1e-6  # of an answer over a rival that would otherwise be likelier


class HeldOut(NamedTuple):
    """Training rows, as scored by models that did not see them."""

    part_scores: Array
    """(parts, rows)"""
    targets: Array
    weights: Array
    """How many rows each stands for, as a mean of 1. A sample holds more than its share of a rare class."""


@dataclass(frozen=True, eq=False)
class Calibration:
    """It never contradicts the model's answer."""

    reduction: ClassReduction
    odds: OddsMap
    powers: Array
    """(2,): of a class's chance, and of one over the chance against it."""
    offsets: Array
    """(classes,). These two are the softmax's, which two classes do without."""

    @classmethod
    def fit(cls, reduction: ClassReduction, held_out: HeldOut, even_at_zero: bool | None = None) -> Self:
        """For two classes, a score of 0 is a probability of one half if `even_at_zero`; by default, if that fits."""
        if isinstance(reduction, Binary):
            return cls(reduction, _binary_map(held_out, even_at_zero), PLAIN_POWERS, np.zeros(2))
        plain = cls(reduction, _pooled_map(reduction, held_out), PLAIN_POWERS, np.zeros(reduction.classes))
        powers, offsets = _softmax_regression(reduction, plain._log_chances(held_out.part_scores), held_out)
        return replace(plain, powers=powers, offsets=offsets)

    @property
    def threshold(self) -> float | None:
        """For two classes, the probability of the positive one at and above which it is the answer."""
        return float(odds.logistic(self.odds(np.zeros(1)))[0]) if isinstance(self.reduction, Binary) else None

    def probabilities(self, part_scores: Array) -> Array:
        """From scores of shape (parts, rows), to the shape (rows, classes)."""
        if (threshold := self.threshold) is not None:
            found = odds.logistic(self.odds(part_scores[0]))
            below, above = np.nextafter(threshold, [0, 1])  # rounding must not carry a row across
            positive = np.where(part_scores[0] > 0, np.maximum(found, above), np.minimum(found, below))
            return np.column_stack([1 - positive, positive])
        found = _softmax(self.reduction, self._log_chances(part_scores) @ self.powers + self.offsets)
        answers = (np.arange(len(found)), self.reduction.answers(self.reduction.combine(part_scores)))
        found[answers] = found.max(axis=1) * (1 + LEAD)  # votes and odds can differ on a close call
        return np.asarray(found / found.sum(axis=1, keepdims=True))

    def arrays(self) -> dict[str, Array]:
        """As it is stored."""
        return self.odds._asdict() | {"powers": self.powers, "offsets": self.offsets}

    @classmethod
    def from_arrays(cls, reduction: ClassReduction, arrays: dict[str, Array]) -> Self:
        """The one whose `arrays` these are."""
        return cls(reduction, OddsMap(arrays["knots"], arrays["log_odds"]), arrays["powers"], arrays["offsets"])

    def _log_chances(self, part_scores: Array) -> Array:
        """Of shape (rows, classes, 2): what the `powers` multiply."""
        in_favour = np.exp(self.odds(part_scores))
        signs = self.reduction.signs
        against = ((signs < 0) @ in_favour + (signs > 0) @ (1 / in_favour)).T
        against[:, list(self.reduction.unlearned)] = 1
        return np.stack([-np.log1p(against), np.log1p(1 / against)], axis=2)


def _binary_map(held_out: HeldOut, even_at_zero: bool | None) -> OddsMap:
    rows = (held_out.part_scores[0], held_out.targets == 1, held_out.weights)
    if even_at_zero is not None:
        return odds.fit(*rows, even_at_zero).odds
    even = odds.fit(*rows, even_at_zero=True)
    free = odds.fit(*rows, even_at_zero=False)
    harmless = max(HARMLESS_LOSS, HARMLESS_LOSS_A_ROW * len(held_out.targets))
    return even.odds if even.loss - free.loss <= harmless else free.odds


def _pooled_map(reduction: ClassReduction, held_out: HeldOut) -> OddsMap:
    """From all the parts at once. A pair is judged on the rows of its own two classes, and either way round."""
    sides = reduction.signs[held_out.targets].T
    in_pairs = isinstance(reduction, OneAgainstOne)
    parts, rows = np.nonzero(sides if in_pairs else np.ones_like(sides))
    kept = np.random.default_rng(0).permutation(len(rows))[:MOST_POOLED_SCORES]
    cells = (parts[kept], rows[kept])
    scores = held_out.part_scores[cells]
    positive = sides[cells] > 0
    weights = held_out.weights[rows[kept]]
    if in_pairs:
        return odds.fit(np.append(scores, -scores), np.append(positive, ~positive), np.tile(weights / 2, 2), True).odds
    return odds.fit(scores, positive, weights, False).odds


def _softmax_regression(reduction: ClassReduction, log_chances: Array, held_out: HeldOut) -> tuple[Array, Array]:
    """The powers and the offsets."""
    from scipy.optimize import minimize  # which a plain page has no need of

    rows, classes, powers = log_chances.shape
    truth = held_out.targets[:, None] == np.arange(classes)
    doubt = 1 / (rows + 2)  # as in Platt's targets
    targets = (1 - doubt) * truth + doubt * _softmax(reduction, np.zeros((1, classes)))
    usual = np.append(PLAIN_POWERS, np.zeros(classes))
    spreads = np.repeat([POWER, OFFSET], [powers, classes])

    def loss_and_gradient(point: Array) -> tuple[float, Array]:
        found = _softmax(reduction, log_chances @ point[:powers] + point[powers:])
        errors = held_out.weights[:, None] * (found - targets)
        departure = (point - usual) / spreads
        loss = departure @ departure / 2 - held_out.weights @ (targets * np.log(found + 1e-300)).sum(axis=1)
        return float(loss), np.append(np.tensordot(errors, log_chances), errors.sum(axis=0)) + departure / spreads

    bounds = [(least, None) for least in (*LEAST_POWERS, *[None] * classes)]
    best = minimize(loss_and_gradient, usual, jac=True, bounds=bounds, tol=1e-5).x
    return best[:powers], best[powers:]


def _softmax(reduction: ClassReduction, values: Array) -> Array:
    """Over the classes that were learned. It changes the `values`."""
    values[:, list(reduction.unlearned)] = -np.inf
    shares = np.exp(values - values.max(axis=1, keepdims=True))
    return np.asarray(shares / shares.sum(axis=1, keepdims=True))
