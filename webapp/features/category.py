"""One of a few values, as indicators."""

from functools import cached_property
from typing import Literal, Self

import numpy as np
import pyarrow as pa

from solvers.matrix import Array
from webapp.features.base import Feature, Scaling
from webapp.features.remarks import Remarks
from webapp.tables.columns.column import Column
from webapp.tables.columns.plans import Plan
from webapp.tables.columns.tally import value_counts
from webapp.tables.options import MISSING
from webapp.tables.values import lookup, spelling

MOST_CATEGORIES = 50


class CategoryFeature(Feature):
    """An indicator for each category, then one for any other value and one for none, where training met them."""

    type: Literal["category"] = "category"
    categories: list[str]
    other: bool = False
    missing: bool = False
    marks: list[str] = MISSING
    fold_case: bool | None = None

    @classmethod
    def suits(cls, column: Column) -> bool:
        return True

    @classmethod
    def expected_width(cls, column: Column) -> int:
        width = min(column.distinct or MOST_CATEGORIES, MOST_CATEGORIES)
        return width + 1 if column.missing else width

    @classmethod
    def fit(cls, column: Column, values: pa.Array, scaling: Scaling) -> Self:
        counts = value_counts(values)
        kept = sorted(counts, key=lambda value: (-counts[value], value))
        if len(kept) > MOST_CATEGORIES:
            kept = [value for value in kept[:MOST_CATEGORIES] if counts[value] > 1]
        return cls(
            name=column.name,
            categories=spelling.in_order(kept),
            other=len(kept) < len(counts),
            missing=values.null_count > 0 or not counts,
            marks=column.marks,
            fold_case=column.fold_case,
        )

    @property
    def labels(self) -> list[str]:
        return [f"{self.name} = {value}" for value in self._values]

    @property
    def _values(self) -> list[str]:
        values = list(self.categories)
        if self.other:
            values.append("(other)")
        if self.missing:
            values.append("(missing)")
        return values

    @property
    def choices(self) -> list[str]:
        return self.categories

    @cached_property
    def vocabulary(self) -> spelling.Vocabulary:
        return spelling.Vocabulary(self.categories, self.fold_case)

    def plan(self) -> Plan:
        return Plan(type="text", marks=self.marks)

    def write(self, values: pa.Array, out: Array, remarks: Remarks) -> None:
        positions = lookup.locate(values, self.vocabulary, self.marks).positions
        unknown = positions == spelling.UNKNOWN
        absent = positions == lookup.ABSENT
        rule = "counted with the rare ones" if self.other else "given no category"
        remarks.add(self.name, f"not among the model's categories, and {rule}", int(unknown.sum()))
        rule = "a category of its own" if self.missing else "no category"
        remarks.add(self.name, f"missing, and given {rule}", int(absent.sum()))
        if self.other:
            positions[unknown] = len(self.categories)
        if self.missing:
            positions[absent] = len(out) - 1
        rows = np.flatnonzero(positions >= 0)
        out[positions[rows], rows] = 1

    def typical(self, encoded: Array) -> Array:
        commonest = np.zeros(encoded.shape[1])
        commonest[encoded.sum(axis=0).argmax()] = 1
        return commonest

    def reference(self, encoded: Array) -> Array:
        return np.asarray(encoded.mean(axis=0))

    def levels(self, encoded: Array, most: int) -> Array:
        counts = encoded.sum(axis=0)
        commonest = np.argsort(-counts, kind="stable")[: min(most, max(1, np.count_nonzero(counts)))]
        return np.asarray(np.sort(commonest)[:, None] == np.arange(len(counts)), float)

    def shown(self, encoded: Array) -> str:
        return self._values[int(encoded.argmax())] if encoded.any() else "(other)"

    def ordinals(self, encoded: Array) -> Array:
        return np.asarray(encoded.argmax(axis=1))

    def blanks(self, encoded: Array) -> Array:
        return np.asarray(encoded[:, -1] == 1) if self.missing else np.zeros(len(encoded), bool)

    def as_text(self, encoded: Array) -> str:
        position = int(encoded.argmax())
        return self.categories[position] if position < len(self.categories) else ""
