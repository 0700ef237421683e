"""The metrics that a classifier can be judged by."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from solvers.matrix import Array
from webapp.tasks import ranking
from webapp.tasks.base import Outcomes
from webapp.tasks.measures import Measure
from webapp.tasks.ranking import Ranked

UNEVEN = 2  # the largest class has more than this many times the rows of the smallest
LEAST_PROBABILITY = float(np.finfo(float).eps)  # as in scikit-learn


def accuracy(outcomes: Outcomes) -> Measure:
    """The share of rows that are right."""
    right = outcomes.targets == outcomes.answers
    value = np.count_nonzero(right) / len(right)
    return Measure(value, (right - value) / len(right), len(right))


def balanced_accuracy(outcomes: Outcomes) -> Measure:
    """The mean recall of the classes that have rows."""
    targets = outcomes.targets.astype(np.intp)
    right = outcomes.targets == outcomes.answers
    sizes = np.bincount(targets)
    classes = np.count_nonzero(sizes)
    recall = np.bincount(targets, right) / np.maximum(sizes, 1)
    influence = (right - recall[targets]) / (classes * sizes[targets])
    return Measure(float(recall.sum() / classes), influence, _worth(sizes))


def auc(outcomes: Outcomes) -> Measure | None:
    """The chance that a row of a class outranks one that is not."""
    return _mean_over_classes(Ranked.area_in_full, outcomes)


def average_precision(outcomes: Outcomes) -> Measure | None:
    """The mean precision at each row of a class, down the ranking."""
    found = _mean_over_classes(Ranked.average_precision_in_full, outcomes)
    if found and outcomes.scores is not None and outcomes.scores.ndim == 1:  # it rests on the positive rows alone
        return found._replace(worth=min(found.worth, int(np.count_nonzero(outcomes.targets))))
    return found


def losses(targets: Array, probabilities: Array) -> Array:
    """Minus the logarithm of the probability of each row's own class."""
    return np.asarray(-np.log(np.maximum(probabilities[np.arange(len(targets)), targets], LEAST_PROBABILITY)))


def log_loss(outcomes: Outcomes) -> Measure | None:
    """The mean of the `losses`."""
    if outcomes.probabilities is None:
        return None
    each = losses(outcomes.targets[:: outcomes.stride], outcomes.probabilities)
    influence = np.zeros(len(outcomes.targets))
    influence[:: outcomes.stride] = (each - each.mean()) / len(each)
    return Measure(float(each.mean()), influence, len(each))


def _mean_over_classes(of_class: Callable[[Ranked], tuple[float, Array]], outcomes: Outcomes) -> Measure | None:
    if outcomes.scores is None:
        return None
    targets = outcomes.targets[:: outcomes.stride]
    values = []
    influence = np.zeros(len(outcomes.targets))
    for ranked in ranking.by_class(targets, outcomes.scores):
        value, own_influence = of_class(ranked)
        values.append(value)
        influence[:: outcomes.stride] += own_influence
    if not values:
        return None
    return Measure(float(np.mean(values)), influence / len(values), _worth(np.bincount(targets)))


def _worth(sizes: Array) -> float:
    """So many rows in even classes would give a mean over the classes the same variance."""
    present = sizes[sizes > 0]
    return float(len(present) ** 2 / np.sum(1 / present))


class Metric(NamedTuple):
    """`measure` gives None where the metric has no meaning, as AUC has none on rows of one class."""

    title: str
    measure: Callable[[Outcomes], Measure | None]
    is_percentage: bool
    is_loss: bool = False
    """Whether lower is better, with no upper bound. Any other metric is a share."""


METRICS = {
    "accuracy": Metric("accuracy", accuracy, True),
    "balanced_accuracy": Metric("balanced accuracy", balanced_accuracy, True),
    "auc": Metric("AUC", auc, False),
    "average_precision": Metric("average precision", average_precision, False),
    "log_loss": Metric("log loss", log_loss, False, is_loss=True),
}


def merit(metric: str | None, value: float) -> float:
    """Higher for the better of two values."""
    return -value if metric and METRICS[metric].is_loss else value


def usual(class_sizes: list[int], weighted: bool) -> str:
    """Accuracy, unless always answering the largest class would do well on it."""
    return "balanced_accuracy" if weighted or max(class_sizes) > UNEVEN * min(class_sizes) else "accuracy"


def written(metric: str, value: float) -> str:
    """For reading. Only a perfect value is written as one."""
    value = 0.999 if 0.999 < value < 1 else value
    return f"{value:.1%}".replace("100.0", "100") if METRICS[metric].is_percentage else f"{value:.3f}"
