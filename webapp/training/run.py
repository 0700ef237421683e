"""One run, from tables to a model, a result and evidence."""

import hashlib
from dataclasses import dataclass
from typing import Any

import numpy as np

from solvers import OnlineSolver, Problem
from solvers.classifier import Classifier, winners
from solvers.models import Array
from webapp.errors import UserError
from webapp.tables.table import Table
from webapp.training import batch, evidence, online, result
from webapp.training.data import Data, Part, prepare
from webapp.training.evidence import Evidence
from webapp.training.outcome import Outcome, Progress
from webapp.training.predictor import Manifest, Predictor
from webapp.training.result import Result
from webapp.training.settings import RunSettings, build_solver
from webapp.training.task import check_solver, declines_as_errors

BLOCK_ROWS = 100_000


@dataclass(frozen=True)
class Finished:
    predictor: Predictor
    result: Result
    evidence: Evidence
    notes: list[str]


def execute(table: Table, test_table: Table | None, settings: RunSettings, progress: Progress) -> Finished:
    progress(0, "Encoding the rows")
    data = prepare(table, test_table, settings)
    progress(0.05, "Training")
    outcome = _train(data, settings, lambda share, stage="", live=None: progress(0.05 + 0.85 * share, stage, live))
    progress(0.9, "Scoring the model")
    on_train, _ = _predict(outcome.classifier, data.train, outcome.train_scores, progress)
    on_test, test_scores = _predict(outcome.classifier, data.test, None, progress)
    manifest = Manifest(
        solver=settings.solver,
        parameters=outcome.solver.model_dump(mode="json"),
        target=settings.target or "",
        classes=data.classes,
        class_weights=data.class_weights.tolist(),
        encoder=data.encoder,
    )
    wrong = np.append(on_train != data.train.labels, on_test != data.test.labels)
    return Finished(
        Predictor(manifest, outcome.classifier, outcome.states),
        _result(data, settings, outcome, on_train, on_test, test_table or table),
        evidence.gather(data, outcome, wrong, test_scores),
        [f"Stopped early. {outcome.stopped_early}"] * bool(outcome.stopped_early) + data.notes,
    )


def _train(data: Data, settings: RunSettings, progress: Progress) -> Outcome:
    solver = build_solver(settings.solver, settings.parameters)
    weighted = settings.class_weight != "none"
    with declines_as_errors():
        if isinstance(solver, OnlineSolver):
            check_solver(solver, Problem(len(data.train), data.encoder.width, weighted), len(data.classes))
            return online.train(solver, data, settings, progress)
        return batch.train(solver, data, settings.time_limit, progress)


def _predict(classifier: Classifier, part: Part, known: Array | None, progress: Progress) -> tuple[Array, Array | None]:
    """Each row's predicted class, and the scores too if they make a single block."""
    predicted, scores = np.empty(len(part), np.int16), None
    for start in range(0, len(part), BLOCK_ROWS):
        progress(0.9)
        rows = slice(start, start + BLOCK_ROWS)
        scores = classifier.scores(part.X[rows]) if known is None else known[rows]
        if not np.isfinite(scores).all():
            raise UserError("The model's scores are not finite. Scale the features, or use gentler parameters.")
        predicted[rows] = winners(scores)
    return predicted, scores if len(part) <= BLOCK_ROWS else None


def _result(
    data: Data, settings: RunSettings, outcome: Outcome, on_train: Array, on_test: Array, tested: Table
) -> Result:
    classes, judged = settings.classes or [], data.test if len(data.test) else data.train
    source = f"{tested.key} {settings.target} {len(data.test)}"
    return Result(
        classes=classes,
        positive_class=settings.positive_class,
        features=data.encoder.names,
        train=result.score(data.train.labels, on_train, data.classes, classes),
        test=result.score(data.test.labels, on_test, data.classes, classes) if len(data.test) else None,
        test_rows_key=hashlib.sha256(source.encode() + data.test.positions.tobytes()).hexdigest()[:12],
        baseline_accuracy=float(np.mean(judged.labels == np.bincount(data.train.labels).argmax())),
        seconds=outcome.seconds,
        **outcome.facts,
        **_in_file_units(data, outcome.classifier),
    )


def _in_file_units(data: Data, classifier: Classifier) -> dict[str, Any]:
    if len(models := classifier.linear_models()) != 1:
        return {}
    centre, scale = data.encoder.units()
    weights = models[0].weights / scale
    return {
        "weights": dict(zip(data.encoder.labels, weights.tolist(), strict=True)),
        "bias": float(models[0].bias - weights @ centre),
    }
