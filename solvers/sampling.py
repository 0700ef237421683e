"""Samples rows for an estimate, without losing a rare class."""

import numpy as np

from solvers.matrix import Array

EVEN_SHARE = 0.3  # of a sample, divided equally among the classes


def by_class(targets: Array, size: int) -> tuple[Array, Array]:
    """About so many rows, in rising order, and weights with a mean of 1 that undo the favour shown to rare classes."""
    if len(targets) <= size:
        return np.arange(len(targets)), np.ones(len(targets))
    sizes = np.bincount(targets)
    chances = np.minimum(1, size * ((1 - EVEN_SHARE) / len(targets) + EVEN_SHARE / (len(sizes) * np.maximum(sizes, 1))))
    rows = np.flatnonzero(np.random.default_rng(0).random(len(targets)) < chances[targets])
    weights = 1 / chances[targets[rows]]
    return rows, weights / weights.mean()
