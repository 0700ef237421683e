"""How well scores rank the rows of a class, whatever the threshold."""

import numpy as np
from pydantic import BaseModel, Field

from solvers.matrix import Array

MOST_CLASSES = 10
CURVE_POINTS = 150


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


def of_classes(labels: Array, scores: Array) -> list[Ranking]:
    """Of the positive class, if there is one score a row; otherwise of each of the commonest classes."""
    if scores.ndim == 1:
        by_class = {1: scores}
    else:
        commonest = np.argsort(-np.bincount(labels), kind="stable")[:MOST_CLASSES]
        by_class = {label: scores[:, label] for label in sorted(commonest.tolist())}
    rankings = []
    for label, own_scores in by_class.items():
        members = labels == label
        if members.any() and not members.all():
            rankings.append(_ranking(label, members, own_scores))
    return rankings


def _ranking(label: int, members: Array, scores: Array) -> Ranking:
    from sklearn import config_context, metrics  # which takes a second to import

    with config_context(assume_finite=True, skip_parameter_validation=True):
        false_alarms, recall, _ = metrics.roc_curve(members, scores, drop_intermediate=False)
    share = members.mean()
    precision = recall[1:] * share / (recall[1:] * share + false_alarms[1:] * (1 - share))
    evenly_along = np.searchsorted(false_alarms + recall, np.linspace(0, 2, CURVE_POINTS))
    kept = np.unique(evenly_along.clip(1, len(recall) - 1))
    return Ranking(
        label=label,
        share=float(share),
        area=float(np.trapezoid(recall, false_alarms)),
        average_precision=float(np.diff(recall) @ precision),
        false_alarms=false_alarms[kept].round(4).tolist(),
        recall=recall[kept].round(4).tolist(),
        precision=precision[kept - 1].round(4).tolist(),
    )
