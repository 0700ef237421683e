"""Calibrates a batch solver's scores on training rows that a model of the same settings did not see."""

import numpy as np

from solvers.calibration import Calibration
from solvers.contract import BatchSolver
from solvers.fitting import batch
from solvers.fitting.records import Examples, Progress
from solvers.matrix import Array
from solvers.reductions.classes import ClassReduction
from solvers.study import Validation

FOLDS = 4
ONE_FOLD_FROM = 2000  # rows, or fewer if there are many parts
MOST_TRAINED = 6000
MOST_SCORED = 3000
MOST_SCORES = 300_000


def calibrate(
    solver: BatchSolver,
    reduction: ClassReduction,
    examples: Examples,
    validation: Validation | None,
    deadline: float,
    progress: Progress,
) -> Calibration:
    """A few more fits on a sample, so its cost does not grow with the rows."""
    validation = validation or Validation()
    targets = examples.targets
    sizes = np.maximum(np.bincount(targets, minlength=reduction.classes), 1)
    mean_weights = np.bincount(targets, examples.weight_of_each(), reduction.classes) / sizes
    calibration = Calibration(reduction, np.log(np.where(mean_weights, mean_weights, mean_weights.max())).round(9))
    order = np.random.default_rng(0).permutation(len(targets))
    one_of_each_class = order[np.unique(targets[order], return_index=True)[1]]
    fold_of_row = _folds(order, validation)
    fold_of_row[one_of_each_class] = -1  # always trained on
    one_is_enough = validation.in_time_order or len(targets) * np.sqrt(reduction.parts) >= ONE_FOLD_FROM
    scores = []
    scored = []
    for fold in range(1 if one_is_enough else FOLDS):
        tested = order[fold_of_row[order] == fold][: min(MOST_SCORED, MOST_SCORES // reduction.parts)]
        trained = examples.take(np.union1d(order[fold_of_row[order] != fold][:MOST_TRAINED], one_of_each_class))
        fitted = batch.fit_parts(solver, reduction, trained, reduction.rows(trained.targets), None, deadline, progress)
        scores.append(fitted.scorer.models.decide(examples.take(tested).X))
        scored.append(targets[tested])
    return calibration.fitted(np.hstack(scores), np.concatenate(scored))


def _folds(order: Array, validation: Validation) -> Array:
    """In time order, fold 0 is the latest."""
    clusters = validation.clusters()
    if clusters is None:
        return np.argsort(order) % FOLDS
    if validation.in_time_order:
        return np.asarray(FOLDS - 1 - clusters * FOLDS // (clusters.max() + 1))
    return np.asarray(clusters % FOLDS)
