"""`fit`: the one way in which a solver is run on rows. It needs no database or file."""

import math
import time

from solvers import matrix
from solvers.contract import AnySolver, OnlineSolver, Problem
from solvers.errors import Declined
from solvers.fitting import online, whole
from solvers.fitting.calibrating import Calibrated, calibrate
from solvers.fitting.online import Observer, Schedule
from solvers.fitting.records import Examples, Fitted, Progress, no_progress
from solvers.reductions.base import Reduction
from solvers.study import Validation

__all__ = [
    "Calibrated",
    "Examples",
    "Fitted",
    "Observer",
    "Progress",
    "Schedule",
    "calibrate",
    "check",
    "fit",
    "no_progress",
    "untrained",
]

MOST_DENSE_CELLS = 250_000_000  # 2 GB


def fit(
    solver: AnySolver,
    reduction: Reduction,
    examples: Examples,
    *,
    time_limit: float = math.inf,
    progress: Progress = no_progress,
    warm_start: Fitted | None = None,
    schedule: Schedule | None = None,
    validation: Validation | None = None,
) -> Fitted:
    """Check that the solver takes the problem, fill in its defaults, and learn every part of the task.

    `progress` is given the share done, and may raise to cancel. At `time_limit` seconds the models so far are
    returned, with `stopped_early` set. A batch solver may begin from a `warm_start` on the same examples; an
    online one follows the `schedule`. One that tunes itself does so by the `validation`.

    Raises `Declined`, also if the numbers overflow, and `NotSeparable`, whose rows are those of the examples.
    """
    deadline = time.monotonic() + time_limit
    if isinstance(solver, OnlineSolver):
        schedule = schedule or Schedule()
        if schedule.states is None:  # a learner that goes on has been checked, and its defaults are settled
            check(solver, examples.problem(reduction, len(examples)))
            solver = solver.resolve(online.rows_to_resolve(solver, examples.X))
        return online.learn(solver, reduction, examples, schedule, deadline, progress)
    rows = reduction.rows(examples.targets)
    check(solver, examples.problem(reduction, max(map(len, rows))))
    examples = _in_a_form_for(solver, examples)
    solver = solver.resolve(examples.X)
    validation = validation or Validation.of_copies(examples.X)
    return whole.fit(solver, reduction, examples, rows, warm_start, validation, deadline, progress)


def check(solver: AnySolver, problem: Problem) -> None:
    """Raise `Declined` unless the solver takes the problem. It can be asked before any row is read."""
    if problem.task not in solver.tasks:
        raise Declined(f"{solver.name} is for {' and '.join(solver.tasks)}, not {problem.task}. Choose another solver.")
    solver.check(problem)


def untrained(solver: OnlineSolver, reduction: Reduction, features: int) -> Fitted:
    """An online learner before its first row, whose `states` a `Schedule` can go on from."""
    learner = online.Learner(solver, reduction, features)
    return Fitted(solver, learner.scorer(), states=learner.states)


def _in_a_form_for(solver: AnySolver, examples: Examples) -> Examples:
    if matrix.is_sparse(examples.X):
        if solver.takes_sparse:
            return examples
        if math.prod(examples.X.shape) > MOST_DENSE_CELLS:
            raise Declined(f"{solver.name} needs dense rows, and these are too many. Choose an online solver.")
    return Examples(matrix.dense(examples.X), examples.targets, examples.sample_weight)
