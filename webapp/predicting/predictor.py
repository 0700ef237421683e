"""A trained model with all that it needs to answer for raw rows."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from solvers import State
from solvers.fitting import Fitted
from solvers.reductions.scorer import Scorer
from webapp.errors import UserError
from webapp.features.encoder import Encoder
from webapp.features.remarks import Remarks
from webapp.tables.table import Block
from webapp.tasks.base import Predicted, Task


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

    @classmethod
    def of(cls, fitted: Fitted, task: Task, encoder: Encoder) -> Self:
        """From a solver's answer."""
        solver = fitted.solver
        parameters = solver.model_dump(mode="json")
        return cls(solver.name, solver.kind, parameters, task, encoder, fitted.scorer, fitted.states)

    def predict(self, block: Block, remarks: Remarks) -> Predicted:
        """The answers for rows that have a column for each feature."""
        X = self.encoder.encode(block, remarks)
        with np.errstate(all="ignore"):
            scores = self.scorer.scores(X)
        if not np.isfinite(scores).all():
            raise UserError("A row lies so far outside the training data that its score overflows. Check its values.")
        return self.task.predict(self.scorer, X, scores)
