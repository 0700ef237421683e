"""`fit`: the one way in which a solver is run on rows. It needs no database or file."""

import math
import time
from dataclasses import replace

from solvers import matrix
from solvers.contract import AnySolver, BatchSolver, OnlineSolver, Problem
from solvers.errors import Declined
from solvers.fitting import batch, calibrating, online
from solvers.fitting.online import Observer, Schedule
from solvers.fitting.records import Examples, Fitted, Progress, no_progress
from solvers.matrix import Array
from solvers.models.sets import KernelSet, MappedKernelSet
from solvers.native import threads
from solvers.reductions.base import Reduction
from solvers.reductions.classes import ClassReduction
from solvers.reductions.scorer import Scorer
from solvers.study import Findings, Overview, Validation

__all__ = ["Examples", "Fitted", "Observer", "Progress", "Schedule", "check", "fit", "no_progress", "untrained"]

MOST_DENSE_CELLS = 250_000_000  # 2 GB
ROWS_AS_LONG_AS_A_STUDY = 20_000
LEAST_STUDY_SHARE = 0.1
STUDY_CUT_SHORT = "The time limit came while the solver was tuning itself. Raise it."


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
    calibrate: bool = False,
) -> Fitted:
    """Check that the solver takes the problem, fill in its defaults, and learn every part of the task.

    `progress` is given the share done, and may raise to cancel. At `time_limit` seconds the models so far are
    returned, with `stopped_early` set. A batch solver may begin from a `warm_start` on the same examples; an
    online one follows the `schedule`. One that tunes itself does so by the `validation`, by which a batch
    classifier is also calibrated, if that is asked for.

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
    began = time.perf_counter()
    solver, findings, studied = _study(solver.resolve(examples.X), examples, rows, validation, deadline, progress)
    if findings.column_map:
        examples = replace(examples, X=findings.column_map(matrix.dense(examples.X)))
    progress(studied, "Training")
    fitted = batch.fit_parts(
        solver,
        reduction,
        examples,
        rows,
        warm_start,
        deadline,
        lambda share, stage="": progress(studied + (1 - studied) * share),
    )
    if calibrate:
        assert isinstance(reduction, ClassReduction)
        calibration = calibrating.calibrate(
            solver, reduction, examples, validation or Validation(), deadline, lambda share, stage="": progress(1)
        )
        fitted = replace(fitted, calibration=calibration)
    if findings.column_map:
        assert isinstance(fitted.scorer.models, KernelSet)
        fitted = replace(fitted, scorer=Scorer(MappedKernelSet(findings.column_map, fitted.scorer.models), reduction))
    stopped_early = fitted.stopped_early or (STUDY_CUT_SHORT if findings.cut_short else "")
    return replace(fitted, findings=findings, seconds=time.perf_counter() - began, stopped_early=stopped_early)


def _study(
    solver: BatchSolver,
    examples: Examples,
    rows: list[Array],
    validation: Validation | None,
    deadline: float,
    progress: Progress,
) -> tuple[BatchSolver, Findings, float]:
    """With the share of the work that it took: none, for a solver that does not tune itself."""
    share_of_work = max(LEAST_STUDY_SHARE, 1 / (1 + len(examples) / ROWS_AS_LONG_AS_A_STUDY) - LEAST_STUDY_SHARE)
    late = []

    def report(share: float, stage: str) -> bool:
        progress(share * share_of_work, stage)
        late.append(time.monotonic() > deadline)
        return late[-1]

    overview = Overview(examples.X, examples.targets, examples.weight_of_each(), list(map(len, rows)), validation)
    with threads.blas_threads(1):
        solver, findings = solver.study(overview, report)
    return solver, replace(findings, cut_short=any(late)), share_of_work if late else 0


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
