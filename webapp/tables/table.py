"""A stored table, read a column or a block of rows at a time."""

from collections.abc import Iterator
from functools import cached_property
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from webapp.errors import require_format
from webapp.tables.columns.column import Column

FORMAT = 1
FORMAT_KEY = b"marginlab.format"
HELD_CELLS = 10_000_000  # a table this small is read once and kept
BLOCK_CELLS = 1_000_000

Block = dict[str, pa.Array]


class Table:
    """Number columns are float64 and the rest text, in their usual spelling; missing values are null.

    Two tables with the same `key` have the same rows.
    """

    def __init__(self, source: IO[bytes] | str, columns: list[Column], key: str = "") -> None:
        self.key = key
        self._file = pq.ParquetFile(source, pre_buffer=False)
        require_format("table", int(self._file.schema_arrow.metadata[FORMAT_KEY]), FORMAT)
        self.columns = {column.name: column for column in columns}
        self.rows: int = self._file.metadata.num_rows

    @cached_property
    def _held(self) -> pa.Table | None:
        return self._file.read(use_threads=False) if self.rows * len(self.columns) <= HELD_CELLS else None

    def column(self, name: str) -> pa.Array:
        """All of its values."""
        source = self._file.read([name], use_threads=False) if self._held is None else self._held
        return self.columns[name].respelled(source.column(name).combine_chunks())

    def head(self, name: str, rows: int) -> pa.Array:
        """Its first values, without reading the rest."""
        first = next(self._file.iter_batches(rows, columns=[name], use_threads=False))
        return self.columns[name].respelled(first.column(name))

    def spread(self, name: str, rows: int) -> pa.Array:
        """About so many of its values, evenly spaced, without holding the rest."""
        stride = max(1, self.rows // rows)
        parts = []
        start = 0
        for group in self._row_groups([name]):
            parts.append(group.column(name).combine_chunks().take(np.arange(-start % stride, len(group), stride)))
            start += len(group)
        return self.columns[name].respelled(pa.concat_arrays(parts))

    def blocks(self, names: list[str], width: int = 1) -> Iterator[Block]:
        """Successive rows, few enough that they stay small once encoded to `width` features."""
        rows = BLOCK_CELLS // max(width, len(names)) + 1
        groups = [self._held] if self._held is not None else self._row_groups(names)
        for group in groups:
            for batch in group.select(names).to_batches(rows):
                yield {
                    name: self.columns[name].respelled(values)
                    for name, values in zip(names, batch.columns, strict=True)
                }

    def _row_groups(self, names: list[str]) -> Iterator[pa.Table]:
        for at in range(self._file.num_row_groups):
            yield self._file.read_row_group(at, names, use_threads=False)
