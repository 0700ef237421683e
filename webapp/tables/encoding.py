"""From columns to a matrix: imputing, scaling and one-hot encoding, all fitted on training rows."""

from collections import Counter
from collections.abc import Container, Mapping
from functools import cached_property
from typing import Annotated, Literal, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel, Field

from solvers.models import Array
from webapp import limits
from webapp.errors import TooLarge, UserError, counted, listed, quoted
from webapp.tables import dates, marks, numbers, spelling
from webapp.tables.columns import Column
from webapp.tables.notation import Notation
from webapp.tables.options import MISSING
from webapp.tables.plans import Plan
from webapp.tables.tally import value_counts

Scaling = Literal["standard", "minmax", "none"]
MOST_CATEGORIES = 50
LARGEST = 1e100

Remarks = Counter[tuple[str, str]]
"""Cells that needed a rule, by column and by what was done with them."""


class NumberFeature(Notation):
    """Encoded as (value - centre) / scale, with `fill` for a missing value."""

    type: Literal["number"] = "number"
    name: str
    fill: float
    centre: float = 0.0
    scale: float = 1.0
    date_format: str | None = None
    """If set, values are dates, counted in days since 1970."""

    @property
    def labels(self) -> list[str]:
        return [self.name]

    @property
    def is_flag(self) -> bool:
        """Whether it is encoded as a column of 0s and 1s would be."""
        return 0 <= self.fill <= 1 and (self.centre, self.scale) in ((0, 1), (0.5, 0.5), (self.fill, 1))

    def plan(self) -> Plan:
        """How to read its column in another file."""
        return Plan(type="text" if self.date_format else "number", flag=self.is_flag, **self.notation())

    def fitted(self, values: pa.Array, scaling: Scaling) -> Self:
        known = self.read(values)
        if np.isnan(known).any():
            known = known[~np.isnan(known)]
        if not len(known):
            return self
        least, most = float(known.min()), float(known.max())
        fill = least if least == most else float(known.mean())
        centre, scale = 0.0, 1.0
        if scaling == "minmax":
            centre, scale = (least + most) / 2, (most - least) / 2
        elif scaling == "standard" and not (least == 0 and most == 1 and np.isin(known, (0, 1)).all()):
            centre, scale = fill, float(known.std()) if least < most else 1.0
        return self.model_copy(update={"fill": fill, "centre": centre, "scale": scale if scale > 1 / LARGEST else 1.0})

    def read(self, values: pa.Array) -> Array:
        """In the file's units, with NaN where missing."""
        if pa.types.is_string(values.type):
            values = self._parsed(values)
        result = numbers.floats(self.without_codes(values))
        if np.isinf(result).any():
            result = np.where(np.isinf(result), np.nan, result)
        if (result > LARGEST).any() or (result < -LARGEST).any():
            raise UserError(f"The column {quoted(self.name)} has a value beyond ±{LARGEST:g}. Use a larger unit.")
        return result

    def _parsed(self, cells: pa.Array) -> pa.Array:
        if self.date_format:
            cells = marks.present(cells, self.marks + marks.AMONG_NUMBERS)
            values = dates.days(cells, self.date_format)
            strays = pc.indices_nonzero(pc.and_(values.is_null(), cells.is_valid()))
        else:
            values, strays = self.parse(cells, self.is_flag)
        if len(strays) and not self.words_are_missing:
            expected = f"dates like {self.date_format}" if self.date_format else "numbers"
            wrong = quoted(cells[strays[0].as_py()].as_py())
            raise UserError(f"The column {quoted(self.name)} should hold {expected}, but has {wrong}.")
        return values

    def write(self, values: pa.Array, out: Array, remarks: Remarks) -> None:
        known = self.read(values)
        if blanks := int(np.count_nonzero(np.isnan(known))):
            remarks[self.name, f"missing, and given the training mean of {self.fill:.4g}"] += blanks
            known = np.where(np.isnan(known), self.fill, known)
        out[0] = (known - self.centre) / self.scale


class CategoryFeature(BaseModel):
    """An indicator for each category, then one for any other value and one for none, where training met them."""

    type: Literal["category"] = "category"
    name: str
    categories: list[str]
    other: bool = False
    missing: bool = False
    marks: list[str] = MISSING
    fold_case: bool | None = None

    @property
    def labels(self) -> list[str]:
        values = self.categories + ["(other)"] * self.other + ["(missing)"] * self.missing
        return [f"{self.name} = {value}" for value in values]

    def plan(self) -> Plan:
        """How to read its column in another file."""
        return Plan(type="text", marks=self.marks)

    @cached_property
    def vocabulary(self) -> spelling.Vocabulary:
        return spelling.Vocabulary(self.categories, self.fold_case)

    def fitted(self, values: pa.Array, scaling: Scaling) -> Self:
        counts = value_counts(values)
        kept = sorted(counts, key=lambda value: (-counts[value], value))
        if len(kept) > MOST_CATEGORIES:
            kept = [value for value in kept[:MOST_CATEGORIES] if counts[value] > 1]
        missing = values.null_count > 0 or not counts
        found = {"categories": spelling.in_order(kept), "other": len(kept) < len(counts), "missing": missing}
        return self.model_copy(update=found)

    def write(self, values: pa.Array, out: Array, remarks: Remarks) -> None:
        positions, unknown = locate(values, self.vocabulary, self.marks)
        blank = positions == -2
        if unknown:
            rule = "counted with the rare ones" if self.other else "given no category"
            remarks[self.name, f"not among the model's categories, and {rule}"] += int((positions == -1).sum())
        if blank.any():
            remarks[
                self.name, "missing, and given " + ("a category of its own" if self.missing else "no category")
            ] += int(blank.sum())
        if self.other:
            positions[positions == -1] = len(self.categories)
        if self.missing:
            positions[blank] = len(out) - 1
        out[positions[positions >= 0], np.flatnonzero(positions >= 0)] = 1


def locate_classes(values: pa.Array, target: Column, classes: spelling.Vocabulary) -> tuple[Array, list[str]]:
    """As `locate`, for the values of a target, whose numbers may be written in a way of their own."""
    if target.type == "number" and target.spellings and not pa.types.is_string(values.type):
        coded = values.dictionary_encode()
        labels = map(numbers.label, coded.dictionary.to_pylist())
        values = pa.array([target.spellings.get(label, label) for label in labels], pa.string()).take(coded.indices)
    return locate(values, classes)


def locate(values: pa.Array, vocabulary: spelling.Vocabulary, missing: list[str] = MISSING) -> tuple[Array, list[str]]:
    """Each value's position in the vocabulary, -1 if unknown and -2 if missing; and the unknown values."""
    coded = values.dictionary_encode()
    distinct = [value if isinstance(value, str) else numbers.label(value) for value in coded.dictionary.to_pylist()]
    found = [vocabulary.find(value) for value in distinct]
    found = [
        -2 if at < 0 and marks.is_absent(value.strip(), missing) else at
        for value, at in zip(distinct, found, strict=True)
    ]
    positions = np.array([*found, -2], np.int32)[coded.indices.fill_null(len(found)).to_numpy()]
    return positions, [value for value, at in zip(distinct, found, strict=True) if at == -1]


Feature = Annotated[NumberFeature | CategoryFeature, Field(discriminator="type")]


def blank_feature(column: Column) -> Feature:
    """A feature that reads cells as the column did, and has yet to be fitted."""
    if column.type == "number" or column.date_format:
        return NumberFeature(name=column.name, fill=0, date_format=column.date_format, **column.notation())
    return CategoryFeature(name=column.name, categories=[], marks=column.marks, fold_case=column.fold_case)


class Encoder(BaseModel):
    features: list[Feature]

    @property
    def names(self) -> list[str]:
        return [feature.name for feature in self.features]

    @property
    def labels(self) -> list[str]:
        """One for each column of the matrix."""
        return [label for feature in self.features for label in feature.labels]

    @cached_property
    def spans(self) -> list[slice]:
        """The matrix columns of each feature."""
        ends = np.cumsum([len(feature.labels) for feature in self.features]).tolist()
        return [slice(start, end) for start, end in zip([0, *ends], ends, strict=False)]

    @property
    def width(self) -> int:
        return int(self.spans[-1].stop)

    @cached_property
    def with_decimal_comma(self) -> set[str]:
        return {feature.name for feature in self.numeric().values() if feature.decimal == ","}

    def numeric(self) -> dict[int, NumberFeature]:
        """The number features, by their column in the matrix."""
        pairs = zip(self.spans, self.features, strict=True)
        return {span.start: feature for span, feature in pairs if isinstance(feature, NumberFeature)}

    def units(self) -> tuple[Array, Array]:
        """The centre and scale of each matrix column: value = centre + scale * encoded."""
        centre, scale = np.zeros(self.width), np.ones(self.width)
        for at, feature in self.numeric().items():
            centre[at], scale[at] = feature.centre, feature.scale
        return centre, scale

    def require(self, present: Container[str]) -> None:
        if absent := [name for name in self.names if name not in present]:
            raise UserError(f"The dataset lacks the column {listed(absent)}, which the model needs. Add it.")

    def encode(self, block: Mapping[str, pa.Array], remarks: Remarks) -> Array:
        out = np.zeros((self.width, len(block[self.features[0].name])))
        for feature, span in zip(self.features, self.spans, strict=True):
            feature.write(block[feature.name], out[span], remarks)
        return out.T


def check_width(width: int) -> None:
    if width > limits.ENCODED_FEATURES:
        raise TooLarge(
            f"The features encode to {width:,} columns, over the limit of {limits.ENCODED_FEATURES:,}. Choose fewer.",
            field="features",
        )


def sentences(remarks: Remarks, most: int = 8) -> list[str]:
    notes = [f"{quoted(name)}: {counted(count, 'value')} {what}." for (name, what), count in remarks.most_common(most)]
    return notes + ([f"Likewise in {counted(len(remarks) - most, 'more case')}."] if len(remarks) > most else [])
