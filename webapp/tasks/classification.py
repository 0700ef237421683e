"""Predicting one of a few classes."""

from functools import cached_property
from typing import Any, Self

import numpy as np
import pyarrow as pa

from solvers.matrix import Array
from solvers.reductions.classes import SCHEMES, ClassReduction, for_classes
from solvers.reductions.scorer import Scorer
from webapp.errors import UserError, listed, quoted
from webapp.schemas.runs import RunSettings, Settings
from webapp.tables.columns.column import Column
from webapp.tables.table import Table
from webapp.tables.values import spelling
from webapp.tasks import class_answers, class_labels, class_metrics, class_scores, class_warnings, ranking
from webapp.tasks.base import Judgement, LabelledRows, Outcomes, RowCounts, Scored, Task
from webapp.tasks.class_answers import PredictedClasses
from webapp.tasks.class_scores import Result, Score
from webapp.tasks.curve import Curve
from webapp.tasks.measures import Measure
from webapp.tasks.ranking import Ranking
from webapp.tasks.summary import Fix, ResultWarning, Summary


class Classification(Task):
    """A row's target is the number of its class."""

    name = "classification"
    result_type = Result

    classes: list[str]
    """As the models number them, which need not be sorted. Of two, the positive one is second."""
    class_weights: list[float]
    unlearned: list[int] = []
    """The classes that the split left with no training row."""

    @classmethod
    def suits(cls, column: Column) -> bool:
        return not class_labels.holds_measurements(column)

    @classmethod
    def resolve(cls, settings: Settings, column: Column) -> Settings:
        sizes = class_labels.sizes(column, settings.classes)
        classes = list(sizes)
        class_weight = settings.class_weight
        if isinstance(class_weight, dict):
            weights = class_labels.weights(classes, class_weight)
            class_weight = "none" if set(weights.values()) == {1} else weights
        metric = settings.metric or class_metrics.usual(list(sizes.values()), class_weight != "none")
        wanted = settings.positive_class
        if wanted is None and metric == "average_precision" and len(classes) == 2:
            wanted = min(reversed(classes), key=sizes.__getitem__)  # of the commoner, any model scores high
        positive = class_labels.positive_class(classes, wanted)
        resolved = {"classes": classes, "positive_class": positive, "metric": metric, "class_weight": class_weight}
        return settings.model_copy(update=resolved)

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
        sizes = np.bincount(targets, minlength=len(self.classes))
        learned = np.count_nonzero(sizes)
        if learned < 2:
            raise UserError(
                f"Every training row is of the class {quoted(self.classes[sizes.argmax()])}, since this split puts "
                f"the rest among the test rows. If the file is sorted by class, shuffle it and split it at random.",
                field="split",
            )
        changes: dict[str, Any] = {"unlearned": np.flatnonzero(sizes == 0).tolist()}
        if settings.class_weight == "balanced":
            changes["class_weights"] = (len(targets) / (learned * np.maximum(sizes, 1))).tolist()
        elif isinstance(settings.class_weight, dict):
            changes["class_weights"] = [settings.class_weight[label] for label in self.classes]
        return self.model_copy(update=changes)

    def sample_weight(self, targets: Array) -> Array | None:
        return None if set(self.class_weights) == {1} else np.array(self.class_weights)[targets]

    def reduction(self, kind: str) -> ClassReduction:
        return for_classes(len(self.classes), SCHEMES[kind], tuple(self.unlearned))

    def tuning_score(self, outcomes: Outcomes, settings: RunSettings) -> float:
        return self._measure(outcomes, settings)[1].value

    def unfit_for_tuning(self, train: Array, test: Array, settings: RunSettings) -> str:
        if train.min() == train.max():
            return "its training rows were all of one class"
        if test.min() == test.max() and settings.metric != "accuracy":
            return "its test rows were all of one class"
        return ""

    def judge(self, summary: Summary, train: Outcomes, test: Outcomes | None, settings: RunSettings) -> Judgement:
        judged = test or train
        score, curves = self.score_in_full(judged)
        commonest = int(np.bincount(train.targets).argmax())
        metric, measure = self._measure(judged, settings)
        result = Result(
            **summary.model_dump(exclude_unset=True),
            classes=self.sorted_classes,
            positive_class=self.classes[1] if len(self.classes) == 2 else None,
            headline=class_scores.headline(metric, measure, judged),
            train=self._score(train) if test else score,
            test=score if test else None,
            baseline_accuracy=float(np.mean(judged.targets == commonest)),
        )
        if test is None:
            return Judgement(result, curves, {})
        measures = {metric: measure}
        for name in ("accuracy", "balanced_accuracy", "log_loss"):
            if name != metric and (found := class_metrics.METRICS[name].measure(test)):
                measures[name] = found
        return Judgement(result, curves, measures)

    def score_in_full(self, outcomes: Outcomes) -> tuple[Score, list[Ranking]]:
        """Of outcomes that have scores, with the curves of how those rank the rows."""
        assert outcomes.scores is not None
        score = self._score(outcomes)
        targets = outcomes.targets[:: outcomes.stride]
        score.auc, score.average_precision, curves = ranking.of_classes(targets, outcomes.scores)
        if loss := class_metrics.log_loss(outcomes):
            score.log_loss = loss.value
        return score, curves

    def _measure(self, outcomes: Outcomes, settings: RunSettings) -> tuple[str, Measure]:
        """By the run's metric, or by accuracy where that has no value."""
        if settings.metric and (found := class_metrics.METRICS[settings.metric].measure(outcomes)):
            return settings.metric, found
        return "accuracy", class_metrics.accuracy(outcomes)

    def _score(self, outcomes: Outcomes) -> Score:
        return class_scores.score(outcomes, self.classes, self.sorted_numbers)

    def split_notes(self, train: Array, test: Array) -> list[str]:
        notes = []
        for targets, side, outcome in (
            (train, "training", "the model has not learned"),
            (test, "test", "the score says nothing of"),
        ):
            sizes = np.bincount(targets, minlength=len(self.classes))
            absent = [self.classes[number] for number in self.sorted_numbers if not sizes[number]]
            if absent and len(targets):
                notes.append(f"No {side} row is of the class {listed(absent)}, so {outcome} that.")
        return notes

    def warnings(self, result: Summary, settings: RunSettings, not_by_time: Fix) -> list[ResultWarning]:
        assert isinstance(result, Result)
        return class_warnings.of_result(result, settings, not_by_time)

    def empty_curve(self, window: int) -> Curve:
        return Curve(window=window, class_counts=[0] * len(self.classes))

    def predict(self, scorer: Scorer, scored: Scored, threshold: float | None) -> PredictedClasses:
        reduction = scorer.reduction
        assert isinstance(reduction, ClassReduction)
        if threshold is None or scored.probabilities is None:
            answers = reduction.answers(scored.scores)
        else:
            answers = (scored.probabilities[:, 1] >= threshold).view(np.int8)
        confidence = class_answers.confidence(scorer.models, reduction, scored.X, answers)
        return PredictedClasses(self.classes, self.sorted_numbers, scored, answers, threshold, confidence)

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
