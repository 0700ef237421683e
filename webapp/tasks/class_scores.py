"""The numbers that judge a classifier."""

import math

import numpy as np
from pydantic import BaseModel, Field

from webapp.tasks import class_metrics, measures
from webapp.tasks.base import Outcomes
from webapp.tasks.measures import Measure
from webapp.tasks.summary import Headline, Summary


class ClassScore(BaseModel):
    """Precision is null if the class was never answered, and recall if it has no rows."""

    label: str
    rows: int
    precision: float | None
    recall: float | None


class Score(BaseModel):
    """On one set of rows."""

    rows: int
    accuracy: float
    interval: tuple[float, float] = Field(description="Wilson's 95% interval for the accuracy, widened for groups.")
    balanced_accuracy: float
    auc: float | None = Field(None, description="With many classes, the mean of each against the rest.")
    average_precision: float | None = Field(None, description="Of the positive class, or the mean of many.")
    log_loss: float | None = Field(None, description="Of the probabilities, in nats. Lower is better.")
    confusion: list[list[int]] = Field(description="A row for each true class, a column for each predicted one.")
    per_class: list[ClassScore]


class Result(Summary):
    """The fields from `importance` to `online` appear only where they apply."""

    classes: list[str]
    positive_class: str | None
    headline: Headline
    train: Score
    test: Score | None
    baseline_accuracy: float = Field(description="Of always answering the commonest training class.")

    def sort_keys(self) -> dict[str, float | None]:
        if self.test is None:
            return {}
        return {"accuracy": self.test.accuracy, "score": class_metrics.merit(self.headline.metric, self.headline.value)}


def score(outcomes: Outcomes, classes: list[str], order: list[int]) -> Score:
    """Targets and answers are numbered as in `classes`. The score lists them in `order`."""
    rows = len(outcomes.targets)
    count = len(classes)
    cells = outcomes.targets.astype(np.int32) * count + outcomes.answers
    confusion = np.bincount(cells, minlength=count**2).reshape(count, count)[np.ix_(order, order)]
    right = confusion.diagonal()
    actual = confusion.sum(axis=1)
    claimed = confusion.sum(axis=0)
    per_class = [
        ClassScore(
            label=classes[number],
            rows=int(actual[at]),
            precision=right[at] / claimed[at] if claimed[at] else None,
            recall=right[at] / actual[at] if actual[at] else None,
        )
        for at, number in enumerate(order)
    ]
    present = actual > 0
    if outcomes.clusters is None:
        interval = measures.wilson(right.sum() / rows, rows)
    else:
        interval = measures.interval(class_metrics.accuracy(outcomes), outcomes.clusters)
    return Score(
        rows=rows,
        accuracy=right.sum() / rows,
        interval=interval,
        balanced_accuracy=float(np.mean(right[present] / actual[present])),
        confusion=confusion.tolist(),
        per_class=per_class,
    )


def headline(metric: str, measure: Measure, outcomes: Outcomes) -> Headline:
    """Beside what answering the commonest class of these rows, with one score for every row, would get."""
    sizes = np.bincount(outcomes.targets)
    classes = np.count_nonzero(sizes)
    is_binary = outcomes.scores is not None and outcomes.scores.ndim == 1
    baselines = {
        "accuracy": sizes.max() / sizes.sum(),
        "balanced_accuracy": 1 / classes,
        "auc": 0.5,
        "average_precision": sizes[1:].sum() / sizes.sum() if is_binary else 1 / classes,
        "log_loss": guessing_loss(sizes.tolist()),
    }
    interval_of = measures.interval_of_loss if class_metrics.METRICS[metric].is_loss else measures.interval
    interval = interval_of(measure, outcomes.clusters)
    return Headline(metric=metric, value=measure.value, interval=interval, baseline=baselines[metric])


def guessing_loss(class_sizes: list[int]) -> float:
    """The log loss of giving every row the classes' shares as its probabilities."""
    rows = sum(class_sizes)
    return sum(size / rows * math.log(rows / size) for size in class_sizes if size)
