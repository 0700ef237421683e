"""What a model's scores owe to each group of columns, found by editing rows and scoring them again.

`spans` below are of shape (groups, 2): where each group of the matrix's columns starts and stops.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from solvers import matrix
from solvers.matrix import Array, Matrix
from solvers.models.sets import ModelSet
from solvers.reductions.scorer import Scorer

BLOCK_SCORES = 1_000_000
FEWEST_BLOCK_ROWS = 64
MOST_BLOCK_WORK = 5e9  # multiply-adds between two chances to cancel
ORDERS = 2
ROUNDING = 1e-12  # an effect this small beside its row's scores is none


class Effects(NamedTuple):
    """A row's effects add up to its score less the reference row's. With many classes, both are its answer's."""

    by_group: Array
    """(rows, groups)"""
    reference_scores: Array
    """(rows,)"""


def effects(
    scorer: Scorer, X: Matrix, reference: Array, spans: Array, progress: Callable[[int], None] = lambda rows: None
) -> Effects:
    """Shapley values, estimated by turning each row into the reference a group at a time.

    Each order of the groups is also walked backwards, which is exact where no more than two of them interact. The
    orders are fixed, so a row gets the same effects in any batch. `progress` gets the rows done, and may raise.
    """
    of_reference = scorer.scores(reference[None]).ravel()
    explained = scorer.scores(X).argmax(axis=1) if len(of_reference) > 1 else np.zeros(X.shape[0], np.intp)
    by_group = np.zeros((len(explained), len(spans)))
    done = 0
    for score in np.unique(explained).tolist():
        models = scorer.models.take(scorer.reduction.parts_behind(score))
        at_reference = models.decide(reference[None])
        own = np.flatnonzero(explained == score)
        for rows in matrix.blocks(own, _block_rows(models, spans)):
            block = matrix.dense(matrix.take(X, rows))
            slopes = scorer.reduction.slopes(score, models.decide(block), at_reference)
            by_group[rows] = _walked(models, block, reference, spans, slopes)
            done += len(rows)
            progress(done)
    reference_scores = of_reference[explained]
    sizes = np.abs(by_group).max(axis=1) + np.abs(reference_scores)
    by_group[np.abs(by_group) < ROUNDING * sizes[:, None]] = 0
    return Effects(by_group, reference_scores)


def _walked(models: ModelSet, X: Array, reference: Array, spans: Array, slopes: Array) -> Array:
    """The mean change in the score as each group takes its own value instead of the reference's."""
    orders = _orders(models, len(spans))
    total = np.zeros((len(X), len(spans)))
    for order in orders:
        for steps, scores in _edited(models, X, np.broadcast_to(reference, X.shape), spans[order], True):
            total[:, order[steps]] -= np.einsum("psr,pr->rs", np.diff(scores, axis=1), slopes)
    return total / len(orders)


def work_for_effects(scorer: Scorer, spans: Array) -> int:
    """Roughly, the multiply-adds a row."""
    models = scorer.models.take(scorer.reduction.parts_behind(0) or [0])
    return scorer.models.work() + len(_orders(models, len(spans))) * models.edit_work(spans)


def one_at_a_time(
    models: ModelSet, X: Array, Z: Array, spans: Array, summary: Callable[[Array, slice], Array]
) -> tuple[Array, Array]:
    """Sums over the rows of X: as they are, and with each group alone taken from Z.

    `summary` gets the scores of a slice of the rows, of shape (parts, steps, rows), and gives a sum for each step.
    """
    plain = []
    edited = []
    size = _block_rows(models, spans)
    for start in range(0, len(X), size):
        rows = slice(start, start + size)
        sums = [summary(scores, rows) for _, scores in _edited(models, X[rows], Z[rows], spans, False)]
        plain.append(sums[0][0])
        edited.append(np.concatenate([each[1:] for each in sums]))
    return np.sum(plain, axis=0), np.sum(edited, axis=0)


def _orders(models: ModelSet, groups: int) -> list[Array]:
    if models.is_additive:
        return [np.arange(groups)]
    random = np.random.default_rng(0)
    forwards = [random.permutation(groups) for _ in range(ORDERS if groups > 2 else 1)]
    return [*forwards, *(order[::-1] for order in forwards)]


def _block_rows(models: ModelSet, spans: Array) -> int:
    most = min(BLOCK_SCORES // (len(models) * len(spans)), MOST_BLOCK_WORK // models.edit_work(spans))
    return max(1, int(most) // FEWEST_BLOCK_ROWS) * FEWEST_BLOCK_ROWS


def _edited(models: ModelSet, X: Array, Z: Array, spans: Array, in_turn: bool) -> Iterator[tuple[slice, Array]]:
    """`decide_edited` for a few of the spans at a time, since the scores under all might not fit in memory."""
    size = max(1, BLOCK_SCORES // (len(models) * FEWEST_BLOCK_ROWS))
    X = X.copy()
    for first in range(0, len(spans), size):
        steps = slice(first, first + size)
        yield steps, models.decide_edited(X, Z, np.ascontiguousarray(spans[steps]), in_turn)
        if in_turn:
            for start, stop in spans[steps]:
                X[:, start:stop] = Z[:, start:stop]
