"""What a solver that tunes itself is shown of a whole task, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from solvers.matrix import Array
from solvers.models.mapped import ColumnMap

StageReport = Callable[[float, str], bool]
"""As `Report`, with the name of the stage."""
SAMPLED_ROWS = 1000
MANY_VALUES = 32
MOSTLY_DISTINCT = 0.95


@dataclass(frozen=True)
class Validation:
    """How the caller will judge the model, so that a solver can judge its own choices alike."""

    clusters: Callable[[], Array | None] = lambda: None
    """Gives a number from 0 for each row, or None. Rows with one number must not vouch for each other."""
    in_time_order: bool = False
    """Whether the clusters are stretches of time, so that each may be predicted only from earlier ones."""
    metric: Callable[[Array, Array, Array], float] | None = None
    """From targets, answers, and scores of shape (rows,) or (rows, classes), to a share of which more is better."""

    @classmethod
    def of_copies(cls, X: Array) -> Self:
        """For a caller that knows nothing of how the rows are related."""
        return cls(lambda: _copies(X))


def _copies(X: Array) -> Array | None:
    """Numbers equal rows alike. Where no column has many values, repeats are natural, and may vouch for each other."""
    sample = np.sort(X[:: len(X) // SAMPLED_ROWS + 1], axis=0)
    if np.count_nonzero(np.diff(sample, axis=0), axis=0).max(initial=0) <= MANY_VALUES:
        return None
    keys = np.einsum("ij,j->i", X, np.random.default_rng(0).random(X.shape[1]) / (np.ptp(sample, axis=0) + 1e-300))
    distinct, numbers = np.unique(keys, return_inverse=True)
    return numbers if len(distinct) < MOSTLY_DISTINCT * len(X) else None


@dataclass(frozen=True)
class Overview:
    """All the training rows, before they are divided among the parts of the task."""

    X: Array
    targets: Array
    """(rows,): classes, numbered from 0."""
    sample_weight: Array
    part_sizes: list[int]
    validation: Validation


@dataclass(frozen=True)
class Findings:
    """What a solver chose."""

    column_map: ColumnMap | None = None
    """If given, `fit` gets mapped rows, and must answer with a `KernelExpansion` of them."""
    importance: Array | None = None
    """(features,): the share of each in the distance."""
    choices: list[str] = field(default_factory=list)
    """Sentences for the user."""
    certificate_scope: str = ""
    """A sentence, if the certificate proves less than an exact SVM's."""
