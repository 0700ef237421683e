"""Learns a distance for each kernel, and chooses among them as the caller will judge."""

import math
from typing import NamedTuple

import numpy as np

from solvers.algorithms.auto import columns, distance, ridge, sampling
from solvers.algorithms.auto.distance import Distance, Pool
from solvers.algorithms.auto.ridge import Labels
from solvers.matrix import Array
from solvers.native import threads
from solvers.study import Overview, StageReport, Validation

POOL_ROWS = 50_000
POOL_CELLS = 10_000_000
JUDGED_ROWS = 1000
STEPS = {"laplace": 40, "rbf": 20}
ROWS_FOR_MORE_EFFORT = 7000  # from here the steps grow with the rows, as the SVM's own time does
MOST_EFFORT = 3
NOISE_FACTORS = (1, 4)
LEARNING_SHARE = 0.85


class _Candidate(NamedTuple):
    distance: Distance
    loss: float
    metric: float


def best_distance(overview: Overview, report: StageReport) -> Distance:
    """Its `noise` is the one to train with."""
    report(0, "Studying the columns")
    random = np.random.default_rng(0)
    size = min(POOL_ROWS, max(JUDGED_ROWS, POOL_CELLS // overview.X.shape[1]))
    rows = np.sort(sampling.draw(sampling.chances(overview.targets), size, random))
    X = overview.X[rows]
    targets = overview.targets[rows]
    validation = overview.validation
    clusters = validation.clusters()
    classes = np.arange(overview.targets.max() + 1)
    weights = overview.sample_weight[rows]
    labels = Labels(
        signs=np.where(targets[:, None] == (classes if len(classes) > 2 else [1]), 1, -1).astype(np.float32),
        weights=(weights / weights.mean()).astype(np.float32),
        clusters=None if clusters is None else clusters[rows],
    )
    pool = Pool.of(X, columns.first_map(X), labels, sampling.chances(targets))
    effort = float(np.clip(len(X) / ROWS_FOR_MORE_EFFORT, 1, MOST_EFFORT))
    judged = sampling.draw(pool.chances, round(JUDGED_ROWS * math.sqrt(effort)), random)
    if labels.clusters is not None:
        judged = judged[np.argsort(labels.clusters[judged], kind="stable")]
    kernels = list(STEPS)
    shares = dict.fromkeys(kernels, 0.0)
    candidates: dict[str, list[_Candidate]] = {}

    def try_kernel(at: int) -> None:
        kernel = kernels[at]

        def report_own(share: float) -> bool:
            shares[kernel] = share
            return report(LEARNING_SHARE * sum(shares.values()) / len(shares), "Learning which columns matter")

        learned = distance.learn(pool, kernel, round(effort * STEPS[kernel]), report_own)
        candidates[kernel] = _judged(learned, X[judged], targets[judged], labels.take(judged), validation)

    if len(X) >= distance.BLOCK_ROWS:
        threads.for_each(len(kernels), try_kernel)
    else:  # small arrays hold the GIL, so a second thread would only wait; and `warm_up` must start none
        for at in range(len(kernels)):
            try_kernel(at)
    report(LEARNING_SHARE, "Choosing the kernel")
    chosen = _choose([each for kernel in kernels for each in candidates[kernel]], len(judged))
    return chosen._replace(noise=chosen.noise * float(weights.mean()))


def _judged(learned: Distance, X: Array, targets: Array, labels: Labels, validation: Validation) -> list[_Candidate]:
    """The distance with its own noise, and with more."""
    K = ridge.gram(learned.kernel, learned.column_map(X))
    counted = np.arange(len(X))
    if validation.in_time_order and labels.clusters is not None:  # the earliest rows have too little to go by
        counted = counted[len(X) // 4 :]
    found = []
    for factor in NOISE_FACTORS:
        noise = learned.noise * factor
        residuals = ridge.residuals(K, noise, labels, validation.in_time_order)[counted]
        metric = _metric(validation, targets[counted], labels.signs[counted] - residuals)
        found.append(_Candidate(learned._replace(noise=noise), labels.take(counted).loss(residuals), metric))
    return found


def _metric(validation: Validation, targets: Array, scores: Array) -> float:
    if validation.metric is None:
        return 0
    if scores.shape[1] == 1:
        return validation.metric(targets, (scores[:, 0] > 0).astype(int), scores[:, 0])
    return validation.metric(targets, scores.argmax(axis=1), scores)


def _choose(candidates: list[_Candidate], rows: int) -> Distance:
    """The least loss, among those within a standard error of the best metric, which alone would be too noisy."""
    best = max(each.metric for each in candidates)
    error = math.sqrt(max(0, best * (1 - best)) / rows)
    return min((each for each in candidates if each.metric >= best - error), key=lambda each: each.loss).distance
