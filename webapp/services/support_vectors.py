"""A run's support vectors, as a list to page through."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any, overload

import numpy as np

from webapp.errors import UserError
from webapp.tables.writing import export
from webapp.training.evidence import SupportVectors

COLUMNS = [field.name for field in fields(SupportVectors)]


class SupportVectorList(Sequence[dict[str, Any]]):
    """In a chosen order, made into rows only a page at a time. An ordering with a minus sign descends."""

    def __init__(self, vectors: SupportVectors | None, labels: list[str], ordering: str) -> None:
        name = ordering.removeprefix("-")
        if name not in COLUMNS:
            raise UserError(f"Sort by one of: {', '.join(COLUMNS)}.", field="ordering")
        columns = dict(vars(vectors)) if vectors else dict.fromkeys(COLUMNS, np.empty(0, int))
        order = np.argsort(columns[name] if ordering == name else -columns[name], kind="stable")
        if labels:
            columns["label"] = np.array(labels, object)[columns["label"]]
        self._columns = {each: values[order] for each, values in columns.items()}

    def __len__(self) -> int:
        return len(self._columns["row"])

    @overload
    def __getitem__(self, at: int) -> dict[str, Any]: ...
    @overload
    def __getitem__(self, at: slice) -> list[dict[str, Any]]: ...
    def __getitem__(self, at: int | slice) -> Any:
        if isinstance(at, slice):
            return [self[each] for each in range(len(self))[at]]
        return {name: values.item(at) for name, values in self._columns.items()}

    def position(self, row: int) -> int | None:
        """The place in the list of a row of the file, if it is a support vector."""
        return next(iter(np.flatnonzero(self._columns["row"] == row).tolist()), None)

    def as_csv(self) -> bytes:
        """The whole list."""
        return export.as_csv(self._columns)
