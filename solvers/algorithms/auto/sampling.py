"""Draws rows so that a rare class is not lost."""

import numpy as np

from solvers.matrix import Array

LEAST_SHARE = 0.1  # of a sample, divided among the classes


def chances(targets: Array) -> Array:
    """Each row's chance of being drawn, beside that of a row of a common class."""
    sizes = np.bincount(targets)
    return np.asarray(np.maximum(1, LEAST_SHARE * len(targets) / (len(sizes) * np.maximum(sizes, 1)))[targets])


def draw(chances: Array, size: int, random: np.random.Generator) -> Array:
    """So many different rows, or all there are, in the order of a race that each runs at the speed of its chance."""
    times = random.standard_exponential(len(chances)) / chances
    first = np.argpartition(times, size)[:size] if size < len(times) else np.arange(len(times))
    return np.asarray(first[np.argsort(times[first])])
