"""Feeds an online solver its rows, and records how it improves."""

import time
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from solvers import OnlineSolver
from solvers.classifier import Classifier, winners
from solvers.models import Array
from solvers.online_host import Learner
from webapp.training.curve import Curve
from webapp.training.data import Data, Part
from webapp.training.outcome import Outcome, Progress
from webapp.training.result import OnlineTotals
from webapp.training.settings import RunSettings

CHECKPOINTS = 24
WATCHED_CELLS = 500_000
STEP_SECONDS = 0.03


class Lesson:
    """One learner's passes over the training rows, within a deadline."""

    def __init__(self, solver: OnlineSolver, data: Data, deadline: float) -> None:
        self.data, self.deadline, self.step = data, deadline, 256
        self.learner = Learner.start(solver, len(data.classes), data.encoder.width)
        self.seconds, self.cut_short = 0.0, False

    def feed(self, rows: range | Array) -> Iterator[tuple[Array, Array, int]]:
        """Learn the rows in blocks brief enough for a prompt cancel. Yields labels, predictions and updates."""
        train, start = self.data.train, 0
        while start < len(rows):
            if self.seconds and time.monotonic() > self.deadline:
                self.cut_short = True
                return
            some = rows[start : start + self.step]
            chosen = slice(some.start, some.stop) if isinstance(some, range) else some
            labels, began = train.labels[chosen], time.perf_counter()
            predicted, updates = self.learner.learn(train.X[chosen], labels, self.data.class_weights[labels])
            elapsed = time.perf_counter() - began
            self.seconds, start = self.seconds + elapsed, start + len(some)
            self.step = int(np.clip(len(some) * STEP_SECONDS / elapsed, 16, 4_000_000 // train.X.shape[1]))
            yield labels, predicted, updates

    def order(self, shuffle: bool, seed: int, epoch: int) -> range | Array:
        """The rows were shuffled for the first pass when they were encoded."""
        count = len(self.data.train)
        return np.random.default_rng([seed, epoch]).permutation(count) if shuffle and epoch else range(count)


def train(solver: OnlineSolver, data: Data, settings: RunSettings, progress: Progress) -> Outcome:
    solver, count, seed, orders = solver.resolve(data.train.X), len(data.train), settings.seed, settings.orders
    lesson, passes = Lesson(solver, data, time.monotonic() + settings.time_limit), solver.epochs + orders - 1
    curve, totals = _empty_curve(data), OnlineTotals(rows=0, mistakes=0, updates=0)
    checkpoints, snapshots = [], []
    for start, stop in pairwise([0, *_checkpoints(count)]):
        for labels, predicted, updates in lesson.feed(range(start, stop)):
            curve.add(labels, predicted)
            totals.rows, totals.updates = curve.rows, totals.updates + updates
            totals.mistakes += int(np.count_nonzero(labels != predicted))
            progress(curve.rows / count / passes, live=lambda: {"curve": curve.model_dump()})
        if lesson.cut_short:
            break
        classifier = lesson.learner.classifier()
        checkpoints.append({"rows": stop, "test": _accuracy(classifier, data.test)})
        snapshots.append([np.append(model.weights, model.bias) for model in classifier.linear_models()])

    epochs = []
    for epoch in range(solver.epochs):
        for _ in lesson.feed(lesson.order(settings.shuffle, seed, epoch) if epoch else range(0)):
            progress(epoch / passes)
        if lesson.cut_short:
            break
        classifier = lesson.learner.classifier()
        epochs.append({"train": _accuracy(classifier, data.train), "test": _accuracy(classifier, data.test)})

    outcome = Outcome(solver, lesson.learner.classifier(), lesson.seconds, states=lesson.learner.states)
    outcome.facts["online"] = totals
    outcome.records = {"curve": curve.model_dump(), "checkpoints": checkpoints, "epochs": epochs}
    if snapshots and snapshots[0]:
        outcome.snapshots = np.array(snapshots)
    if lesson.cut_short:
        outcome.facts["converged"] = False
        outcome.stopped_early = "The time limit came before the last row. Raise it, or use fewer epochs."
    elif orders > 1:
        curves = [curve, *_other_orders(solver, data, lesson.deadline, seed, orders, progress)]
        accuracies = np.array([each.series()["cumulative"] for each in curves]).round(4)
        outcome.records["band"] = {
            "orders": len(curves),
            "low": accuracies.min(0).tolist(),
            "high": accuracies.max(0).tolist(),
        }
    return outcome


def _other_orders(
    solver: OnlineSolver, data: Data, deadline: float, seed: int, orders: int, progress: Progress
) -> Iterator[Curve]:
    for order in range(1, orders):
        lesson, curve = Lesson(solver, data, deadline), _empty_curve(data)
        for labels, predicted, _ in lesson.feed(lesson.order(True, seed, order)):
            curve.add(labels, predicted)
            progress((solver.epochs + order - 1) / (solver.epochs + orders - 1))
        if lesson.cut_short:
            return
        yield curve


def _empty_curve(data: Data) -> Curve:
    return Curve(window=int(np.clip(len(data.train) // 100 * 10, 10, 200)), class_counts=[0] * len(data.classes))


def _checkpoints(rows: int) -> list[int]:
    """Closer together early on, when the model changes most."""
    return sorted(
        {max(at, round(rows * (at / CHECKPOINTS) ** 3)) for at in range(1, min(rows, CHECKPOINTS) + 1)} | {rows}
    )


def _accuracy(classifier: Classifier, part: Part) -> float | None:
    stride = part.X.size // WATCHED_CELLS + 1
    return float(np.mean(winners(classifier.scores(part.X[::stride])) == part.labels[::stride])) if len(part) else None
