"""A stream's features, which are fixed at its start: as declared, or from its first batch."""

from typing import Any

from webapp.errors import UserError, listed, quoted
from webapp.features.category import CategoryFeature
from webapp.features.encoder import AnyFeature, Encoder, check_width, feature_type
from webapp.features.number import NumberFeature
from webapp.schemas.streams import Declared, StreamDefinition
from webapp.tables import rows
from webapp.tables.columns.column import Column

FEWEST_TO_ESTIMATE = 30


def declared(features: dict[str, Declared]) -> Encoder:
    """The features as the user described them."""
    return Encoder(features=[_declared(name, given) for name, given in features.items()])


def _declared(name: str, given: Declared) -> AnyFeature:
    if given.categories:
        return CategoryFeature(name=name, categories=list(dict.fromkeys(given.categories)))
    return NumberFeature(name=name, fill=given.mean, centre=given.mean, scale=given.deviation)


def estimated(definition: StreamDefinition, batch: list[dict[str, Any]], delimiter: str) -> tuple[Encoder, list[str]]:
    """The features that an upload of the first batch would get, and notes on them."""
    names = [name for name in batch[0] if name != definition.target]
    if not names:
        raise UserError("The rows have no columns to learn from, besides the target.", field="rows")
    check_width(len(names))
    columns, block, notes = rows.typed(batch, names, delimiter)
    scaled = definition.scaling != "none"
    if len(batch) >= FEWEST_TO_ESTIMATE:  # fewer are too few to tell a row number by
        columns = _worth_keeping(columns, notes)
    elif scaled or any(column.type != "number" for column in columns):
        raise UserError(
            f"The first batch sets the stream's scaling and categories, so it needs {FEWEST_TO_ESTIMATE} rows or more. "
            "Send more at once, declare the stream's features, or start it from a run.",
            field="rows",
        )
    flat = [column.name for column in columns if column.type == "number" and _has_not_varied(column)]
    if flat and scaled:
        notes.append(
            f"{listed(flat)} did not vary in the first batch, and so will not be rescaled. If their later values are "
            "far from 1 in size, start again with a longer first batch, or declare the features."
        )
    features = [feature_type(column).fit(column, block[column.name], definition.scaling) for column in columns]
    return Encoder(features=features), notes


def _worth_keeping(columns: list[Column], notes: list[str]) -> list[Column]:
    """A column that has not varied yet may do so later, so it stays."""
    kept = [column for column in columns if not column.left_out or _has_not_varied(column)]
    reasons = "; ".join(f"{quoted(column.name)} is {column.left_out}" for column in columns if column not in kept)
    if not kept:
        raise UserError(f"No column is left to learn from: {reasons}. Declare the stream's features.", field="rows")
    if reasons:
        notes.append(f"Left out of the stream for good: {reasons}.")
    return kept


def _has_not_varied(column: Column) -> bool:
    return column.distinct in (0, 1)
