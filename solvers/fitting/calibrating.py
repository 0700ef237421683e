"""Calibrates a fitted classifier, on training rows that a model of the same settings did not see."""

import contextlib
import math
import time
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from solvers import matrix
from solvers.calibration import Calibration, HeldOut
from solvers.contract import OnlineSolver
from solvers.fitting import batch, online
from solvers.fitting.records import Examples, Fitted, Progress, between, no_progress
from solvers.matrix import Array
from solvers.models.sets import KernelSet, MappedKernelSet
from solvers.native import threads
from solvers.reductions.classes import ClassReduction
from solvers.reductions.scorer import Scorer
from solvers.sampling import by_class
from solvers.study import Validation

FEW_ROWS = 600
QUICK_ROWS = 6000
MORE_FOLDS = 4
FEWEST_SCORED = 1000
MOST_SCORED = 6000
QUICK_WORK = 2_000_000_000  # multiply-adds
MOST_SCORES = 1_000_000
MOST_TRAINED_VALUES = 10_000_000
ROWS_A_WEIGHT = 4
ROWS_FOR_SCALE = 500
NO_FOLD = "The solver could not learn from fewer rows, so the probabilities rest on its own, and may be too sure."


class Calibrated(NamedTuple):
    """With the rows that it was fitted to."""

    calibration: Calibration
    held_out: HeldOut
    caveat: str
    """A sentence for the user, or nothing."""


def calibrate(
    fitted: Fitted,
    examples: Examples,
    *,
    validation: Validation | None = None,
    time_limit: float = math.inf,
    progress: Progress = no_progress,
) -> Calibrated:
    """Give it the `examples`, `validation` and `time_limit` that `fit` had. It takes up to half that limit."""
    reduction = fitted.scorer.reduction
    assert isinstance(reduction, ClassReduction)
    validation = validation or Validation.of_copies(examples.X)
    clusters = validation.clusters()
    affordable = max(FEWEST_SCORED, len(examples) // 8, QUICK_WORK // fitted.scorer.models.work())
    most = min(MOST_SCORED, MOST_SCORES // reduction.parts, affordable)
    found = []
    caveat = ""
    with threads.blas_threads(1):
        if validation.in_time_order or not _cannot_overfit(fitted, examples, clusters):
            count = MORE_FOLDS if validation.in_time_order or _is_quick(fitted, len(examples)) else 2
            folds = list(_folds(examples.targets, clusters, validation.in_time_order, count, most))
            found = _score_folds(fitted, examples, folds, time.monotonic() + time_limit / 2, progress)
            caveat = "" if found else NO_FOLD
        if not found:
            rows, weights = by_class(examples.targets, most)
            found = [HeldOut(fitted.scorer.models.decide(examples.take(rows).X), examples.targets[rows], weights)]
        held_out = HeldOut(*map(np.hstack, zip(*found, strict=True)))
        return Calibrated(Calibration.fit(reduction, held_out, _is_even_at_zero(fitted, examples)), held_out, caveat)


def _is_even_at_zero(fitted: Fitted, examples: Examples) -> bool | None:
    """Weights move the cut. Without them, scikit-learn wants an estimator's answer to be its likeliest class."""
    if examples.sample_weight is not None and np.ptp(examples.sample_weight):
        return None
    return fitted.solver.gives_probabilities or None


def _cannot_overfit(fitted: Fitted, examples: Examples, clusters: Array | None) -> bool:
    """Whether it is an online learner with so few weights that its own rows are as good as new to it.

    They then serve better than a fold, since where such a learner ends is partly luck that no other model shares.
    """
    if not (fitted.states and fitted.scorer.models.linear()):
        return False
    sizes = np.bincount(examples.targets)
    independent = 1 if clusters is None else (clusters.max() + 1) / len(examples)
    smaller_class = (sizes.sum() - sizes.max()) / (len(sizes) - 1)
    return bool(independent * smaller_class >= ROWS_A_WEIGHT * (examples.X.shape[1] + 1))


def _is_quick(fitted: Fitted, rows: int) -> bool:
    """Whether more folds, whose models are more like the whole one, would take only a moment.

    Otherwise there are two: models of half the rows cost no more together than the fit did, whatever the solver.
    """
    models = fitted.scorer.models
    size = rows * math.sqrt(len(models))
    if isinstance(models, KernelSet | MappedKernelSet) and MORE_FOLDS * rows <= fitted.solver.comfortable_rows:
        return size <= QUICK_ROWS and rows * models.work() <= QUICK_WORK
    return size <= FEW_ROWS


class _Fold(NamedTuple):
    trained: Array
    scored: Array
    weights: Array


def _folds(targets: Array, clusters: Array | None, in_time_order: bool, count: int, most: int) -> Iterator[_Fold]:
    """All of so many, or one if that has enough rows to score. In time order there is one, of the latest."""
    shuffled = np.random.default_rng(0).permutation(len(targets))
    order = shuffled[np.argsort(targets[shuffled], kind="stable")]
    fold_of_row = np.empty(len(targets), np.int8)
    if clusters is None:
        fold_of_row[order] = np.arange(len(targets)) % count
    elif in_time_order:
        fold_of_row[:] = count - 1 - clusters * count // (clusters.max() + 1)
    else:
        fold_of_row[:] = clusters % count
    _keep_every_class_trained(fold_of_row, targets, order)
    for fold in range(1 if in_time_order or len(targets) >= most else count):
        held = np.flatnonzero(fold_of_row == fold)
        rows, weights = by_class(targets[held], most)
        yield _Fold(np.flatnonzero(fold_of_row != fold), held[rows], weights)


def _keep_every_class_trained(fold_of_row: Array, targets: Array, by_target: Array) -> None:
    """Of a class that lies wholly in one fold, one row goes into none."""
    starts = np.flatnonzero(np.diff(targets[by_target], prepend=-1))
    folds = fold_of_row[by_target]
    confined = np.minimum.reduceat(folds, starts) == np.maximum.reduceat(folds, starts)
    fold_of_row[by_target[starts[confined]]] = -1


def _score_folds(
    fitted: Fitted, examples: Examples, folds: list[_Fold], deadline: float, progress: Progress
) -> list[HeldOut]:
    """A solver that took all the rows may fail on some of them, and that must not cost the user the model."""
    found = []
    for at, fold in enumerate(folds):
        with contextlib.suppress(ValueError, ArithmeticError, LookupError):
            report = between(at / len(folds), (at + 1) / len(folds), progress)
            found.append(_score_fold(fitted, examples, fold, deadline, report))
    return found


def _score_fold(fitted: Fitted, examples: Examples, fold: _Fold, deadline: float, progress: Progress) -> HeldOut:
    solver = fitted.solver
    reduction = fitted.scorer.reduction
    trained = examples.take(_thinned(fold.trained, examples))
    X = examples.take(fold.scored).X
    if isinstance(solver, OnlineSolver):
        scorer = online.learn(solver, reduction, trained, online.Schedule(), deadline, progress).scorer
        scores = scorer.models.decide(X) * _growth(scorer, fitted.scorer, trained)
    else:
        if column_map := fitted.findings.column_map:
            trained = Examples(column_map(matrix.dense(trained.X)), trained.targets, trained.sample_weight)
            X = column_map(matrix.dense(X))
        rows = reduction.rows(trained.targets)
        scores = batch.fit_parts(solver, reduction, trained, rows, None, deadline, progress).scorer.models.decide(X)
    return HeldOut(np.nan_to_num(scores), examples.targets[fold.scored], fold.weights)


def _thinned(rows: Array, examples: Examples) -> Array:
    """They are copied, and the examples may be larger than memory. Every class keeps a row."""
    stride = len(rows) * matrix.values_per_row(examples.X) // MOST_TRAINED_VALUES + 1
    if stride == 1:
        return rows
    return np.union1d(rows[::stride], rows[np.unique(examples.targets[rows], return_index=True)[1]])


def _growth(smaller: Scorer, whole: Scorer, seen: Examples) -> float:
    """An online learner's scores have no margin to fix their size, which changes with the number of rows."""
    X = seen.X[:: len(seen) // ROWS_FOR_SCALE + 1]
    before, after = (float(np.abs(scorer.models.decide(X)).mean()) for scorer in (smaller, whole))
    return after / before if before else 1.0
