"""Checks that a solver keeps the contract. Plugin authors call `check(MySolver)` from a test."""

import numpy as np

from solvers import batch_host
from solvers.classifier import Classifier, winners
from solvers.contract import BatchSolver, OnlineSolver
from solvers.models import Array, Model
from solvers.online_host import Learner


class Nonconforming(AssertionError):
    pass


class _Cancelled(Exception):
    pass


def check(declaration: type[BatchSolver] | type[OnlineSolver]) -> None:
    """Raise `Nonconforming` at the first promise that the solver breaks."""
    _require(bool(declaration.advice()), "a docstring that says when to choose it")
    for name, field in declaration.model_fields.items():
        _require(not field.is_required() and bool(field.description), f"a default and a description for {name}")
    solver = declaration()
    for classes in (2, 3):
        X, labels = _clusters(classes)
        classifier = _train(solver, X, labels)
        _require(np.array_equal(X, _clusters(classes)[0]), "to leave its input unchanged")
        scores = classifier.scores(X)
        _require(np.mean(winners(scores) == labels) > 0.9, f"to learn {classes} well-separated clusters")
        _require(np.allclose(scores, _train(solver, X, labels).scores(X)), "to give the same model twice")
        _check_storage(classifier.models[0], X)
    X, labels = _clusters(2)
    awkward = np.column_stack([X, X[:, 0], np.zeros(len(X))])
    awkward[:3] = 0
    finite = np.isfinite(_train(solver, awkward, labels).scores(awkward)).all()
    _require(bool(finite), "to cope with copied columns, constant columns and all-zero rows")
    if isinstance(solver, OnlineSolver):
        _check_online(solver, X, labels)
    else:
        _check_cancel(solver, X, labels)


def _require(kept: bool, promise: str) -> None:
    if not kept:
        raise Nonconforming(f"A solver needs {promise}.")


def _clusters(classes: int) -> tuple[Array, Array]:
    labels = np.arange(300) % classes
    return np.random.default_rng(0).normal(size=(300, 3)) + 6 * np.eye(3)[labels] - 2, labels


def _train(solver: BatchSolver | OnlineSolver, X: Array, labels: Array) -> Classifier:
    if isinstance(solver, BatchSolver):
        return batch_host.train(solver, X, labels, np.ones(len(X))).classifier
    learner = Learner.start(solver.resolve(X), int(labels.max()) + 1, X.shape[1])
    learner.learn(X, labels, np.ones(len(X)))
    return learner.classifier()


def _check_storage(model: Model, X: Array) -> None:
    arrays = model.arrays()
    _require(all(array.dtype != object for array in arrays.values()), "a model made of plain arrays")
    restored = Model.kinds[model.kind].from_arrays(arrays)
    _require(np.allclose(restored.decide(X), model.decide(X)), "a model that is the same after it is stored")


def _check_online(solver: OnlineSolver, X: Array, labels: Array) -> None:
    X = X + np.random.default_rng(1).normal(scale=4, size=X.shape)  # overlapping, so that updates never stop
    rows, y, ones = np.column_stack([X, np.ones(len(X))]) if solver.fit_intercept else X, 2.0 * labels - 1, np.ones(300)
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
    def cancel(share: float) -> None:
        raise _Cancelled

    try:
        batch_host.train(solver, X, labels, np.ones(len(X)), progress=cancel)
    except _Cancelled:
        return
    _require(False, "to call report, and to let its exception through")
