"""Chooses what of a run to keep as evidence."""

from dataclasses import replace

import numpy as np

from solvers.matrix import Array
from webapp.training.data import Data
from webapp.training.evidence import Evidence, Rings, Sample, Series, SupportVectors
from webapp.training.online import Learning
from webapp.training.support import Support

MOST_POINTS = 2500
FEWEST_POINTS = 200
MOST_VALUES = 2_000_000


def choose_evidence(data: Data, wrong: Array, support: Support | None, learning: Learning | None) -> Evidence:
    """`wrong` marks the mistakes among the training rows and then the test rows."""
    chosen = _choose(wrong, np.unique(support.row) if support else np.empty(0, int), data.encoder.width)
    is_test = chosen >= len(data.train)
    in_train = chosen[~is_test]
    in_test = chosen[is_test] - len(data.train)
    sample = Sample(
        X=np.vstack([data.train.X[in_train], data.test.X[in_test]]),
        label=np.append(data.train.targets[in_train], data.test.targets[in_test]),
        row=np.append(data.train.positions[in_train], data.test.positions[in_test]) + 1,
        test=is_test,
    )
    series = Series(rows=len(wrong))
    evidence = Evidence(series, sample, data.encoder.typical(data.train.X))
    if support:
        series.convergence = support.histories
        evidence = replace(evidence, rings=_rings(support, in_train), support_vectors=_support_vectors(support, data))
    if learning:
        recorder = learning.recorder
        series.curve = recorder.curve
        series.checkpoints = recorder.checkpoints
        series.epochs = recorder.epochs
        series.band = learning.band
        if recorder.snapshots:
            evidence = replace(evidence, snapshots=np.array(recorder.snapshots))
    return evidence


def _choose(wrong: Array, support: Array, width: int) -> Array:
    """A random sample, with room kept for mistakes and support vectors, which may be too rare to be drawn by chance."""
    size = min(MOST_POINTS, max(FEWEST_POINTS, MOST_VALUES // width))
    every_row = np.arange(len(wrong))
    if len(wrong) <= size:
        return every_row
    random = np.random.default_rng(0)
    rooms = [(np.flatnonzero(wrong), size // 10), (support, size // 5), (every_row, size * 7 // 10)]
    drawn = [random.choice(rows, min(room, len(rows)), replace=False) for rows, room in rooms]
    return np.unique(np.concatenate(drawn))


def _rings(support: Support, sampled: Array) -> Rings:
    drawn = np.isin(support.row, sampled)
    points = np.searchsorted(sampled, support.row[drawn]).astype(np.int32)
    return Rings(points, support.part[drawn], support.inside[drawn])


def _support_vectors(support: Support, data: Data) -> SupportVectors:
    strongest_first = np.argsort(-support.alpha, kind="stable")
    positions, first = np.unique(data.train.positions[support.row[strongest_first]], return_index=True)
    entries = strongest_first[first]
    return SupportVectors(
        row=positions + 1,
        label=data.train.targets[support.row[entries]],
        alpha=support.alpha[entries],
        margin=support.margin[entries],
    )
