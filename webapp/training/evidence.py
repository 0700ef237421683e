"""What a run's figures are drawn from, and its stored form."""

from dataclasses import dataclass, fields
from typing import Any, Self

from pydantic import BaseModel

from solvers.matrix import Array
from webapp.storage.archive import Archive
from webapp.tasks.curve import Curve
from webapp.tasks.cuts import Tally
from webapp.tasks.ranking import Ranking
from webapp.tasks.reliability import Bin

FORMAT = 1


@dataclass(frozen=True)
class Sample:
    """The rows that are drawn, training rows first. X is of shape (rows, width), and the rest (rows,)."""

    X: Array
    label: Array
    """The target, as the task encodes it."""
    row: Array
    """Counted from 1, in the row's own file."""
    test: Array


@dataclass(frozen=True)
class Rings:
    """One entry for each part's model and each of its support vectors that is in the sample."""

    point: Array
    model: Array
    inside: Array


@dataclass(frozen=True)
class SupportVectors:
    """Every one, in the file's order. With many classes, as it stands in the pair where its alpha is largest."""

    row: Array
    label: Array
    alpha: Array
    margin: Array


@dataclass(frozen=True)
class Sides:
    """Which of so many rows of the training file were trained on and which held out, as packed bits."""

    rows: Array
    trained: Array
    held_out: Array


class Response(BaseModel):
    """The mean probability of each class, at each of a few encoded values of one column."""

    column: str
    levels: list[list[float]]
    probabilities: list[list[float]]


class History(BaseModel):
    """One part's seconds since its start, each with the duality gap then."""

    pair: tuple[int, ...]
    points: list[tuple[float, float]]


class Checkpoint(BaseModel):
    """The accuracy on held-out rows, after so many rows of the first pass."""

    rows: int
    test: float | None


class Epoch(BaseModel):
    """The accuracies after one pass."""

    train: float | None
    test: float | None


class Band(BaseModel):
    """The range of the cumulative accuracy over several orders of the rows."""

    orders: int
    low: list[float]
    high: list[float]


class Series(BaseModel):
    """The small part of the evidence. Each list is empty where it does not apply."""

    rows: int
    """Of training and test together."""
    rankings: list[Ranking] = []
    reliability: list[Bin] = []
    responses: list[Response] = []
    convergence: list[History] = []
    curve: Curve | None = None
    checkpoints: list[Checkpoint] = []
    epochs: list[Epoch] = []
    band: Band | None = None


RECORDS: dict[str, tuple[Any, str]] = {
    "sample": (Sample, ""),
    "rings": (Rings, "ring_"),
    "support_vectors": (SupportVectors, "support_"),
    "sides": (Sides, "sides_"),
    "tally": (Tally, "tally_"),
    "training_tally": (Tally, "training_tally_"),
}
"""The fields of `Evidence` that are records of arrays, each with its type and the prefix that it is stored under."""


@dataclass(frozen=True)
class Evidence:
    """Predicting needs none of it."""

    series: Series
    sample: Sample
    typical: Array
    """An encoded row of usual values."""
    rings: Rings | None = None
    support_vectors: SupportVectors | None = None
    snapshots: Array | None = None
    """Of shape (checkpoints, parts, width + 1): a linear online learner's weights, then its bias."""
    sides: Sides | None = None
    tally: Tally | None = None
    """For two classes, of the test rows, or with none of the training rows."""
    training_tally: Tally | None = None
    """The same of some training rows, as if they were new."""

    def dump(self) -> bytes:
        """In the present format."""
        arrays = {"typical": self.typical}
        for field, (_, prefix) in RECORDS.items():
            if record := getattr(self, field):
                arrays |= {prefix + name: array for name, array in vars(record).items()}
        if self.snapshots is not None:
            arrays["snapshots"] = self.snapshots
        return Archive(FORMAT, self.series.model_dump(), arrays).dump()

    @classmethod
    def load(cls, content: bytes) -> Self:
        """From any format up to the present one."""
        archive = Archive.load(content, "run's evidence", FORMAT)
        arrays = archive.arrays
        return cls(
            series=Series.model_validate(archive.manifest),
            typical=arrays["typical"],
            snapshots=arrays.get("snapshots"),
            **{field: _record(kind, prefix, arrays) for field, (kind, prefix) in RECORDS.items()},
        )


def _record(kind: Any, prefix: str, arrays: dict[str, Array]) -> Any:
    """None if it was not stored."""
    keys = [prefix + field.name for field in fields(kind)]
    return kind(*(arrays[key] for key in keys)) if keys[0] in arrays else None
