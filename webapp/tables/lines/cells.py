"""Reads a table's cells as text, in blocks, with strict widths."""

import csv
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from webapp import limits
from webapp.errors import Unreadable, counted
from webapp.tables.formats.source import Source
from webapp.tables.lines import layout, records
from webapp.tables.lines.bad_lines import BadLines
from webapp.tables.lines.layout import LineRole
from webapp.tables.lines.records import Dialect, Record
from webapp.tables.options import SPACES

BLOCK_BYTES_A_COLUMN = 32_000


class Untidy(Exception):
    """The fast reader met something that only the slow one can judge. Call `tidy`, and read again."""


class Cells:
    """A source with its layout. pyarrow reads it if it is regular; if not, `tidy` makes a copy that is."""

    def __init__(self, source: Source, scratch: Path) -> None:
        self.source = source
        self._scratch = scratch
        self._quoted = _has_quotes(source.path)
        self.layout = layout.detect(self.lines(), source.options, self.lines if self._quoted else None)
        self.notes: list[str] = []
        """On the lines among the rows that were left out."""
        self._tidied = False

    def blocks(self) -> Iterator[list[pa.Array]]:
        """Each block is one array of text for each column, and has at least one row."""
        if self._tidied:
            return self._read(self._scratch, Dialect(","), 0)
        if self.layout.dialect.delimiter == SPACES or self.source.options.ignore_lines:
            raise Untidy
        start = sum(len(line.encode()) for line in islice(self.lines(), self.layout.lines_above_data))
        return self._read(self.source.path, self.layout.dialect, start)

    def records(self) -> Iterator[tuple[LineRole, Record]]:
        """The whole file, in order. The records whose role is `ROW` are the rows of `blocks`."""
        shape = self.layout
        for record in records.split(self.lines(), shape.dialect, shape.skip_rows, self.source.options.ignore_lines):
            yield shape.role(record), record

    def is_regular(self, rows: int) -> bool:
        """Whether each line under the header is one whole row, given how many rows were read."""
        return not self._tidied and sum(1 for _ in self.lines()) == self.layout.lines_above_data + rows

    def lines(self) -> Iterator[str]:
        """The text, with its own line ends."""
        with self.source.path.open(encoding="utf-8", newline="") as text:
            yield from text

    def tidy(self) -> None:
        """Rewrite the rows as regular CSV, or name the lines that stand in the way."""
        if self._tidied:
            raise Unreadable("The file's rows could not be told apart. Check its separator and quotes.")
        width = len(self.layout.names)
        bad = BadLines()
        left_out = Counter[LineRole]()
        regular = self.layout.dialect.delimiter == ","
        with self._scratch.open("w", encoding="utf-8", newline="") as out:
            writer = csv.writer(out)
            for role, record in self.records():
                if role is LineRole.ROW and regular and len(record.cells) == width and '"' not in record.text:
                    out.write(record.text)
                elif role is LineRole.ROW:
                    writer.writerow(record.cells if len(record.cells) == width else [*record.cells, ""][:width])
                elif role is LineRole.BAD:
                    bad.add(record.line, record.text, self.layout.fault(record))
                else:
                    left_out[role] += 1
        self._tidied = True
        self.notes = bad.settle(self.source.options)
        if left_out[LineRole.COMMENT]:
            self.notes.append(f"Skipped {counted(left_out[LineRole.COMMENT], 'comment line')}, marked with #.")
        if left_out[LineRole.REPEAT]:
            self.notes.append(f"Skipped {counted(left_out[LineRole.REPEAT], 'line')} where the header is repeated.")

    def lines_of(self, rows: list[int]) -> list[int]:
        """The line on which each of some rows, counted from 0, begins."""
        lines = (record.line for role, record in self.records() if role is LineRole.ROW)
        found = {row: line for row, line in enumerate(islice(lines, max(rows) + 1)) if row in rows}
        return [found[row] for row in rows]

    def _read(self, path: Path, dialect: Dialect, start: int) -> Iterator[list[pa.Array]]:
        names = [str(at) for at in range(len(self.layout.names))]
        block_size = min(32 * limits.MB, max(3 * limits.LINE_BYTES, BLOCK_BYTES_A_COLUMN * len(names)))
        if start == path.stat().st_size:
            return
        quoted = dialect.quoting and (self._quoted or self._tidied) and _has_quotes(path, start)
        try:
            with pa.memory_map(str(path)) as source:
                source.seek(start)
                for batch in pyarrow.csv.open_csv(
                    source,
                    pyarrow.csv.ReadOptions(column_names=names, block_size=block_size),
                    pyarrow.csv.ParseOptions(
                        delimiter=dialect.delimiter, quote_char='"' if quoted else False, newlines_in_values=quoted
                    ),
                    pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
                ):
                    if not self._tidied and self._needs_judging(batch.columns, quoted):
                        raise Untidy
                    if len((block := _without_blank_rows(batch.columns))[0]):
                        yield block
        except pa.ArrowInvalid:
            raise Untidy from None

    def _needs_judging(self, columns: list[pa.Array], quoted: bool) -> bool:
        if any(_doubtful(column, quoted) for column in columns):
            return True
        if self.layout.has_comments and pc.starts_with(pc.utf8_ltrim_whitespace(columns[0]), "#").true_count:
            return True
        return self.layout.may_repeat and _matches(columns, self.layout.headings[0].cells) is not None


def _has_quotes(path: Path, start: int = 0) -> bool:
    with path.open("rb") as text:
        text.seek(start)
        return any(b'"' in block for block in iter(lambda: text.read(limits.MB), b""))


def _doubtful(column: pa.Array, quoted: bool) -> bool:
    """A line break in a cell may be an unclosed quote, and pyarrow misreads a quote that follows a space."""
    if column.nbytes > limits.CELL_CHARACTERS and pc.max(pc.binary_length(column)).as_py() > limits.CELL_CHARACTERS:
        return True
    content = column.buffers()[2].to_pybytes() if quoted else b""
    if b"\n" in content or b"\r" in content:
        return True
    return b'"' in content and pc.match_substring_regex(column, '^ +"').true_count > 0


def _matches(columns: list[pa.Array], cells: list[str]) -> pa.Array | None:
    """Which rows have these cells, once trimmed; None if none does, which the first column mostly settles."""
    same = pa.scalar(True)
    for column, cell in zip(columns, cells, strict=False):
        same = pc.and_(same, pc.equal(pc.utf8_trim_whitespace(column), cell))
        if not same.true_count:
            return None
    return same


def _without_blank_rows(columns: list[pa.Array]) -> list[pa.Array]:
    blank = _matches(columns, [""] * len(columns))
    return columns if blank is None else [column.filter(pc.invert(blank)) for column in columns]
