"""Trains an online solver for a run, and records how it improves."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from solvers import OnlineSolver, matrix
from solvers.fitting import Fitted, Observer
from solvers.matrix import Array
from solvers.reductions.scorer import Scorer
from webapp.schemas.runs import RunSettings
from webapp.tasks.base import Outcomes, Task
from webapp.tasks.curve import Curve
from webapp.tasks.summary import OnlineTotals
from webapp.training import trainer
from webapp.training.data import Data, EncodedRows
from webapp.training.evidence import Band, Checkpoint, Epoch
from webapp.training.progress import Progress, between

CHECKPOINTS = 24
WAITING_ROWS = 50_000  # adding a few rows to a curve costs nearly as much as adding many
WATCHED_VALUES = 500_000
NARROWEST_WINDOW = 10
WIDEST_WINDOW = 200


class FirstPass(Observer):
    """Adds each row of the first pass to a curve and to totals. A stream gives its answers from `before_batch`."""

    def __init__(self, task: Task, curve: Curve, before_batch: Array | None = None) -> None:
        self.task = task
        self.totals = OnlineTotals(rows=0, mistakes=0, updates=0)
        self._curve = curve
        self._before_batch = before_batch
        self._waiting: list[tuple[Array, Array]] = []
        self._added = 0

    @property
    def curve(self) -> Curve:
        """With every row so far."""
        self._add_waiting()
        return self._curve

    def scored(self, targets: Array, answers: Array, updates: int) -> None:
        self.totals.rows += len(targets)
        self.totals.mistakes += int(np.count_nonzero(self.task.mistakes(Outcomes(targets, answers))))
        self.totals.updates += updates
        self._waiting.append((targets, answers))
        if self.totals.rows - self._added >= WAITING_ROWS:
            self._add_waiting()

    def _add_waiting(self) -> None:
        if self._waiting:
            targets, answers = map(np.concatenate, zip(*self._waiting, strict=True))
            these = slice(self._added, self.totals.rows)
            self._curve.add(targets, answers, None if self._before_batch is None else self._before_batch[these])
            self._waiting = []
            self._added = self.totals.rows


class Recorder(FirstPass):
    """Also tests the model at checkpoints of the first pass, and after every epoch."""

    def __init__(self, data: Data) -> None:
        super().__init__(data.task, _empty_curve(data))
        self.data = data
        self.pauses = _checkpoint_rows(len(data.train))
        self.checkpoints: list[Checkpoint] = []
        self.epochs: list[Epoch] = []
        self.snapshots: list[Array] = []
        """At each checkpoint of a linear learner, of shape (parts, features + 1): the weights, then the bias."""

    def paused(self, rows: int, scorer: Callable[[], Scorer]) -> None:
        so_far = scorer()
        self.checkpoints.append(Checkpoint(rows=rows, test=self._accuracy(so_far, self.data.test)))
        if lines := so_far.models.linear():
            self.snapshots.append(np.array([np.append(line.weights, line.bias) for line in lines]))

    def finished_pass(self, scorer: Callable[[], Scorer]) -> None:
        so_far = scorer()
        train = self._accuracy(so_far, self.data.train)
        self.epochs.append(Epoch(train=train, test=self._accuracy(so_far, self.data.test)))

    def _accuracy(self, scorer: Scorer, rows: EncodedRows) -> float | None:
        if not len(rows):
            return None
        sample = matrix.thinning(rows.X, WATCHED_VALUES)
        return float(np.mean(~self.task.mistakes(Outcomes(rows.targets[sample], scorer.answers(rows.X[sample])))))


@dataclass(frozen=True)
class Learning:
    """How an online run went."""

    recorder: Recorder
    band: Band | None


def train(solver: OnlineSolver, data: Data, settings: RunSettings, progress: Progress) -> tuple[Fitted, Learning]:
    """Every epoch; then, if asked for and there is time, the first pass again in other orders."""
    deadline = time.monotonic() + settings.time_limit
    main_share = solver.epochs / (solver.epochs + settings.orders - 1)
    recorder = Recorder(data)

    def report(share: float, stage: str = "") -> None:
        progress(share * main_share, live=lambda: recorder.curve)

    fitted = trainer.fit(solver, data, trainer.usual_schedule(data, settings, recorder), settings.time_limit, report)
    if fitted.stopped_early or settings.orders == 1:
        return fitted, Learning(recorder, None)
    assert isinstance(fitted.solver, OnlineSolver)
    others = _other_orders(fitted.solver, data, settings, deadline, between(main_share, 1, progress))
    return fitted, Learning(recorder, _band([recorder.curve, *others]))


def _other_orders(
    solver: OnlineSolver, data: Data, settings: RunSettings, deadline: float, progress: Progress
) -> list[Curve]:
    curves = []
    count = settings.orders - 1
    for at in range(count):
        seconds = deadline - time.monotonic()
        if seconds < 0:
            break
        first_pass = FirstPass(data.task, _empty_curve(data))
        schedule = trainer.one_shuffled_pass(solver, data, settings, at + 1, first_pass)
        report = between(at / count, (at + 1) / count, progress)
        if trainer.fit(solver, data, schedule, seconds, report).stopped_early:
            break
        curves.append(first_pass.curve)
    return curves


def _band(curves: list[Curve]) -> Band:
    accuracies = np.array([curve.lines().cumulative for curve in curves]).round(4)
    return Band(orders=len(curves), low=accuracies.min(axis=0).tolist(), high=accuracies.max(axis=0).tolist())


def _empty_curve(data: Data) -> Curve:
    about_a_tenth = len(data.train) // 100 * 10
    return data.task.empty_curve(min(max(about_a_tenth, NARROWEST_WINDOW), WIDEST_WINDOW))


def _checkpoint_rows(rows: int) -> list[int]:
    """Closer together early on, when the model changes most."""
    steps = range(1, min(rows, CHECKPOINTS) + 1)
    return sorted({max(step, round(rows * (step / CHECKPOINTS) ** 3)) for step in steps} | {rows})
