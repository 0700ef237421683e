"""What a solver that tunes itself is shown of a whole task, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass, field

from solvers.matrix import Array
from solvers.models.mapped import ColumnMap

StageReport = Callable[[float, str], bool]
"""As `Report`, with the name of the stage."""


@dataclass(frozen=True)
class Validation:
    """How the caller will judge the model, so that a solver can judge its own choices alike."""

    clusters: Callable[[], Array | None] = lambda: None
    """Gives a number from 0 for each row, or None. Rows with one number must not vouch for each other."""
    in_time_order: bool = False
    """Whether the clusters are stretches of time, so that each may be predicted only from earlier ones."""
    metric: Callable[[Array, Array, Array], float] | None = None
    """From targets, answers, and scores of shape (rows,) or (rows, classes), to a share of which more is better."""


@dataclass(frozen=True)
class Overview:
    """All the training rows, before they are divided among the parts of the task."""

    X: Array
    targets: Array
    """(rows,): classes, numbered from 0."""
    sample_weight: Array
    part_sizes: list[int]
    validation: Validation | None
    """None if the caller knows nothing of how the rows are related."""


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
