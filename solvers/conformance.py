"""Checks that a solver keeps the contract. Plugin authors call `check(MySolver)` from a test."""

import numpy as np

from solvers import fitting
from solvers.contract import AnySolver, BatchSolver, OnlineSolver
from solvers.matrix import Array
from solvers.models import sets
from solvers.reductions.classes import SCHEMES, for_classes
from solvers.reductions.scorer import Scorer

ROWS = 300


class Nonconforming(AssertionError):
    """Its message names the promise that was broken."""


class _Cancelled(Exception):
    pass


def check(declaration: type[AnySolver]) -> None:
    """Raise `Nonconforming` at the first promise that the solver breaks."""
    _require(bool(declaration.advice()), "a docstring that says when to choose it")
    for name, field in declaration.model_fields.items():
        _require(not field.is_required() and bool(field.description), f"a default and a description for {name}")
    solver = declaration()
    for classes in (2, 3):
        _check_learning(solver, classes)
    X, labels = _clusters(2)
    _check_awkward_rows(solver, X, labels)
    if isinstance(solver, OnlineSolver):
        _check_online(solver, X, labels)
    else:
        _check_cancel(solver, X, labels)


def _require(kept: bool, promise: str) -> None:
    if not kept:
        raise Nonconforming(f"A solver needs {promise}.")


def _clusters(classes: int) -> tuple[Array, Array]:
    labels = np.arange(ROWS) % classes
    centres = 6 * np.eye(3) - 2
    return np.random.default_rng(0).normal(size=(ROWS, 3)) + centres[labels], labels


def _fit(solver: AnySolver, X: Array, labels: Array, progress: fitting.Progress = fitting.no_progress) -> Scorer:
    reduction = for_classes(int(labels.max()) + 1, SCHEMES[solver.kind])
    return fitting.fit(solver, reduction, fitting.Examples(X, labels), progress=progress).scorer


def _check_learning(solver: AnySolver, classes: int) -> None:
    X, labels = _clusters(classes)
    scorer = _fit(solver, X, labels)
    _require(np.array_equal(X, _clusters(classes)[0]), "to leave its input unchanged")
    _require(np.mean(scorer.answers(X) == labels) > 0.9, f"to learn {classes} well-separated clusters")
    _require(np.allclose(scorer.scores(X), _fit(solver, X, labels).scores(X)), "to give the same model twice")
    groups = scorer.models.groups()
    plain = all(array.dtype != object for group in groups for array in group.values())
    _require(plain, "a model made of plain arrays")
    restored = sets.restore(scorer.models.kind, groups)
    _require(np.allclose(restored.decide(X), scorer.models.decide(X)), "a model that is the same after it is stored")


def _check_awkward_rows(solver: AnySolver, X: Array, labels: Array) -> None:
    awkward = np.column_stack([X, X[:, 0], np.zeros(len(X))])
    awkward[:3] = 0
    finite = np.isfinite(_fit(solver, awkward, labels).scores(awkward)).all()
    _require(bool(finite), "to cope with copied columns, constant columns and all-zero rows")


def _check_online(solver: OnlineSolver, X: Array, labels: Array) -> None:
    """Calls the solver itself, since `fit` does not show the score of each row."""
    X = X + np.random.default_rng(1).normal(scale=4, size=X.shape)  # overlapping, so that updates never stop
    y = 2.0 * labels - 1
    ones = np.ones(len(X))
    rows = np.column_stack([X, ones]) if solver.fit_intercept else X
    at_once, _ = solver.learn(solver.start(rows.shape[1]), rows, y, ones)
    state = solver.start(rows.shape[1])
    for at in range(len(X)):
        row = slice(at, at + 1)
        model = solver.model(state)
        expected = model.decide(X[row])
        score, _ = solver.learn(state, rows[row], y[row], ones[row])
        _require(np.allclose(model.decide(X[row]), expected), "a model that shares no memory with the state")
        _require(np.allclose(score, expected), "to score each row before learning from it")
        _require(np.allclose(score, at_once[row]), "to give the same result for any block size")
        state = {name: np.array(array) for name, array in state.items()}


def _check_cancel(solver: BatchSolver, X: Array, labels: Array) -> None:
    def cancel(share: float, stage: str = "") -> None:
        raise _Cancelled

    try:
        _fit(solver, X, labels, cancel)
    except _Cancelled:
        return
    _require(False, "to call report, and to let its exception through")
