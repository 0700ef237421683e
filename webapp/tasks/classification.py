"""Predicting one of a few classes."""

from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa

from solvers.matrix import Array, Matrix
from solvers.reductions.classes import SCHEMES, ClassReduction, for_classes
from solvers.reductions.scorer import Scorer
from webapp.errors import UserError, listed, quoted
from webapp.schemas.runs import RunSettings, Settings
from webapp.tables.columns.column import Column
from webapp.tables.table import Table
from webapp.tables.values import spelling
from webapp.tasks import class_answers, class_labels, class_scores, ranking
from webapp.tasks.base import LabelledRows, Outcomes, RowCounts, Task
from webapp.tasks.class_answers import PredictedClasses
from webapp.tasks.class_scores import Result, Score
from webapp.tasks.curve import Curve
from webapp.tasks.ranking import Ranking
from webapp.tasks.summary import Summary


class Classification(Task):
    """A row's target is the number of its class."""

    name = "classification"
    result_type = Result

    classes: list[str]
    """As the models number them, which need not be sorted. Of two, the positive one is second."""
    class_weights: list[float]

    @classmethod
    def suits(cls, column: Column) -> bool:
        return not class_labels.holds_measurements(column)

    @classmethod
    def resolve(cls, settings: Settings, column: Column) -> Settings:
        classes = list(class_labels.sizes(column, settings.classes))
        positive = class_labels.positive_class(classes, settings.positive_class)
        return settings.model_copy(update={"classes": classes, "positive_class": positive})

    @classmethod
    def of(cls, settings: RunSettings) -> Self:
        return cls.among(settings.target or "", settings.classes or [], settings.positive_class)

    @classmethod
    def among(cls, target: str, classes: list[str], positive: str | None) -> Self:
        """With every class of the same weight."""
        positive_last = sorted(classes, key=lambda label: label == positive)
        return cls(target=target, classes=positive_last, class_weights=[1.0] * len(classes))

    @property
    def class_names(self) -> list[str]:
        return self.classes

    @cached_property
    def sorted_classes(self) -> list[str]:
        """The order in which users are shown them."""
        return spelling.in_order(self.classes)

    @cached_property
    def sorted_numbers(self) -> list[int]:
        """The number of each of the `sorted_classes`."""
        return [self.classes.index(label) for label in self.sorted_classes]

    def position(self, number: int) -> int:
        """A class's place in sorted order, which fixes its colour and marker."""
        return self.sorted_numbers.index(number)

    def number(self, label: str, field: str) -> int:
        """Of a class that a user named in `field`."""
        if label not in self.classes:
            raise UserError(f"There is no class {quoted(label)}. The classes are {listed(self.classes)}.", field=field)
        return self.classes.index(label)

    def row_counts(self, column: Column, kind: str) -> RowCounts:
        sizes = np.array(list(class_labels.sizes(column, self.classes).values()))
        return RowCounts(int(sizes.sum()), self.reduction(kind).most_rows(sizes))

    def read_targets(self, table: Table, notes: list[str]) -> LabelledRows:
        return class_labels.of_training_file(table, table.columns[self.target], self.classes, notes)

    def read_test_targets(self, table: Table, column: Column, notes: list[str]) -> LabelledRows:
        return class_labels.of_test_file(table, column, self.classes, notes)

    def read_batch_targets(self, values: pa.Array) -> Array:
        """Of the rows of a stream's batch, each of which needs one."""
        return class_labels.of_batch(values, self.classes)

    def strata(self, targets: Array) -> Array:
        return targets

    def fitted(self, targets: Array, settings: RunSettings) -> Self:
        if settings.class_weight == "none":
            return self
        sizes = np.bincount(targets)
        return self.model_copy(update={"class_weights": (len(targets) / (len(sizes) * sizes)).tolist()})

    def sample_weight(self, targets: Array) -> Array | None:
        return None if set(self.class_weights) == {1} else np.array(self.class_weights)[targets]

    def reduction(self, kind: str) -> ClassReduction:
        return for_classes(len(self.classes), SCHEMES[kind])

    def tuning_score(self, outcomes: Outcomes, settings: RunSettings) -> float:
        score = self._score(outcomes)
        return score.balanced_accuracy if settings.class_weight == "balanced" else score.accuracy

    def result(self, summary: Summary, train: Outcomes, test: Outcomes | None) -> Result:
        commonest = np.bincount(train.targets).argmax()
        return Result(
            **summary.model_dump(exclude_unset=True),
            classes=self.sorted_classes,
            positive_class=self.classes[1] if len(self.classes) == 2 else None,
            train=self._score(train),
            test=self._score(test) if test else None,
            baseline_accuracy=float(np.mean((test or train).targets == commonest)),
        )

    def _score(self, outcomes: Outcomes) -> Score:
        return class_scores.score(outcomes, self.classes, self.sorted_numbers)

    def rankings(self, targets: Array, scores: Array) -> list[Ranking]:
        return ranking.of_classes(targets, scores)

    def empty_curve(self, window: int) -> Curve:
        return Curve(window=window, class_counts=[0] * len(self.classes))

    def predict(self, scorer: Scorer, X: Matrix, scores: Array) -> PredictedClasses:
        reduction = scorer.reduction
        assert isinstance(reduction, ClassReduction)
        answers = reduction.answers(scores)
        return PredictedClasses(
            labels=np.array(self.classes, object)[answers].tolist(),
            scores=reduction.in_order(scores, self.sorted_numbers),
            classes=self.sorted_classes,
            confidence=class_answers.confidence(scorer.models, reduction, X, answers),
        )

    def export(self, kind: str, models: list[dict[str, Any]]) -> dict[str, Any]:
        reduction = self.reduction(kind)
        described = []
        for part in reduction.parts_in_order(self.sorted_numbers):
            negative, positive = reduction.sides[part]
            sides = {
                "negative": None if negative is None else self.classes[negative],
                "positive": self.classes[positive],
            }
            described.append(sides | models[part])
        return {"classes": self.sorted_classes, "scheme": reduction.scheme, "models": described}
