"""Takes a batch solver through a whole task: its study of all the rows, and then each part."""

import time
from dataclasses import replace

from solvers import matrix
from solvers.contract import BatchSolver
from solvers.fitting import batch
from solvers.fitting.records import Examples, Fitted, Progress, between
from solvers.matrix import Array
from solvers.models.sets import KernelSet, MappedKernelSet
from solvers.native import threads
from solvers.reductions.base import Reduction
from solvers.reductions.scorer import Scorer
from solvers.study import Overview, Validation

ROWS_AS_LONG_AS_A_STUDY = 20_000  # for the progress bar
LEAST_SHARE = 0.1
STUDY_CUT_SHORT = "The time limit came while the solver was tuning itself. Raise it."


def fit(
    solver: BatchSolver,
    reduction: Reduction,
    examples: Examples,
    rows: list[Array],
    warm_start: Fitted | None,
    validation: Validation,
    deadline: float,
    progress: Progress,
) -> Fitted:
    """`rows` are the examples of each part, and `deadline` is by the monotonic clock."""
    began = time.perf_counter()
    study = _StudyProgress(len(examples), deadline, progress)
    overview = Overview(examples.X, examples.targets, examples.weight_of_each(), list(map(len, rows)), validation)
    with threads.blas_threads(1):
        solver, findings = solver.study(overview, study.report)
    progress(study.done, "Training")
    if findings.column_map:
        examples = replace(examples, X=findings.column_map(matrix.dense(examples.X)))
    fitted = batch.fit_parts(solver, reduction, examples, rows, warm_start, deadline, between(study.done, 1, progress))
    if findings.column_map:
        assert isinstance(fitted.scorer.models, KernelSet)
        fitted = replace(fitted, scorer=Scorer(MappedKernelSet(findings.column_map, fitted.scorer.models), reduction))
    if study.cut_short:
        fitted = replace(fitted, stopped_early=STUDY_CUT_SHORT)
    return replace(fitted, findings=findings, seconds=time.perf_counter() - began)


class _StudyProgress:
    """A solver that does not tune itself never reports, and so takes no part of the bar."""

    def __init__(self, rows: int, deadline: float, progress: Progress) -> None:
        self.done = 0.0
        self.cut_short = False
        self._share = max(LEAST_SHARE, 1 / (1 + rows / ROWS_AS_LONG_AS_A_STUDY) - LEAST_SHARE)
        self._deadline = deadline
        self._progress = progress

    def report(self, share: float, stage: str) -> bool:
        self.done = max(self.done, share * self._share)
        self._progress(self.done, stage)
        self.cut_short = time.monotonic() > self._deadline
        return self.cut_short
