"""Why each row got its score, by the file's own columns."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel, Field
from typing_extensions import TypedDict

from solvers.explaining import Effects
from solvers.matrix import Array
from webapp.tables.table import Block

IN_A_DOWNLOAD = 3
MISSING = "(missing)"
NO_REASON = "(none)"


class Reason(TypedDict):
    """An effect above 0 raises the score."""

    column: str
    value: Any
    effect: float


class Explained(BaseModel):
    """What `explain` adds to an answer."""

    reasons: list[list[Reason]] | None = Field(
        None,
        description="With `explain`, each row's columns, largest effect first. "
        "The effects add up to its score less its typical score. With many classes, both are its label's.",
    )
    typical_scores: list[float] | None = Field(
        None, description="With `explain`, the score of a row that has each number's median and each category's mix."
    )


@dataclass(frozen=True)
class Reasons:
    """The effects of the columns that have these names."""

    names: list[str]
    effects: Effects

    def listed(self, rows: list[dict[str, Any]]) -> Explained:
        """Every column of each row, with the value that `rows` give it."""
        by_column = self.effects.by_group
        order = _largest_first(by_column)
        names = np.array(self.names, object)[order].tolist()
        effects = np.take_along_axis(by_column, order, axis=1).tolist()
        reasons: list[list[Reason]] = [
            [
                {"column": name, "value": _as_json(row[name]), "effect": effect}
                for name, effect in zip(*own, strict=True)
            ]
            for row, *own in zip(rows, names, effects, strict=True)
        ]
        return Explained.model_construct(reasons=reasons, typical_scores=self.effects.reference_scores.tolist())

    def columns(self, block: Block) -> Block:
        """What a download adds to each row of a block: its largest few, as in `tenure = 2 (+0.41)`."""
        by_column = self.effects.by_group
        rows = np.arange(len(by_column))
        order = _largest_first(by_column)[:, :IN_A_DOWNLOAD]
        values = pa.concat_arrays([block[name].cast(pa.string()) for name in self.names])
        added = {}
        for place, chosen in enumerate(order.T, 1):
            effects = by_column[rows, chosen]
            name = pa.array(self.names).take(chosen)
            value = values.take(chosen * len(rows) + rows).fill_null(MISSING)
            effect = pa.array([f" ({each:+.2g})" for each in effects.tolist()], pa.string())
            text = pc.binary_join_element_wise(name, " = ", value, effect, "")
            added[f"reason {place}"] = pc.if_else(effects != 0, text, NO_REASON)
        return added


def _largest_first(effects: Array) -> Array:
    """Each row's columns by the size of their effect. Equal ones keep the file's order."""
    return np.argsort(-np.abs(effects), axis=1, kind="stable")


def _as_json(value: Any) -> Any:
    """A request may write a missing value as NaN, which an answer may not."""
    return None if isinstance(value, float) and not np.isfinite(value) else value
