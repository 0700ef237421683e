"""One run, from tables to a model, a result and evidence."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from solvers import OnlineSolver
from solvers.fitting import Fitted, Schedule
from webapp.predicting.predictor import Predictor
from webapp.predicting.usual import UsualValues
from webapp.schemas.runs import RunSettings, build_solver
from webapp.tables.table import Table
from webapp.tasks.measures import Blocks
from webapp.tasks.summary import Summary
from webapp.training import insights, online, outcomes, own_rows, sampling, trainer, warnings
from webapp.training.data import Data, HoldOut, encode, hold_out
from webapp.training.evidence import Evidence
from webapp.training.online import Learning
from webapp.training.progress import Progress, between
from webapp.training.splits import defaults
from webapp.training.support import Support

ENCODED = 0.05
TRAINED = 0.7
"""The share of the work that is done at each stage's end."""
Preview = Callable[[Predictor, Summary, Evidence], None]
"""Is given enough to draw the boundary, before the slower findings are made."""


@dataclass(frozen=True)
class Finished:
    """All that a run leaves behind."""

    predictor: Predictor
    result: Summary
    evidence: Evidence
    blocks: Blocks | None
    notes: list[str]


def execute(
    table: Table, test_table: Table | None, settings: RunSettings, progress: Progress, preview: Preview | None = None
) -> Finished:
    """Split, encode, train, score, calibrate, explain and check, under resolved settings."""
    progress(0, "Encoding the rows")
    rows = hold_out(table, test_table, settings)
    data = encode(rows.split, table, rows.train, test_table or table, rows.test, settings)
    task = data.task

    progress(ENCODED, "Training")
    fitted, learning = _train(data, settings, between(ENCODED, TRAINED, progress))
    support = Support.of(fitted)
    predictor = Predictor.of(fitted, task, data.encoder)

    progress(TRAINED, "Scoring the model")
    scoring = between(TRAINED, TRAINED, progress)
    train = outcomes.of(fitted.scorer, data.train, scoring, fitted.training_scores(), keep_scores=not len(data.test))
    test = outcomes.of(fitted.scorer, data.test, scoring)._replace(clusters=rows.clusters) if len(data.test) else None
    summary = _summary(data, fitted, support, learning, test_table or table)
    summary.split = _split_sentence(rows, table, settings)
    wrong = np.concatenate([task.mistakes(side) for side in (train, test) if side])
    evidence = sampling.choose_evidence(data, wrong, support, learning)
    if preview:
        preview(predictor, summary, evidence)

    held_out = data.test.positions[:0] if test_table else data.test.positions
    evidence = replace(evidence, sides=own_rows.record(table.rows, data.train.positions, held_out))
    predictor = replace(predictor, usual=UsualValues.of(data.encoder, data.train.X))
    notes = rows.notes + task.split_notes(data.train.targets, data.test.targets) + data.notes
    if task.class_names:
        found = insights.find(fitted, data, test or train, settings, between(TRAINED, 1, progress))
        predictor = replace(predictor, calibration=found.calibration)
        evidence = found.added_to(evidence)
        summary.importance = found.importance
        summary.threshold = found.calibration.threshold
        notes += found.notes
        if test:
            test = found.outcomes
        else:
            train = found.outcomes

    result, rankings, measures = task.judge(summary, train, test, settings)
    evidence.series.rankings = rankings
    result.warnings = warnings.find(result, (table, test_table or table), data, rows, test, learning, settings)
    blocks = Blocks.of(measures, len(data.test), rows.clusters) if measures else None
    if fitted.stopped_early:
        notes.insert(0, f"Stopped early. {fitted.stopped_early}")
    return Finished(predictor, result, evidence, blocks, notes)


def _train(data: Data, settings: RunSettings, progress: Progress) -> tuple[Fitted, Learning | None]:
    solver = build_solver(settings.solver, settings.parameters)
    if isinstance(solver, OnlineSolver):
        return online.train(solver, data, settings, progress)
    return trainer.fit(solver, data, Schedule(), settings.time_limit, progress, None, data.validation(settings)), None


def _split_sentence(rows: HoldOut, table: Table, settings: RunSettings) -> str:
    if settings.test_dataset:
        return "The test rows are those of a separate file."
    if not len(rows.test):
        return "No rows were held out."
    choice = defaults.Choice(settings.split or "random", settings.split_by)
    sentence = defaults.describe(choice, table.columns, rows.task.target)
    if choice.kind == "random" and settings.group_copies and rows.copies and not rows.copies.natural:
        sentence += " Copies of a row stay on one side."
    return sentence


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
    if fitted.findings.choices:
        summary.choices = fitted.findings.choices
    if fitted.findings.certificate_scope:
        summary.certificate_scope = fitted.findings.certificate_scope
    if fitted.findings.importance is not None:
        summary.distance = data.encoder.by_column(fitted.findings.importance)
    if learning:
        summary.online = learning.recorder.totals
    lines = fitted.scorer.models.linear()
    if len(lines) == 1:
        summary.weights, summary.bias = data.encoder.in_file_units(lines[0].weights, lines[0].bias)
    return summary
