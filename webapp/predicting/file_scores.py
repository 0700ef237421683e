"""Scores the answers for a file that has labels of its own."""

import numpy as np
import pyarrow as pa
from pydantic import Field

from solvers.matrix import Array
from webapp.errors import counted, listed, quoted
from webapp.tables.values import lookup
from webapp.tables.values.spelling import UNKNOWN, Vocabulary
from webapp.tasks.base import KEPT_SCORES, Outcomes
from webapp.tasks.class_answers import PredictedClasses
from webapp.tasks.class_scores import Score
from webapp.tasks.classification import Classification

LABELS_NAMED = 3


class FileScore(Score):
    """Of a file's labelled rows, under the prediction's threshold."""

    baseline_accuracy: float = Field(description="Of always answering their commonest class.")
    only_test_rows: bool = Field(description="True for the run's own dataset, whose training rows are not counted.")


class FileScorer:
    """Is given one block after another, of a file of so many rows."""

    def __init__(self, task: Classification, rows: int) -> None:
        self._task = task
        self._vocabulary = Vocabulary(task.classes)
        self._stride = rows * len(task.classes) // KEPT_SCORES + 1
        self._blocks: list[Outcomes] = []
        self._scored = 0
        self._unknown_rows = 0
        self._unknown: list[str] = []

    def add(self, predicted: PredictedClasses, labels: pa.Array, is_new: Array | None) -> None:
        """`is_new` marks the rows that the model was not trained on, where that is known."""
        targets, unknown = lookup.locate(labels, self._vocabulary)
        self._unknown_rows += int(np.count_nonzero(targets == UNKNOWN))
        self._unknown = list(dict.fromkeys(self._unknown + unknown))[:LABELS_NAMED]
        rows = np.flatnonzero(targets >= 0 if is_new is None else (targets >= 0) & is_new)
        kept = rows[-self._scored % self._stride :: self._stride]
        self._scored += len(rows)
        _, scores, probabilities = predicted.scored
        block = Outcomes(targets[rows].astype(np.int16), predicted.answers[rows].astype(np.int16), scores[kept])
        self._blocks.append(block if probabilities is None else block._replace(probabilities=probabilities[kept]))

    def score(self, only_test_rows: bool) -> FileScore | None:
        """None if no row could be judged."""
        if not self._scored:
            return None

        def joined(name: str) -> Array:
            return np.concatenate([getattr(block, name) for block in self._blocks])

        outcomes = Outcomes(joined("targets"), joined("answers"), joined("scores"), self._stride)
        if self._blocks[0].probabilities is not None:
            outcomes = outcomes._replace(probabilities=joined("probabilities"))
        score, _ = self._task.score_in_full(outcomes)
        baseline = np.bincount(outcomes.targets).max() / self._scored
        return FileScore(**dict(score), baseline_accuracy=baseline, only_test_rows=only_test_rows)

    def notes(self) -> list[str]:
        """On the labels that are none of the model's classes."""
        if not self._unknown_rows:
            return []
        rows = f"{counted(self._unknown_rows, 'row')} whose {quoted(self._task.target)} is no class of the model"
        return [f"Not scored: {rows}, such as {listed(self._unknown)}."]
