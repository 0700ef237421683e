"""Probabilities from the scores of one model for each pair of classes.

A pair's score f stands for the log odds `slope f + bend f |f|`, which rises strictly with it. A class's probability
follows from its odds against each of the others (Price, Knerr, Personnaz and Dreyfus 1994).
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from solvers.matrix import Array
from solvers.reductions.classes import ClassReduction

USUAL = np.array([2.0, 0.5])  # a squared hinge's score is about 2p - 1
PRIOR_VARIANCE = 4.0
LARGEST_LOG_ODDS = 200


@dataclass(frozen=True)
class Calibration:
    """Class weights moved the scores, so they are taken out again."""

    reduction: ClassReduction
    log_weights: Array
    """(classes,)"""
    slope: float = USUAL[0]
    bend: float = USUAL[1]

    def fitted(self, part_scores: Array, targets: Array) -> Self:
        """To scores of shape (parts, rows), which must come from models that did not see those rows."""
        from scipy.optimize import minimize

        def loss(parameters: Array) -> float:
            trial = replace(self, slope=parameters[0], bend=parameters[1])
            own = trial._coupled(part_scores)[np.arange(len(targets)), targets]
            return float(-np.log(own + 1e-12).sum() + np.sum((parameters - USUAL) ** 2) / (2 * PRIOR_VARIANCE))

        slope, bend = minimize(loss, USUAL, bounds=[(0.05, 50), (0, 50)], tol=1e-4).x
        return replace(self, slope=float(slope), bend=float(bend))

    def probabilities(self, part_scores: Array) -> Array:
        """Of shape (rows, classes). Without class weights, the class that the model answers has the highest."""
        found = self._coupled(part_scores)
        if not np.ptp(self.log_weights):  # votes and odds can differ on a close call
            rows = np.arange(len(found))
            answers = self.reduction.answers(self.reduction.combine(part_scores))
            likeliest = found.argmax(axis=1)
            found[rows, answers], found[rows, likeliest] = found[rows, likeliest], found[rows, answers]
        return found

    def _coupled(self, part_scores: Array) -> Array:
        negative, positive = np.array(self.reduction.sides).T
        log_odds = part_scores * (self.slope + self.bend * np.abs(part_scores))
        log_odds += (self.log_weights[negative] - self.log_weights[positive])[:, None]
        odds = np.exp(log_odds.clip(-LARGEST_LOG_ODDS, LARGEST_LOG_ODDS))
        classes = np.arange(self.reduction.classes)[:, None]
        shares = 1 / (1 + (classes == negative) @ odds + (classes == positive) @ (1 / odds))
        shares[list(self.reduction.unlearned)] = 0
        return np.asarray(shares / shares.sum(axis=0)).T
