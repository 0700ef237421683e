"""A trained model with all that it needs to answer for raw rows."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from solvers import State, explaining
from solvers.calibration import Calibration
from solvers.fitting import Fitted
from solvers.matrix import Matrix
from solvers.reductions.scorer import Scorer
from webapp.errors import UserError, WrongState
from webapp.features.encoder import Encoder
from webapp.features.remarks import Remarks
from webapp.predicting.reasons import Reasons
from webapp.predicting.usual import UsualValues
from webapp.schemas.predictions import AnswerOptions
from webapp.tables.table import Block
from webapp.tasks.base import Predicted, Scored, Task

RETRAIN = "This run is from before probabilities, cuts and reasons. Train it again to add them."
TWO_CLASSES_ONLY = "A threshold is for two classes. With more, the likeliest is the answer."
OVERFLOW = "A row lies so far outside the training data that its score overflows. Check its values."


@dataclass(frozen=True)
class Predictor:
    """It needs neither its run, nor its data, nor the solver that made it."""

    solver: str
    solver_kind: str
    parameters: dict[str, Any]
    task: Task
    encoder: Encoder
    scorer: Scorer
    states: list[State] = field(default_factory=list)
    """An online learner's memory, from which a stream can go on."""
    calibration: Calibration | None = None
    usual: UsualValues | None = None
    """A stream has neither of these two, and nor has a run of 0.1.0."""

    @classmethod
    def of(cls, fitted: Fitted, task: Task, encoder: Encoder) -> Self:
        """From a solver's answer."""
        solver = fitted.solver
        parameters = solver.model_dump(mode="json")
        return cls(solver.name, solver.kind, parameters, task, encoder, fitted.scorer, fitted.states)

    def for_a_stream(self) -> Self:
        """Without what would no longer be true once it has learned more."""
        return replace(self, calibration=None, usual=None)

    def check(self, options: AnswerOptions) -> None:
        """Refuse what this model cannot give."""
        if self.calibration is None and options.model_dump(exclude_defaults=True):
            raise WrongState(RETRAIN)
        if self.calibration and self.calibration.threshold is None and options.threshold is not None:
            raise UserError(TWO_CLASSES_ONLY, field="threshold")

    def encode(self, block: Block, remarks: Remarks) -> Matrix:
        """Rows that have a column for each feature, as the methods below take them."""
        X = self.encoder.encode(block, remarks)
        if self.usual:
            self.usual.note_outliers(self.encoder, X, remarks)
        return X

    def predict(self, X: Matrix, threshold: float | None = None) -> Predicted:
        """The answers, by the model's own cut unless there is a `threshold`."""
        scores = []
        probabilities = []
        with np.errstate(all="ignore"):
            for part_scores in self.scorer.part_scores(X):
                scores.append(self.scorer.reduction.combine(part_scores))
                if not np.isfinite(scores[-1]).all():
                    raise UserError(OVERFLOW)
                if self.calibration:
                    probabilities.append(self.calibration.probabilities(part_scores))
        if threshold is None and self.calibration:
            threshold = self.calibration.threshold
        scored = Scored(X, np.concatenate(scores), np.concatenate(probabilities) if probabilities else None)
        return self.task.predict(self.scorer, scored, threshold)

    def explain(self, X: Matrix, progress: Callable[[int], None] = lambda rows: None) -> Reasons:
        """`progress` is given the rows done, and may raise to cancel."""
        if self.usual is None:
            raise WrongState(RETRAIN)
        with np.errstate(all="ignore"):
            effects = explaining.effects(self.scorer, X, self.usual.reference, self.encoder.edges, progress)
        if not np.isfinite(effects.by_group).all():
            raise UserError(OVERFLOW)
        return Reasons(self.encoder.names, effects)
