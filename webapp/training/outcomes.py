"""A trained model's answers and scores for encoded rows."""

import numpy as np

from solvers.calibration import Calibration
from solvers.fitting import Progress
from solvers.matrix import Array
from solvers.reductions.scorer import Scorer
from webapp.errors import UserError
from webapp.tasks.base import KEPT_SCORES, Outcomes
from webapp.training.data import EncodedRows

BLOCK_ROWS = 100_000


def of(
    scorer: Scorer, rows: EncodedRows, progress: Progress, known: Array | None = None, keep_scores: bool = True
) -> Outcomes:
    """In blocks, since the scores of every row and class might not fit in memory. `known` scores are used as given."""
    answers = np.empty_like(rows.targets)
    kept = []
    stride = 1
    for start in range(0, len(rows), BLOCK_ROWS):
        progress(start / len(rows))
        block = slice(start, start + BLOCK_ROWS)
        scores = scorer.scores(rows.X[block]) if known is None else known[block]
        if not np.isfinite(scores).all():
            raise UserError("The model's scores are not finite. Scale the features, or use gentler parameters.")
        answers[block] = scorer.reduction.answers(scores)
        if keep_scores:
            stride = (len(rows) * scores[0].size - 1) // KEPT_SCORES + 1
            kept.append(scores[-start % stride :: stride].copy())
    return Outcomes(rows.targets, answers, np.concatenate(kept) if kept else None, stride)


def with_probabilities(outcomes: Outcomes, rows: EncodedRows, scorer: Scorer, calibration: Calibration) -> Outcomes:
    """For the rows whose scores were kept. Those of many classes are scored again, as each part's score counts."""
    assert outcomes.scores is not None
    blocks = [outcomes.scores[None]] if outcomes.scores.ndim == 1 else scorer.part_scores(rows.X[:: outcomes.stride])
    return outcomes._replace(probabilities=np.concatenate([calibration.probabilities(block) for block in blocks]))
