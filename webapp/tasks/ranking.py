"""How well scores rank the rows of a class, whatever the threshold."""

from collections.abc import Iterator
from statistics import fmean
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel, Field

from solvers.matrix import Array

MOST_CLASSES = 10
CURVE_POINTS = 150
DIGITS = 14  # so that a perfect ranking scores exactly 1


class Ranking(BaseModel, validate_by_name=True, serialize_by_alias=True):
    """The ROC and precision-recall curves of one class against the rest."""

    label: int = Field(alias="class")
    share: float
    """Of the rows, that are of this class."""
    area: float
    average_precision: float
    false_alarms: list[float] = Field(alias="false")
    recall: list[float] = Field(alias="true")
    precision: list[float]


class Ranked:
    """One class against the rest, with rows in steps of equal score from the highest down."""

    def __init__(self, label: int, members: Array, scores: Array) -> None:
        self.label = label
        self._members = members
        self._order = np.argsort(-scores)
        ordered = scores[self._order]
        self._is_last_of_step = np.append(ordered[1:] != ordered[:-1], True)
        self._rows = np.flatnonzero(self._is_last_of_step) + 1
        self._found = np.cumsum(members[self._order])[self._rows - 1]
        self._positives = int(self._found[-1])
        self._negatives = len(members) - self._positives
        self._recall = np.append(0, self._found / self._positives)
        self._false_alarms = np.append(0, (self._rows - self._found) / self._negatives)
        self._precision = self._found / self._rows
        self.area = round(float(np.trapezoid(self._recall, self._false_alarms)), DIGITS)
        self.average_precision = round(float(np.diff(self._recall) @ self._precision), DIGITS)

    def area_in_full(self) -> tuple[float, Array]:
        """With each row's influence on it, from the share of the other side that the row beats (DeLong et al. 1988)."""
        negatives_below = 1 - (self._false_alarms[1:] + self._false_alarms[:-1]) / 2
        positives_above = (self._recall[1:] + self._recall[:-1]) / 2
        of_member = (negatives_below - self.area) / self._positives
        return self.area, self._by_row(of_member, (positives_above - self.area) / self._negatives)

    def average_precision_in_full(self) -> tuple[float, Array]:
        """With each row's influence on it: its own precision, and what it does to that of the members below it."""
        weight = np.diff(self._recall) / self._rows
        raised = np.cumsum(((1 - self._precision) * weight)[::-1])[::-1]
        lowered = np.cumsum((self._precision * weight)[::-1])[::-1]
        own = (self._precision - self.average_precision) / self._positives
        return self.average_precision, self._by_row(own + raised, -lowered)

    def curves(self) -> Ranking:
        """Thinned for drawing."""
        evenly_along = np.searchsorted(self._false_alarms + self._recall, np.linspace(0, 2, CURVE_POINTS))
        kept = np.unique(evenly_along.clip(1, len(self._recall) - 1))
        return Ranking(
            label=self.label,
            share=self._positives / len(self._members),
            area=self.area,
            average_precision=self.average_precision,
            false_alarms=self._false_alarms[kept].round(4).tolist(),
            recall=self._recall[kept].round(4).tolist(),
            precision=self._precision[kept - 1].round(4).tolist(),
        )

    def _by_row(self, of_member: Array, of_other: Array) -> Array:
        """From a value for each step."""
        step = np.empty(len(self._order), np.intp)
        step[self._order] = np.cumsum(self._is_last_of_step) - self._is_last_of_step
        return np.where(self._members, of_member[step], of_other[step])


def by_class(labels: Array, scores: Array) -> Iterator[Ranked]:
    """Of the positive class, if there is one score a row; otherwise of every class. Each needs rows on both sides."""
    for label in [1] if scores.ndim == 1 else range(scores.shape[1]):
        members = labels == label
        if members.any() and not members.all():
            yield Ranked(label, members, scores if scores.ndim == 1 else scores[:, label])


class Rankings(NamedTuple):
    """The means are over the classes, and None if the rows are all of one."""

    auc: float | None
    average_precision: float | None
    curves: list[Ranking]
    """Of the commonest classes."""


def of_classes(labels: Array, scores: Array) -> Rankings:
    """From one pass over the classes."""
    commonest = np.argsort(-np.bincount(labels), kind="stable")[:MOST_CLASSES]
    areas = []
    precisions = []
    curves = []
    for ranked in by_class(labels, scores):
        areas.append(ranked.area)
        precisions.append(ranked.average_precision)
        if ranked.label in commonest:
            curves.append(ranked.curves())
    return Rankings(fmean(areas), fmean(precisions), curves) if areas else Rankings(None, None, [])
