"""A metric's value with what its uncertainty follows from, and the intervals and paired tests made of that."""

import hashlib
import math
from typing import NamedTuple, Self

import numpy as np
from pydantic import BaseModel

from solvers.matrix import Array

Z_FOR_95_PERCENT = 1.959964
BLOCKS = 100


class Measure(NamedTuple):
    """A metric on some rows."""

    value: float
    influence: Array
    """(rows,): how far each row moves the value. They sum to 0, and their squares to the value's variance."""
    worth: float
    """The most independent rows that it can be said to rest on: fewer than there are, if a rare class weighs much."""

    def influence_by(self, clusters: Array | None) -> Array:
        """Summed within each cluster. Without clusters, each row is its own."""
        return self.influence if clusters is None else np.bincount(clusters, self.influence)


def interval(measure: Measure, clusters: Array | None) -> tuple[float, float]:
    """Wilson's 95% interval for a share, on as many rows as would give the variance that is seen.

    Rows of one cluster err together, so they count for less (Korn and Graubard 1998).
    """
    rows = measure.worth
    spread = measure.value * (1 - measure.value)
    sums = measure.influence_by(clusters)
    variance = float(sums @ sums)
    if variance > 1e-18:
        rows = min(rows, spread / variance)
    else:  # no sign of how alike a cluster's rows are, so each is taken as one
        rows *= len(sums) / len(measure.influence)
    if 1 < len(sums) < len(measure.influence):
        from scipy.special import stdtrit  # which a plain page has no need of

        rows *= (1 - 1 / len(sums)) * (Z_FOR_95_PERCENT / stdtrit(len(sums) - 1, 0.975)) ** 2
    return wilson(measure.value, rows)


def interval_of_loss(measure: Measure, clusters: Array | None) -> tuple[float, float]:
    """Student's 95% interval for a mean that cannot be below 0."""
    from scipy.special import stdtrit  # which a plain page has no need of

    sums = measure.influence_by(clusters)
    degrees = max(1, len(sums) - 1)
    reach = float(stdtrit(degrees, 0.975)) * math.sqrt(sums @ sums * (1 + 1 / degrees))
    return max(0.0, measure.value - reach), measure.value + reach


def wilson(share: float, rows: float) -> tuple[float, float]:
    """The 95% interval for a share of so many independent rows."""
    z = Z_FOR_95_PERCENT
    centre = (share * rows + z * z / 2) / (rows + z * z)
    reach = z / (rows + z * z) * math.sqrt(max(0, rows * share * (1 - share)) + z * z / 4)
    return max(0.0, centre - reach), min(1.0, centre + reach)


class Blocks(BaseModel):
    """A run's test rows, dealt into a few blocks. That is enough for a paired test, and keeps no row."""

    key: str
    """Equal for two runs that dealt their rows alike."""
    parts: dict[str, list[float]]
    """For each metric, the part of its value that each block accounts for."""
    degrees: dict[str, float]
    """Of freedom, for each metric: fewer than the blocks give, if it rests on a few rows of a rare class."""

    @classmethod
    def of(cls, measures: dict[str, Measure], rows: int, clusters: Array | None) -> Self:
        """A cluster stays in one block."""
        block = ((np.arange(rows) if clusters is None else clusters) % BLOCKS).astype(np.uint8)
        shares = np.bincount(block) / rows
        parts = {
            name: (np.bincount(block, measure.influence) + measure.value * shares).round(9).tolist()
            for name, measure in measures.items()
        }
        degrees = {name: min(len(shares), measure.worth / 4) - 1 for name, measure in measures.items()}
        return cls(key=hashlib.sha256(block.tobytes()).hexdigest()[:12], parts=parts, degrees=degrees)

    def p_value(self, other: "Blocks", metric: str) -> float | None:
        """The chance of so large a difference between equally good models. None if the two cannot be paired.

        For accuracy on single rows the statistic is McNemar's.
        """
        from scipy.special import stdtr  # which a plain page has no need of

        if self.key != other.key or metric not in self.parts.keys() & other.parts.keys():
            return None
        differences = np.subtract(self.parts[metric], other.parts[metric])
        size = float(np.linalg.norm(differences))
        if self.degrees[metric] < 1 or not size:
            return 1.0
        return float(2 * stdtr(self.degrees[metric], -abs(differences.sum()) / size))
