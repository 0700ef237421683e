"""What every type of feature knows about itself, so that no other code asks for its type."""

from abc import ABC, abstractmethod
from typing import Any, Literal, NamedTuple, Self

import pyarrow as pa
from pydantic import BaseModel

from solvers.matrix import Array
from webapp.features.remarks import Remarks
from webapp.tables.columns.column import Column
from webapp.tables.columns.plans import Plan

Scaling = Literal["standard", "minmax", "none"]


class Units(NamedTuple):
    """A value in the file is `centre + scale * encoded`."""

    centre: float = 0.0
    scale: float = 1.0


class Feature(BaseModel, ABC):
    """One column of a table, as `width` columns of the matrix. Its fields are stored with the model.

    A subclass also has a field `type`, a `Literal` of its own name, by which it is told apart when it is loaded.
    """

    name: str

    @classmethod
    @abstractmethod
    def suits(cls, column: Column) -> bool:
        """Whether this type of feature can encode the column."""

    @classmethod
    @abstractmethod
    def expected_width(cls, column: Column) -> int:
        """The `width` that fitting is likely to give, for the limits that are checked before a row is read."""

    @classmethod
    @abstractmethod
    def fit(cls, column: Column, values: pa.Array, scaling: Scaling) -> Self:
        """From the column's values in the training rows."""

    @property
    @abstractmethod
    def labels(self) -> list[str]:
        """A name for each of its columns in the matrix."""

    @property
    def width(self) -> int:
        """How many columns of the matrix it takes."""
        return len(self.labels)

    @abstractmethod
    def plan(self) -> Plan:
        """How to read its column in another file."""

    @abstractmethod
    def write(self, values: pa.Array, out: Array, remarks: Remarks) -> None:
        """Encode values into `out`, which is of shape (width, rows) and holds zeros."""

    @abstractmethod
    def typical(self, encoded: Array) -> Array:
        """A usual value, of shape (width,), from encoded rows of shape (rows, width)."""

    @abstractmethod
    def reference(self, encoded: Array) -> Array:
        """What a row's reasons are measured from. Of a few values it is a blend, so that the commonest can be one."""

    @abstractmethod
    def levels(self, encoded: Array, most: int) -> Array:
        """A few values that stand for all those of some encoded rows, of shape (levels, width)."""

    @abstractmethod
    def ordinals(self, encoded: Array) -> Array:
        """One number for each encoded row, by which equal and near values sort together."""

    @abstractmethod
    def blanks(self, encoded: Array) -> Array:
        """Marks the encoded rows that hold what a missing value is encoded as."""

    @abstractmethod
    def as_text(self, encoded: Array) -> str:
        """One encoded value, as a user would type it."""

    def shown(self, encoded: Array) -> str:
        """One encoded value, for reading."""
        return self.as_text(encoded)

    @property
    def units(self) -> Units:
        """Of each of its columns."""
        return Units()

    @property
    def axis_suffix(self) -> str | None:
        """What follows its name on the axis of a plot. None if its values lie along no axis."""
        return None

    @property
    def choices(self) -> list[str] | None:
        """The values that a form should offer. None if one is typed."""
        return None

    @property
    def has_decimal_comma(self) -> bool:
        """Whether a number that is sent as text has a comma for its decimal mark."""
        return False

    def export(self) -> dict[str, Any]:
        """Its part of the model download."""
        return self.model_dump(mode="json")
