"""Feeds an online solver its rows, for every part of a task."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from solvers import matrix
from solvers.contract import OnlineSolver, State
from solvers.errors import OVERFLOW, Declined
from solvers.fitting.records import Examples, Fitted, Progress
from solvers.matrix import Array, Matrix
from solvers.models import sets
from solvers.reductions.base import Reduction
from solvers.reductions.scorer import Scorer

# A step is the work between two looks at the clock. It is learned in blocks that stay in the cache.
STEP_SECONDS = 0.03
STEP_CELLS = 4_000_000
FIRST_STEP_ROWS = 256
BLOCK_CELLS = 65_536
UNSHARED_BLOCK_CELLS = 16 * BLOCK_CELLS  # for rows that are read once, where they lie
MOST_BLOCK_ROWS = 25_000  # whose labels, weights and scores still fit
FEWEST_ROWS = 16
OUT_OF_TIME = "The time limit came before the last row. Raise it, or use fewer epochs."


class Observer:
    """Is told how learning goes. This one does nothing with that."""

    pauses: Sequence[int] = ()
    """Rising counts of rows in the first pass, at which to call `paused`."""

    def scored(self, targets: Array, answers: Array, updates: int) -> None:
        """Some rows of the first pass, with what was answered for each before it was learned."""

    def paused(self, rows: int, scorer: Callable[[], Scorer]) -> None:
        """So many rows of the first pass are learned. `scorer` gives the models so far."""

    def finished_pass(self, scorer: Callable[[], Scorer]) -> None:
        """Every row has been learned once more."""


@dataclass(frozen=True)
class Schedule:
    """How an online solver meets the examples."""

    passes: int | None = None
    """By default, the solver's `epochs`."""
    row_order: Callable[[int], Array | None] = lambda number: None
    """For each pass, counted from 0, a permutation of the rows; None takes them as they come."""
    states: list[State] | None = None
    """An earlier `Fitted`'s, to go on from. They are changed in place, even if fitting fails."""
    observer: Observer = field(default_factory=Observer)


def first_state(solver: OnlineSolver, features: int) -> State:
    """Of one part, before any row. An intercept is one more feature."""
    return solver.start(features + 1 if solver.fit_intercept else features)


class Learner:
    """A solver's state for each part of a task."""

    def __init__(
        self, solver: OnlineSolver, reduction: Reduction, features: int, states: list[State] | None = None
    ) -> None:
        self.solver = solver
        self.reduction = reduction
        self.states = states or [first_state(solver, features) for _ in range(reduction.parts)]

    def learn(self, examples: Examples) -> tuple[Array, int]:
        """The answer for each row from before it was learned, and the number of updates."""
        answers = []
        updates = 0
        finite = True
        for X, block in self._blocks(examples):
            sample_weight = block.weight_of_each()
            scores = []
            for part, state in enumerate(self.states):
                y = self.reduction.part_targets(part, block.targets)
                before, count = self.solver.learn(state, X, y, sample_weight)
                scores.append(before)
                updates += int(count)
            part_scores = np.array(scores)
            finite = finite and bool(np.isfinite(part_scores).all())
            answers.append(self.reduction.answers(self.reduction.combine(part_scores)))
        if not (finite and all(np.isfinite(array).all() for state in self.states for array in state.values())):
            raise Declined(OVERFLOW)
        return np.concatenate(answers), updates

    def scorer(self) -> Scorer:
        """The models so far."""
        return Scorer(sets.gather([self.solver.model(state) for state in self.states]), self.reduction)

    def _blocks(self, examples: Examples) -> Iterator[tuple[Matrix, Examples]]:
        """Each block's rows as the solver takes them, with its examples."""
        solver = self.solver
        features = examples.X.shape[1]
        as_they_are = solver.takes_sparse and matrix.is_sparse(examples.X)
        padded = solver.fit_intercept and not solver.implies_constant and not as_they_are
        cells = BLOCK_CELLS if padded or len(self.states) > 1 else UNSHARED_BLOCK_CELLS
        row_cells = matrix.values_per_row(examples.X) if as_they_are else features
        size = min(max(cells // row_cells, FEWEST_ROWS), MOST_BLOCK_ROWS)
        with_constant = np.ones((min(size, len(examples)), features + 1)) if padded else None
        for start in range(0, len(examples), size):
            block = examples.take(slice(start, start + size))
            if as_they_are:
                yield block.X, block
            elif with_constant is None:
                yield matrix.dense(block.X), block
            else:
                X = with_constant[: len(block)]
                X[:, :features] = matrix.dense(block.X) if matrix.is_sparse(block.X) else block.X
                yield X, block


def rows_to_resolve(solver: OnlineSolver, X: Matrix) -> Matrix:
    """All the rows; but of sparse ones that the solver cannot take, only the first few, made dense."""
    if matrix.is_sparse(X) and not solver.takes_sparse:
        return matrix.dense(X[: max(FEWEST_ROWS, STEP_CELLS // X.shape[1])])
    return X


def learn(
    solver: OnlineSolver,
    reduction: Reduction,
    examples: Examples,
    schedule: Schedule,
    deadline: float,
    progress: Progress,
) -> Fitted:
    """Pass over the examples in steps brief enough for a prompt cancel. `deadline` is by the monotonic clock."""
    learner = Learner(solver, reduction, examples.X.shape[1], schedule.states)
    observer = schedule.observer
    passes = schedule.passes or solver.epochs
    most_rows = max(FEWEST_ROWS, STEP_CELLS // matrix.values_per_row(examples.X))
    step_rows = min(FIRST_STEP_ROWS, most_rows)
    seconds = 0.0
    for number in range(passes):
        order = schedule.row_order(number)
        pauses = list(observer.pauses) if number == 0 else []
        start = 0
        while start < len(examples):
            if seconds and time.monotonic() > deadline:
                return Fitted(solver, learner.scorer(), seconds, OUT_OF_TIME, states=learner.states)
            stop = pauses[0] if pauses else len(examples)
            if stop - start > 2 * step_rows:  # a small remainder is not worth a step of its own
                stop = start + step_rows
            began = time.perf_counter()
            step = examples.take(slice(start, stop) if order is None else order[start:stop])
            answers, updates = learner.learn(step)
            elapsed = time.perf_counter() - began
            seconds += elapsed
            step_rows = max(FEWEST_ROWS, min(int(len(step) * STEP_SECONDS / elapsed), most_rows))
            if number == 0:
                observer.scored(step.targets, answers, updates)
            if pauses and stop == pauses[0]:
                observer.paused(pauses.pop(0), learner.scorer)
            progress((number + stop / len(examples)) / passes)
            start = stop
        observer.finished_pass(learner.scorer)
    return Fitted(solver, learner.scorer(), seconds, states=learner.states)
