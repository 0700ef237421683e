"""Where to cut between two classes, and what comes of that."""

import sys
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from pydantic import BaseModel, Field

from solvers.matrix import Array
from webapp.schemas.predictions import CutChoice

MOST_LEVELS = 50_000
DIGITS = 4  # of a suggested threshold, so that it can be read and typed again


@dataclass(frozen=True)
class Tally:
    """For each probability from the highest down, the positive and the negative rows at or above it."""

    probability: Array
    positives: Array
    negatives: Array

    @classmethod
    def of(cls, probabilities: Array, positive: Array, own_threshold: float, weights: Array | None = None) -> Self:
        """Of very many rows, it is exact only at the model's own threshold and at those of four decimals."""
        if len(probabilities) > MOST_LEVELS:
            steps = np.union1d(np.arange(10**DIGITS + 1) / 10**DIGITS, [own_threshold])
            probabilities = steps[np.searchsorted(steps, probabilities, "right") - 1]
        levels, level_of_row = np.unique(-probabilities, return_inverse=True)
        weights = np.ones(len(positive)) if weights is None else weights
        positives, negatives = (np.bincount(level_of_row, weights * side).cumsum() for side in (positive, ~positive))
        return cls(-levels, positives, negatives)

    def flagged(self, threshold: float) -> tuple[int, int]:
        """The positive and the negative rows at or above a threshold."""
        levels = np.count_nonzero(self.probability >= threshold)
        return (round(self.positives[levels - 1]), round(self.negatives[levels - 1])) if levels else (0, 0)

    def threshold_for(self, share: float) -> float:
        """One that flags up to this share of the rows; more only if the likeliest all tie. It has few digits."""
        if share >= 1:
            return 0.0
        rows = self.positives + self.negatives
        flagged = max(1, int(np.searchsorted(rows, share * rows[-1], "right")))
        above, below = np.append(self.probability, 0)[flagged - 1 : flagged + 1].tolist()
        middle = float(above + below) / 2
        shortest = (round(middle, digits) for digits in range(DIGITS, sys.float_info.dig))
        return next((each for each in shortest if below < each < above), middle)


class Cut(BaseModel):
    """What a threshold does on the run's test rows, or with none on its training rows."""

    threshold: float = Field(description="A row is flagged as the positive class at or above this probability.")
    chosen_by: Literal["threshold", "costs", "capacity", "model"]
    choice: CutChoice
    rows: int
    flagged: int
    found: int = Field(description="Flagged, and positive.")
    false_alarms: int
    missed: int
    precision: float | None
    recall: float | None
    cost: float | None = Field(description="Of the mistakes, if costs were given.")
    cost_at_own_cut: float | None = Field(description="The same at the model's own threshold.")


def evaluate(choice: CutChoice, own_threshold: float, trained: Tally, tested: Tally) -> Cut:
    """The `tested` rows only show the outcome. They take no part in choosing the threshold."""
    threshold = _threshold(choice, own_threshold, trained)
    positives, negatives = tested.flagged(0)
    found, false_alarms = tested.flagged(threshold)

    def cost_at(level: float) -> float | None:
        if choice.miss_cost is None or choice.false_alarm_cost is None:
            return None
        right, wrong = tested.flagged(level)
        return (positives - right) * choice.miss_cost + wrong * choice.false_alarm_cost

    return Cut(
        threshold=threshold,
        chosen_by=choice.way,
        choice=choice,
        rows=positives + negatives,
        flagged=found + false_alarms,
        found=found,
        false_alarms=false_alarms,
        missed=positives - found,
        precision=found / (found + false_alarms) if found + false_alarms else None,
        recall=found / positives if positives else None,
        cost=cost_at(threshold),
        cost_at_own_cut=cost_at(own_threshold),
    )


def _threshold(choice: CutChoice, own_threshold: float, trained: Tally) -> float:
    if choice.false_alarm_cost and choice.miss_cost:
        # Where flagging and not flagging cost the same, by probabilities that were calibrated on the folds.
        return _rounded(choice.false_alarm_cost / (choice.false_alarm_cost + choice.miss_cost))
    if choice.capacity and choice.among:
        return trained.threshold_for(choice.capacity / choice.among)
    return own_threshold if choice.threshold is None else choice.threshold


def _rounded(probability: float) -> float:
    """To a few digits of its distance from 0 or 1, whichever is nearer."""
    distance = min(probability, 1 - probability)
    return round(probability, DIGITS - 1 - int(np.floor(np.log10(distance)))) if distance else probability
