"""One run, from tables to a model, a result and evidence."""

import hashlib
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from solvers import OnlineSolver
from solvers.fitting import Fitted, Schedule
from solvers.matrix import Array
from solvers.reductions.scorer import Scorer
from webapp.errors import UserError
from webapp.predicting.predictor import Predictor
from webapp.schemas.runs import RunSettings, build_solver
from webapp.tables.table import Table
from webapp.tasks.base import Outcomes
from webapp.tasks.summary import Summary
from webapp.training import online, sampling, trainer
from webapp.training.data import Data, EncodedRows, prepare
from webapp.training.evidence import Evidence
from webapp.training.online import Learning
from webapp.training.progress import Progress, between
from webapp.training.support import Support

ENCODED = 0.05
TRAINED = 0.9
"""The share of the work that is done at each stage's end."""
BLOCK_ROWS = 100_000
RANKED_ROWS = 50_000


@dataclass(frozen=True)
class Finished:
    """All that a run leaves behind."""

    predictor: Predictor
    result: Summary
    evidence: Evidence
    notes: list[str]


class _Scored(NamedTuple):
    outcomes: Outcomes
    sampled_targets: Array
    sampled_scores: Array
    """Of evenly spaced rows, few enough to rank."""


def execute(table: Table, test_table: Table | None, settings: RunSettings, progress: Progress) -> Finished:
    """Split, encode, train and score, under resolved settings."""
    progress(0, "Encoding the rows")
    data = prepare(table, test_table, settings)
    task = data.task

    progress(ENCODED, "Training")
    fitted, learning = _train(data, settings, between(ENCODED, TRAINED, progress))
    support = Support.of(fitted)

    progress(TRAINED, "Scoring the model")
    train = _score(fitted.scorer, data.train, fitted.training_scores(), progress)
    test = _score(fitted.scorer, data.test, None, progress) if len(data.test) else None
    summary = _summary(data, fitted, support, learning, test_table or table)
    result = task.result(summary, train.outcomes, test.outcomes if test else None)
    judged = test or train
    rankings = task.rankings(judged.sampled_targets, judged.sampled_scores)
    wrong = np.concatenate([task.mistakes(side.outcomes) for side in (train, test) if side])
    evidence = sampling.choose_evidence(data, wrong, rankings, support, learning)

    notes = list(data.notes)
    if fitted.stopped_early:
        notes.insert(0, f"Stopped early. {fitted.stopped_early}")
    return Finished(Predictor.of(fitted, task, data.encoder), result, evidence, notes)


def _train(data: Data, settings: RunSettings, progress: Progress) -> tuple[Fitted, Learning | None]:
    solver = build_solver(settings.solver, settings.parameters)
    if isinstance(solver, OnlineSolver):
        return online.train(solver, data, settings, progress)
    return trainer.fit(solver, data, Schedule(), settings.time_limit, progress), None


def _score(scorer: Scorer, rows: EncodedRows, known: Array | None, progress: Progress) -> _Scored:
    """In blocks, since the scores of every row and class might not fit in memory."""
    stride = len(rows) // RANKED_ROWS + 1
    answers = np.empty_like(rows.targets)
    sampled = []
    for start in range(0, len(rows), BLOCK_ROWS):
        progress(TRAINED)
        block = slice(start, start + BLOCK_ROWS)
        scores = scorer.scores(rows.X[block]) if known is None else known[block]
        if not np.isfinite(scores).all():
            raise UserError("The model's scores are not finite. Scale the features, or use gentler parameters.")
        answers[block] = scorer.reduction.answers(scores)
        sampled.append(scores[-start % stride :: stride].copy())
    return _Scored(Outcomes(rows.targets, answers), rows.targets[::stride], np.concatenate(sampled))


def _summary(data: Data, fitted: Fitted, support: Support | None, learning: Learning | None, tested: Table) -> Summary:
    source = f"{tested.key} {data.task.target} {len(data.test)}"
    key = hashlib.sha256(source.encode() + data.test.positions.tobytes()).hexdigest()[:12]
    summary = Summary(features=data.encoder.names, test_rows_key=key, seconds=fitted.seconds)
    if fitted.stopped_early:
        summary.converged = False
    elif not learning:  # an online learner has no optimum to reach
        summary.converged = True
    if support:
        support.add_to(summary)
    if learning:
        summary.online = learning.recorder.totals
    lines = fitted.scorer.models.linear()
    if len(lines) == 1:
        summary.weights, summary.bias = data.encoder.in_file_units(lines[0].weights, lines[0].bias)
    return summary
