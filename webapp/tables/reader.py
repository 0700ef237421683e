"""From a source to a Parquet table and its description."""

from collections import deque
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import BaseModel, Field

from webapp.errors import Unreadable, counted, listed, quoted
from webapp.tables import structure
from webapp.tables.columns import totals
from webapp.tables.columns.column import Column, unique_names
from webapp.tables.columns.plans import Plan, Rules
from webapp.tables.columns.profile import Profile
from webapp.tables.columns.roles import suggest_target
from webapp.tables.formats.source import Source, require_shape
from webapp.tables.lines.cells import Cells, Untidy
from webapp.tables.options import LIBSVM
from webapp.tables.table import FORMAT, FORMAT_KEY, Table

FOOTER_ROWS = 3
PREVIEW_ROWS = 8
PREVIEW_COLUMNS = 60
PREVIEW_CHARACTERS = 80
BYTES_BEYOND_THE_FILE = 3  # a cell has four of offset in memory, where the file has one of separator
Progress = Callable[[float], None]


class Assumed(BaseModel):
    """How the file was read."""

    format: str = Field("text", description="`text`, `workbook`, `parquet`, `arff` or `libsvm`.")
    sheet: str | None = None
    encoding: str
    delimiter: str
    decimal: str
    header: bool
    skip_rows: int
    skip_under_header: int = 0


class Description(BaseModel):
    """What a dataset's page shows of it."""

    rows: int
    target: str
    columns: list[Column]
    assumed: Assumed
    preview: list[list[str]]
    notes: list[str]


@dataclass(frozen=True)
class Reading:
    """A table's description, and the cells that it was made from."""

    description: Description
    cells: Cells
    caveats: list[str]
    """The notes on how the numbers of the columns that were read are understood."""


@dataclass
class _Pass:
    """What one pass over the file found."""

    profile: Profile
    preview: list[list[str]]
    rows: int = 0
    last_rows: list[tuple[str, ...]] = field(default_factory=list)


def read(
    source: Source, destination: Path, progress: Progress = lambda share: None, known: Mapping[str, Plan] | None = None
) -> Reading:
    """Write the typed table. Given the `known` columns of a model, only those are read, and by its rules."""
    cells = Cells(source, destination.with_suffix(".tidy"))
    options = source.options
    names = unique_names(cells.layout.names)
    for field_name, named in (("types", options.types), ("missing_in", options.missing_in)):
        if unknown := named.keys() - set(names):
            raise Unreadable(f"The file has no column {listed(sorted(unknown))} to correct.", field=field_name)
    if absent := [name for name in known or {} if name not in names]:
        raise Unreadable(f"It lacks the column {listed(absent)}, which the model needs. Add it.")
    rules = Rules(options, cells.layout.dialect.delimiter, source.true_numbers, known, cells.layout.quotes_words)
    try:
        found = _convert_until_settled(cells, names, rules, destination, progress)
    except Untidy:
        cells.tidy()
        found = _convert_until_settled(cells, names, rules, destination, progress)
    if known is None and not options.keep_totals:
        totals.check(cells, found.preview[0], found.last_rows, list(found.profile.tallies.values()))
    found.profile.refuse_strays(lambda rows: [f"line {line}" for line in cells.lines_of(rows)])
    caveats = [found.profile.plans[at].note for at in found.profile.tallies]
    description = _describe(found, cells)
    if known is None:
        structure.survey(Table(str(destination), description.columns))
    return Reading(description, cells, [note for note in caveats if note])


def _convert_until_settled(
    cells: Cells, names: list[str], rules: Rules, destination: Path, progress: Progress
) -> _Pass:
    """Types come from the first rows. If later cells call for others, there is a second pass."""

    def convert(profile: Profile | None) -> _Pass:
        blocks = cells.blocks()
        if (first := next(blocks, None)) is None:
            raise Unreadable("The file has a header but no rows. Add one row for each example.")
        found = _Pass(profile or Profile.from_first(names, first, rules), _preview(first))
        size = cells.source.path.stat().st_size
        _write(found, chain([first], blocks), destination, lambda done: progress(min(1.0, done / size)))
        return found

    found = convert(None)
    revised = found.profile.revised()
    return convert(revised) if revised else found


def _preview(block: list[pa.Array]) -> list[list[str]]:
    columns = [column[:PREVIEW_ROWS].to_pylist() for column in block[:PREVIEW_COLUMNS]]
    return [[cell.strip()[:PREVIEW_CHARACTERS] for cell in row] for row in zip(*columns, strict=True)]


def _write(found: _Pass, blocks: "chain[list[pa.Array]]", destination: Path, progress: Callable[[int], None]) -> None:
    """Splitting, converting and writing go on at once, a few blocks apart. `progress` is given the bytes done."""
    profile = found.profile
    done = 0
    types = {
        profile.names[at]: pa.float64() if each.plan.type == "number" else pa.string()
        for at, each in profile.tallies.items()
    }
    schema = pa.schema(types, metadata={FORMAT_KEY: str(FORMAT)})
    with (
        pq.ParquetWriter(destination, schema, compression="lz4", use_dictionary=False, write_statistics=False) as out,
        ThreadPoolExecutor(1) as converter,
        ThreadPoolExecutor(1) as writer,
    ):

        def write(converted: Future[dict[str, pa.Array]]) -> None:
            out.write_batch(pa.record_batch(converted.result(), schema=schema))

        pending = deque[Future[None]]()
        for block in blocks:
            found.rows += len(block[0])
            require_shape(found.rows, len(block))
            pending.append(writer.submit(write, converter.submit(profile.convert, block)))
            if len(pending) > 2:
                pending.popleft().result()
            found.last_rows += zip(*(column[-FOOTER_ROWS:].to_pylist() for column in block), strict=True)
            del found.last_rows[:-FOOTER_ROWS]
            done += sum(column.nbytes - BYTES_BEYOND_THE_FILE * len(column) for column in block)
            progress(done)
        for written in pending:
            written.result()


def _describe(found: _Pass, cells: Cells) -> Description:
    source = cells.source
    layout = cells.layout
    profile = found.profile
    width = _width_without_empty_end(found, layout.names)
    described, notes = profile.describe(width, row_names=bool(layout.headings) and not layout.names[0])
    comma = any(plan.decimal == "," for plan in profile.plans)
    return Description(
        rows=found.rows,
        target=suggest_target(described, found.rows),
        columns=described,
        assumed=Assumed(
            format=source.format,
            sheet=source.sheet,
            encoding=source.encoding,
            delimiter=LIBSVM if source.format == LIBSVM else layout.dialect.delimiter,
            decimal=source.options.decimal or ("," if comma else "."),
            header=bool(layout.headings) and source.format != LIBSVM,
            skip_rows=layout.skip_rows,
            skip_under_header=len(layout.headings[1:]),
        ),
        preview=[row[:width] for row in found.preview],
        notes=source.notes + _layout_notes(cells) + notes,
    )


def _width_without_empty_end(found: _Pass, headings: list[str]) -> int:
    """A separator at the end of every line makes a last column with no name and no values."""
    width = len(headings)
    while width > 1 and not headings[width - 1]:
        last = found.profile.tallies.get(width - 1)
        if last is None or last.marks[""] != found.rows:
            break
        width -= 1
    return width


def _layout_notes(cells: Cells) -> list[str]:
    layout = cells.layout
    options = cells.source.options
    notes = []
    if layout.skip_rows and options.skip_rows is None:
        notes.append(f"Skipped {counted(layout.skip_rows, 'line')} above the table.")
    if not layout.headings and options.header is None:
        notes.append("The first line looks like data, not names, so the columns are numbered.")
    if layout.row_names:
        notes.append("The header is one name short, so the first column is read as row names, as R writes them.")
    if (under := layout.headings[1:]) and options.skip_under_header is None:
        example = quoted(", ".join(filter(None, under[0].cells)))
        notes.append(f"Set aside {counted(len(under), 'row')} under the header, unlike the data below: {example}.")
    if not layout.dialect.quoting:
        notes.append("Quotes do not come in pairs here, so they are read as part of the text.")
    if options.ignore_lines:
        notes.append(f"Ignored {counted(len(set(options.ignore_lines)), 'line')}, as asked.")
    return notes + cells.notes
