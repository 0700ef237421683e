"""The first rows of a download, for its page."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from webapp.tables.columns.column import unique_names
from webapp.tables.reader import PREVIEW_CHARACTERS, PREVIEW_ROWS, Reading
from webapp.tables.table import Block
from webapp.tables.writing.with_answers import Written


class Preview:
    """Is given the added columns, one block after another, and keeps those of the rows that will come first."""

    def __init__(self) -> None:
        self._rows = 0
        self._leading: list[tuple[float, int, list[Any]]] = []

    def add(self, added: Block, keys: NDArray[np.float64] | None) -> None:
        """The rows are in the order of their `keys`, lowest first; or with none, in the file's."""
        count = len(next(iter(added.values())))
        keys = np.zeros(count) if keys is None else keys
        for row in np.argsort(keys, kind="stable")[:PREVIEW_ROWS].tolist():
            self._leading.append((keys[row], self._rows + row, [values[row].as_py() for values in added.values()]))
        self._leading = sorted(self._leading)[:PREVIEW_ROWS]
        self._rows += count

    def table(self, reading: Reading, form: Written) -> list[list[Any]]:
        """Column names and then the rows. The added columns follow the file's first, which often names the row."""
        names = unique_names(reading.cells.layout.names)[: len(reading.description.preview[0])]
        cells = _cells(reading, {row for _, row, _ in self._leading}, len(names))
        lines = [(names, list(form.added.values())), *((cells[row], ours) for _, row, ours in self._leading)]
        return [[*theirs[:1], *ours, *theirs[1:]] for theirs, ours in lines]


def _cells(reading: Reading, rows: set[int], width: int) -> dict[int, list[str]]:
    if max(rows) < PREVIEW_ROWS and len(rows) <= len(reading.description.preview):
        return dict(enumerate(reading.description.preview))
    found = {}
    start = 0
    block: list[pa.Array]
    for block in reading.cells.blocks():
        for row in rows:
            if 0 <= row - start < len(block[0]):
                found[row] = [column[row - start].as_py().strip()[:PREVIEW_CHARACTERS] for column in block[:width]]
        start += len(block[0])
        if len(found) == len(rows):
            break
    return found
