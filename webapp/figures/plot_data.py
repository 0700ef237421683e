"""A finished run, as the figures see it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

import numpy as np
from pydantic import Field

from solvers.matrix import Array
from solvers.models.sets import ModelSet
from solvers.reductions.base import Reduction
from solvers.reductions.classes import ClassReduction
from solvers.reductions.scorer import Scorer
from webapp.features.encoder import Encoder
from webapp.predicting.predictor import Predictor
from webapp.schemas.base import Request
from webapp.tasks.base import Task
from webapp.tasks.class_scores import Result
from webapp.tasks.classification import Classification
from webapp.tasks.summary import Summary
from webapp.training.evidence import Evidence, Sample

ItsTask = TypeVar("ItsTask", bound=Task)
ItsReduction = TypeVar("ItsReduction", bound=Reduction)
ItsResult = TypeVar("ItsResult", bound=Summary)


class View(Request):
    """How to draw the boundary."""

    x: str | None = Field(None, description="With `y`, the two number features of a slice.")
    y: str | None = None
    focus: str | None = Field(None, description="With many classes, the one to show against the rest.")
    against: str | None = Field(None, description="With `focus`, the other class of a pair.")


@dataclass(frozen=True, eq=False)
class PlotData(Generic[ItsTask, ItsReduction, ItsResult]):
    """The model, result and evidence of one run."""

    task: ItsTask
    reduction: ItsReduction
    models: ModelSet
    encoder: Encoder
    result: ItsResult
    evidence: Evidence

    @property
    def sample(self) -> Sample:
        """The rows that are drawn."""
        return self.evidence.sample

    @property
    def scorer(self) -> Scorer:
        """The trained model, on encoded rows."""
        return Scorer(self.models, self.reduction)

    @property
    def is_flat(self) -> bool:
        """Whether the features are one or two numbers, so that a plane shows everything."""
        return len(self.encoder.axes) == self.encoder.width <= 2

    @property
    def has_margin(self) -> bool:
        """Whether the model is an SVM's."""
        return self.evidence.rings is not None

    @cached_property
    def scores(self) -> Array:
        """Of the sample."""
        return self.scorer.scores(self.sample.X)

    @cached_property
    def answers(self) -> Array:
        """For the sample."""
        return self.reduction.answers(self.scores)

    @cached_property
    def ranked_axes(self) -> list[str]:
        """The features that a slice can show, beginning with those that best tell the answers apart."""
        X = self.sample.X
        strata = self.task.strata(self.answers)
        means = np.array([X[strata == stratum].mean(axis=0) for stratum in np.unique(strata)])
        separation = means.std(axis=0) / np.maximum(X.std(axis=0), np.finfo(float).tiny)
        axes = self.encoder.axes
        return [axes[column].name for column in sorted(axes, key=lambda column: -separation[column])]


AnyPlotData = PlotData[Any, Any, Any]
ClassPlotData = PlotData[Classification, ClassReduction, Result]


def of_run(predictor: Predictor, result: Summary, evidence: Evidence) -> AnyPlotData:
    """From what a run stores."""
    scorer = predictor.scorer
    return PlotData(predictor.task, scorer.reduction, scorer.models, predictor.encoder, result, evidence)
