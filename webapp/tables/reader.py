"""From an upload to a Parquet table and its description."""

import tempfile
from collections import Counter, deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import BaseModel

from webapp import limits
from webapp.errors import TooLarge, Unreadable, counted, listed, quoted
from webapp.tables import columns, layout, odd_rows, plans, text
from webapp.tables.cells import Cells, Untidy
from webapp.tables.columns import Column
from webapp.tables.options import LIBSVM, ReadOptions
from webapp.tables.table import FORMAT, FORMAT_KEY
from webapp.tables.tally import Tally

FOOTER_ROWS = 3
SAMPLED_CELLS = 200_000
PREVIEW_ROWS, PREVIEW_COLUMNS = 8, 60


class Assumed(BaseModel):
    """How the file was read."""

    encoding: str
    delimiter: str
    decimal: str
    header: bool
    skip_rows: int


class Description(BaseModel):
    rows: int
    target: str
    columns: list[Column]
    assumed: Assumed
    preview: list[list[str]]
    notes: list[str]


@dataclass
class _Pass:
    """What one pass over the file found."""

    samples: list[pa.Array]
    preview: list[list[str]]
    tallies: list[Tally]
    last_rows: list[tuple[str, ...]] = field(default_factory=list)


def read(
    upload: Path,
    options: ReadOptions,
    destination: Path,
    most_bytes: int,
    progress: Callable[[float], None] = lambda share: None,
) -> Description:
    with tempfile.TemporaryDirectory(dir=destination.parent) as folder:
        path, encoding = text.decode(upload, options.encoding, most_bytes, Path(folder, "text"))
        cells = Cells(path, layout.detect(path, options), options.ignore_lines, Path(folder, "tidy"))
        names = columns.unique_names(cells.layout.names)
        if unknown := options.types.keys() - set(names):
            raise Unreadable(f"The file has no column {listed(sorted(unknown))} to set the type of.", field="types")
        try:
            found = _convert_until_settled(cells, names, options, destination, progress)
        except Untidy:
            cells.tidy()
            found = _convert_until_settled(cells, names, options, destination, progress)
    return _describe(found, cells.layout, names, encoding, options)


def _convert_until_settled(
    cells: Cells, names: list[str], options: ReadOptions, destination: Path, progress: Callable[[float], None]
) -> _Pass:
    """Types come from the first rows. Later cells that do not fit join the sample, for a second pass."""
    found = _convert(cells, names, options, destination, progress, None)
    if any(tally.strays for tally in found.tallies):
        samples = [
            pa.concat_arrays([sample, pa.array([cell for _, cell in tally.strays], pa.string())])
            for sample, tally in zip(found.samples, found.tallies, strict=True)
        ]
        if plans.plan(names, samples, cells.layout.delimiter, options) != [tally.plan for tally in found.tallies]:
            found = _convert(cells, names, options, destination, progress, samples)
    if not options.keep_totals:
        odd_rows.check_totals(cells, found.preview[0], found.last_rows, found.tallies)
    for name, tally in zip(names, found.tallies, strict=True):
        if tally.strays and name not in options.types:
            raise odd_rows.stray_words(cells, name, tally)
    return found


def _convert(
    cells: Cells,
    names: list[str],
    options: ReadOptions,
    destination: Path,
    progress: Callable[[float], None],
    samples: list[pa.Array] | None,
) -> _Pass:
    blocks = (block for block in cells.blocks() if len(block[0]))
    if (first := next(blocks, None)) is None:
        raise Unreadable("The file has a header but no rows. Add one row for each example.")
    odd_rows.check_units(cells, first, options)
    odd_rows.check_repeated_header(cells, first, 0)
    samples = samples or [column[: max(200, min(5000, SAMPLED_CELLS // len(names)))] for column in first]
    chosen = plans.plan(names, samples, cells.layout.delimiter, options)
    preview = zip(*(column[:PREVIEW_ROWS].to_pylist() for column in first[:PREVIEW_COLUMNS]), strict=True)
    tallies = [Tally(plan, options, len(names)) for plan in chosen]
    found = _Pass(samples, [[cell.strip()[:80] for cell in row] for row in preview], tallies)

    types = [pa.float64() if plan.type == "number" else pa.string() for plan in chosen]
    schema = pa.schema(zip(names, types, strict=True), metadata={FORMAT_KEY: str(FORMAT)})
    rows, done, size = 0, 0, cells.path.stat().st_size
    with (
        pq.ParquetWriter(destination, schema, compression="lz4", use_dictionary=False, write_statistics=False) as out,
        ThreadPoolExecutor(1) as converter,
        ThreadPoolExecutor(1) as writer,
    ):

        def convert(block: list[pa.Array]) -> pa.RecordBatch:
            return pa.record_batch([tally.convert(cells) for tally, cells in zip(tallies, block, strict=True)], schema)

        def write(converted: Future[pa.RecordBatch]) -> None:
            out.write_batch(converted.result())

        pending = deque[Future[None]]()  # splitting, converting and writing go on at once, a few blocks apart
        for block in chain([first], blocks):
            odd_rows.check_repeated_header(cells, block, rows)
            rows += len(block[0])
            if rows > limits.ROWS or rows * len(names) > limits.CELLS:
                raise TooLarge(f"The file is over the limit of {limits.ROWS:,} rows or {limits.CELLS:,} cells.")
            pending.append(writer.submit(write, converter.submit(convert, block)))
            if len(pending) > 2:
                pending.popleft().result()
            found.last_rows += zip(*(column[-FOOTER_ROWS:].to_pylist() for column in block), strict=True)
            del found.last_rows[:-FOOTER_ROWS]
            done += sum(column.nbytes - 3 * len(column) for column in block)
            progress(min(1.0, done / size))
        for written in pending:
            written.result()
    return found


def _describe(found: _Pass, shape: layout.Layout, names: list[str], encoding: str, options: ReadOptions) -> Description:
    rows, described, notes = found.tallies[0].rows, [], []
    width = len(names)
    while width > 1 and not shape.names[width - 1] and found.tallies[width - 1].marks[""] == rows:
        width -= 1  # a separator at the end of every line
    if shape.skip_rows and options.skip_rows is None:
        notes.append(f"Skipped {counted(shape.skip_rows, 'line')} above the table.")
    if not shape.header and options.header is None and shape.delimiter != LIBSVM:
        notes.append("The first line looks like data, not names, so the columns are numbered.")
    if shape.row_names:
        notes.append("The header is one name short, so the first column is read as row names, as R writes them.")
    if options.ignore_lines:
        notes.append(f"Ignored {counted(len(set(options.ignore_lines)), 'line')}, as asked.")
    for at, (name, tally) in enumerate(zip(names[:width], found.tallies, strict=False)):
        row_names = at == 0 and shape.header and not shape.names[0]
        column, remarks = columns.describe(name, row_names, tally, plans.present(found.samples[at], []), options)
        described.append(column)
        notes += remarks
        if tally.strays:
            notes.append(f"In {quoted(name)}, {counted(tally.stray_count, 'non-numeric cell')} count as missing.")
    marks = sum((tally.marks for tally in found.tallies[:width]), Counter[str]())
    if marks.keys() - {""}:
        told = ", ".join(f"{quoted(mark) if mark else 'blank'} ({count:,})" for mark, count in marks.most_common())
        notes.append(f"Read as missing: {told}.")
    decimal = options.decimal or ("," if any(column.decimal == "," for column in described) else ".")
    return Description(
        rows=rows,
        target=columns.suggest_target(described, rows),
        columns=described,
        assumed=Assumed(
            encoding=encoding,
            delimiter=shape.delimiter,
            decimal=decimal,
            header=shape.header,
            skip_rows=shape.skip_rows,
        ),
        preview=[row[:width] for row in found.preview],
        notes=notes,
    )
