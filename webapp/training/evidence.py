"""What a run's figures are drawn from, and its stored form."""

from dataclasses import dataclass, fields
from typing import Self, TypeVar

from pydantic import BaseModel

from solvers.matrix import Array
from webapp.storage.archive import Archive
from webapp.tasks.curve import Curve
from webapp.tasks.ranking import Ranking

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
    rankings: list[Ranking]
    convergence: list[History] = []
    curve: Curve | None = None
    checkpoints: list[Checkpoint] = []
    epochs: list[Epoch] = []
    band: Band | None = None


Record = TypeVar("Record", Sample, Rings, SupportVectors)
PREFIXES = {Sample: "", Rings: "ring_", SupportVectors: "support_"}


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

    def dump(self) -> bytes:
        """In the present format."""
        arrays = {"typical": self.typical}
        for record in (self.sample, self.rings, self.support_vectors):
            if record:
                arrays |= {PREFIXES[type(record)] + name: array for name, array in vars(record).items()}
        if self.snapshots is not None:
            arrays["snapshots"] = self.snapshots
        return Archive(FORMAT, self.series.model_dump(), arrays).dump()

    @classmethod
    def load(cls, content: bytes) -> Self:
        """From any format up to the present one."""
        archive = Archive.load(content, "run's evidence", FORMAT)
        arrays = archive.arrays
        is_svm = "ring_point" in arrays
        return cls(
            series=Series.model_validate(archive.manifest),
            sample=_record(Sample, arrays),
            typical=arrays["typical"],
            rings=_record(Rings, arrays) if is_svm else None,
            support_vectors=_record(SupportVectors, arrays) if is_svm else None,
            snapshots=arrays.get("snapshots"),
        )


def _record(kind: type[Record], arrays: dict[str, Array]) -> Record:
    return kind(**{field.name: arrays[PREFIXES[kind] + field.name] for field in fields(kind)})
