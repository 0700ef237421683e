"""Reads a table's cells as text, in blocks, with strict widths."""

import csv
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from webapp import limits
from webapp.errors import Unreadable
from webapp.tables import libsvm, records
from webapp.tables.layout import Layout, wrong_width
from webapp.tables.options import LIBSVM, SPACES

BLOCK_BYTES_A_COLUMN = 32_000


class Untidy(Exception):
    """The fast reader met something that only the slow one can judge. Call `tidy`, and read again."""


class Cells:
    def __init__(self, path: Path, layout: Layout, ignore: list[int], scratch: Path) -> None:
        self.path, self.layout, self.ignore, self._scratch = path, layout, ignore, scratch
        self._tidied: Path | None = None

    def blocks(self) -> Iterator[list[pa.Array]]:
        """Each block is one array of text for each column."""
        layout = self.layout
        if layout.delimiter == LIBSVM:
            yield from libsvm.blocks(self.path, layout.names, layout.skip_rows, self.ignore)
        elif self._tidied:
            yield from self._read(self._tidied, ",", 0)
        elif layout.delimiter == SPACES or self.ignore:
            raise Untidy
        else:
            yield from self._read(self.path, layout.delimiter, layout.lines_above_data)

    def tidy(self) -> None:
        """Rewrite the rows as regular CSV, or name the line that stands in the way."""
        if self._tidied:
            raise Unreadable("The file's rows could not be told apart. Check its separator and quotes.")
        self._tidied, width = self._scratch, len(self.layout.names)
        with self._tidied.open("w", encoding="utf-8", newline="") as out:
            writer = csv.writer(out, lineterminator="\n")
            for record in self._records():
                cells = record.cells + [""] * (len(record.cells) == width - 1 and self._may_lack_last())
                if len(cells) < width or any(cells[width:]):
                    raise wrong_width(record, width)
                writer.writerow(cells[:width])

    def line_of(self, row: int) -> int:
        """The line on which a data row, counted from 0, begins."""
        return next(islice(self._records(), row, None)).line

    def _may_lack_last(self) -> bool:
        return self.layout.header and not self.layout.names[-1]

    def _records(self) -> Iterator[records.Record]:
        delimiter = SPACES if self.layout.delimiter == LIBSVM else self.layout.delimiter
        with self.path.open(encoding="utf-8") as text:
            yield from records.split(text, delimiter, self.layout.lines_above_data, self.ignore)

    def _read(self, path: Path, delimiter: str, skip: int) -> Iterator[list[pa.Array]]:
        names = [str(at) for at in range(len(self.layout.names))]
        block_size = min(32 * limits.MB, max(3 * limits.LINE_BYTES, BLOCK_BYTES_A_COLUMN * len(names)))
        with path.open("rb") as text:
            start = sum(map(len, islice(text, skip)))
            quoted = any(b'"' in block for block in iter(lambda: text.read(limits.MB), b""))
        if start == path.stat().st_size:
            return
        try:
            with pa.memory_map(str(path)) as source:
                source.seek(start)
                for batch in pyarrow.csv.open_csv(
                    source,
                    pyarrow.csv.ReadOptions(column_names=names, block_size=block_size),
                    pyarrow.csv.ParseOptions(delimiter=delimiter, newlines_in_values=quoted),
                    pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
                ):
                    if not self._tidied and any(_doubtful(column, quoted) for column in batch.columns):
                        raise Untidy
                    yield _without_blank_rows(batch.columns)
        except pa.ArrowInvalid:
            raise Untidy from None


def _doubtful(column: pa.Array, quoted: bool) -> bool:
    """A line break in a cell may be an unclosed quote, and pyarrow misreads a quote that follows a space."""
    if column.nbytes > limits.CELL_CHARACTERS and pc.max(pc.binary_length(column)).as_py() > limits.CELL_CHARACTERS:
        return True
    content = column.buffers()[2].to_pybytes() if quoted else b""
    return b"\n" in content or (b'"' in content and pc.match_substring_regex(column, '^ +"').true_count > 0)


def _without_blank_rows(columns: list[pa.Array]) -> list[pa.Array]:
    blank = pa.scalar(True)
    for column in columns:
        blank = pc.and_(blank, pc.equal(pc.utf8_trim_whitespace(column), ""))
        if not blank.true_count:
            return columns
    return [column.filter(pc.invert(blank)) for column in columns]
