"""All of a model's features, side by side in one matrix."""

from collections.abc import Container, Mapping
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Annotated, get_args

import numpy as np
import pyarrow as pa
from pydantic import BaseModel, Field

from solvers import matrix
from solvers.matrix import Array, Matrix
from webapp import limits
from webapp.errors import TooLarge, UserError, listed
from webapp.features.base import Feature
from webapp.features.category import CategoryFeature
from webapp.features.number import NumberFeature
from webapp.features.remarks import Remarks
from webapp.tables.columns.column import Column

AnyFeature = NumberFeature | CategoryFeature
"""A column gets the first of these that suits it. A category suits any, so it stays last."""
VALUES_FOR_TYPICAL = 200_000


def sample_of(X: Matrix) -> Matrix:
    """Enough of the encoded rows to tell which values are usual."""
    return X[matrix.thinning(X, VALUES_FOR_TYPICAL)]


def feature_type(column: Column) -> type[AnyFeature]:
    """The type of feature that encodes a column."""
    types: tuple[type[AnyFeature], ...] = get_args(AnyFeature)
    return next(each for each in types if each.suits(column))


def check_width(width: int) -> None:
    """Refuse a matrix of too many columns."""
    if width > limits.ENCODED_FEATURES:
        raise TooLarge(
            f"The features encode to {width:,} columns, over the limit of {limits.ENCODED_FEATURES:,}. Choose fewer.",
            field="features",
        )


class Encoder(BaseModel):
    """Fitted on training rows, and stored with the model."""

    features: list[Annotated[AnyFeature, Field(discriminator="type")]]

    @property
    def names(self) -> list[str]:
        """Of the table's columns."""
        return [feature.name for feature in self.features]

    @cached_property
    def labels(self) -> list[str]:
        """Of the matrix's columns."""
        return [label for feature in self.features for label in feature.labels]

    @cached_property
    def spans(self) -> list[tuple[Feature, slice]]:
        """Each feature, with its columns of the matrix."""
        edges = pairwise(accumulate((feature.width for feature in self.features), initial=0))
        return [(feature, slice(*edge)) for feature, edge in zip(self.features, edges, strict=True)]

    @cached_property
    def edges(self) -> Array:
        """Of shape (features, 2): where each feature's columns start and stop."""
        return np.array([(span.start, span.stop) for _, span in self.spans])

    @property
    def width(self) -> int:
        """Of the matrix."""
        return int(self.spans[-1][1].stop)

    @cached_property
    def axes(self) -> dict[int, Feature]:
        """The features that can be an axis of a plot, by their column in the matrix."""
        return {span.start: feature for feature, span in self.spans if feature.axis_suffix is not None}

    @cached_property
    def with_decimal_comma(self) -> set[str]:
        """The names of such features."""
        return {feature.name for feature in self.features if feature.has_decimal_comma}

    def require(self, present: Container[str]) -> None:
        """Refuse a table that lacks any of the features."""
        if absent := [name for name in self.names if name not in present]:
            raise UserError(f"The dataset lacks the column {listed(absent)}, which the model needs. Add it.")

    def encode(self, block: Mapping[str, pa.Array], remarks: Remarks) -> Matrix:
        """Of shape (rows, width)."""
        out = np.zeros((self.width, len(block[self.features[0].name])))
        for feature, span in self.spans:
            feature.write(block[feature.name], out[span], remarks)
        return out.T

    def typical(self, X: Matrix) -> Array:
        """An encoded row with a usual value of each feature."""
        sample = sample_of(X)
        return np.concatenate([feature.typical(sample[:, span]) for feature, span in self.spans])

    def as_text(self, encoded: Array) -> list[str]:
        """Each feature's value in one encoded row, as a user would type it."""
        return [feature.as_text(encoded[span]) for feature, span in self.spans]

    def shown(self, encoded: Array) -> dict[str, str]:
        """The same for reading, by name."""
        return {feature.name: feature.shown(encoded[span]) for feature, span in self.spans}

    def by_column(self, shares: Array) -> dict[str, float]:
        """From a share for each of the matrix's columns, one for each of the table's, largest first."""
        summed = {feature.name: float(shares[span].sum()) for feature, span in self.spans}
        return dict(sorted(summed.items(), key=lambda named: -named[1]))

    def in_file_units(self, weights: Array, bias: float) -> tuple[dict[str, float], float]:
        """The weights, by label, and the bias that give a linear model's score from unscaled values."""
        centre = np.empty(self.width)
        scale = np.empty(self.width)
        for feature, span in self.spans:
            centre[span] = feature.units.centre
            scale[span] = feature.units.scale
        weights = weights / scale
        return dict(zip(self.labels, weights.tolist(), strict=True)), float(bias - weights @ centre)
