"""All that the rest of the code asks of a task."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from pydantic import BaseModel

from solvers.matrix import Array, Matrix
from solvers.reductions.base import Reduction
from solvers.reductions.scorer import Scorer
from webapp.schemas.runs import RunSettings, Settings
from webapp.tables.columns.column import Column
from webapp.tables.table import Block, Table
from webapp.tasks.curve import Curve
from webapp.tasks.measures import Measure
from webapp.tasks.ranking import Ranking
from webapp.tasks.summary import Fix, ResultWarning, Summary

KEPT_SCORES = 1_000_000  # beyond which `Outcomes` hold the scores of evenly spaced rows


@dataclass(frozen=True)
class LabelledRows:
    """Positions in a table, from 0, with their targets as the task encodes them."""

    positions: Array
    targets: Array

    def __len__(self) -> int:
        return len(self.positions)

    def take(self, chosen: Array | slice) -> "LabelledRows":
        """Some of them."""
        return LabelledRows(self.positions[chosen], self.targets[chosen])


class Outcomes(NamedTuple):
    """The true targets of some rows, and a model's answers for them."""

    targets: Array
    answers: Array
    scores: Array | None = None
    """Of every `stride`th row, since those of all might not fit in memory."""
    stride: int = 1
    clusters: Array | None = None
    """Numbers from 0 the sets of rows whose mistakes go together. None if each row stands alone."""
    probabilities: Array | None = None
    """(rows, classes), of the rows that have `scores`."""


class Scored(NamedTuple):
    """Encoded rows, and what a model makes of them."""

    X: Matrix
    scores: Array
    probabilities: Array | None
    """(rows, classes), if the model is calibrated."""


class Judgement(NamedTuple):
    """What a task makes of a model's outcomes."""

    result: Summary
    """A `result_type`."""
    rankings: list[Ranking]
    measures: dict[str, Measure]
    """By metric, on the test rows: what a leaderboard's paired tests need."""


class RowCounts(NamedTuple):
    """Of a whole dataset, before any rows are held out."""

    usable: int
    largest_part: int


class Predicted(ABC):
    """A model's answers for some rows, in the user's terms."""

    @abstractmethod
    def columns(self) -> Block:
        """What a download adds to each row. The first is `prediction`."""

    @abstractmethod
    def answer(self, notes: list[str]) -> BaseModel:
        """The API's reply."""


class Task(BaseModel, ABC):
    """What one model predicts. Its fields are stored with the model. `kind` below is a solver's."""

    name: ClassVar[str]
    """As solvers name it among their `tasks`."""
    result_type: ClassVar[type[Summary]]

    target: str

    # From settings to a task.

    @classmethod
    @abstractmethod
    def suits(cls, column: Column) -> bool:
        """Whether a column holds what this task predicts."""

    @classmethod
    def resolve(cls, settings: Settings, column: Column) -> Settings:
        """Check the task's own settings against the target column, and fill in their defaults."""
        return settings

    @classmethod
    def of(cls, settings: RunSettings) -> Self:
        """From resolved settings."""
        return cls(target=settings.target or "")

    @abstractmethod
    def row_counts(self, column: Column, kind: str) -> RowCounts:
        """For the limits that are checked before a row is read."""

    # From a table to what a solver learns.

    @abstractmethod
    def read_targets(self, table: Table, notes: list[str]) -> LabelledRows:
        """The rows that can be learned from, in the file's order."""

    def read_test_targets(self, table: Table, column: Column, notes: list[str]) -> LabelledRows:
        """The same for a separate test file. `column` is the training file's target."""
        return self.read_targets(table, notes)

    def strata(self, targets: Array) -> Array:
        """Numbers each row's group, from 0. A split gives every group its share of the test rows."""
        return np.zeros(len(targets), np.int16)

    def fitted(self, targets: Array, settings: RunSettings) -> Self:
        """With whatever depends on the training rows. Refuses rows that nothing can be learned from."""
        return self

    def sample_weight(self, targets: Array) -> Array | None:
        """Each row's weight; None if all count the same."""
        return None

    @abstractmethod
    def reduction(self, kind: str) -> Reduction:
        """How the task is put to a solver."""

    # From scores to judgements and answers.

    def mistakes(self, outcomes: Outcomes) -> Array:
        """Marks the rows that the model got wrong."""
        return np.asarray(outcomes.targets != outcomes.answers)

    @abstractmethod
    def tuning_score(self, outcomes: Outcomes, settings: RunSettings) -> float:
        """What a search makes as high as it can, unless the run's metric is a loss."""

    def unfit_for_tuning(self, train: Array, test: Array, settings: RunSettings) -> str:
        """Why a fold with these targets could not tell good from bad, as a clause; empty if it could."""
        return ""

    @abstractmethod
    def judge(self, summary: Summary, train: Outcomes, test: Outcomes | None, settings: RunSettings) -> Judgement:
        """Add the task's metrics and its baseline to the summary."""

    def split_notes(self, train: Array, test: Array) -> list[str]:
        """On what these training and test targets leave unlearned or untested."""
        return []

    def warnings(self, result: Summary, settings: RunSettings, not_by_time: Fix) -> list[ResultWarning]:
        """Those that can be read off its own type of result. `not_by_time` is the way out of a split by time."""
        return []

    def empty_curve(self, window: int) -> Curve:
        """The record of an online learner's first pass. Only a task that such a solver declares needs it."""
        raise NotImplementedError

    @property
    def class_names(self) -> list[str]:
        """As its targets number them; empty if the task has no classes."""
        return []

    @abstractmethod
    def predict(self, scorer: Scorer, scored: Scored, threshold: float | None) -> Predicted:
        """The answers. A `threshold` is on the positive class's probability."""

    def export(self, kind: str, models: list[dict[str, Any]]) -> dict[str, Any]:
        """Its part of the model download, which holds the `models` of its parts."""
        return {"models": models}
