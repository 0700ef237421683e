"""Gives a user's file back as they sent it, in its own dialect, with columns added at the end of each row."""

import codecs
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, takewhile
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel, Field

from webapp.errors import counted, quoted
from webapp.tables.columns.column import unique_names
from webapp.tables.lines.layout import Layout, LineRole
from webapp.tables.lines.records import Record
from webapp.tables.options import SPACES
from webapp.tables.reader import Reading
from webapp.tables.table import Block
from webapp.tables.writing import export


class Written(BaseModel):
    """How a download is written."""

    encoding: str
    delimiter: str = Field(description="One character, or `spaces`.")
    decimal: str
    quoting: bool
    header: bool
    skip_rows: int = Field(description="Lines above the table.")
    added: dict[str, str] = Field(description="The name in the file of each added column, in order.")


def plan(reading: Reading, added: list[str], labels: Sequence[str]) -> Written:
    """The file's own dialect, but UTF-8 if its encoding lacks a letter of the labels. Our names give way to theirs."""
    layout = reading.cells.layout
    assumed = reading.description.assumed
    try:
        encoding = assumed.encoding
        "".join(labels).encode(encoding)
    except UnicodeEncodeError:
        encoding = "utf-8"
    return Written(
        encoding=encoding,
        delimiter=layout.dialect.delimiter,
        decimal=assumed.decimal,
        quoting=layout.dialect.quoting,
        header=bool(layout.headings),
        skip_rows=layout.skip_rows,
        added=dict(zip(added, unique_names([*layout.names, *added])[len(layout.names) :], strict=True)),
    )


def write(reading: Reading, form: Written, blocks: Iterator[Block], path: Path) -> None:
    """`blocks` hold the added columns, for the table's rows in order. A line that is no row gets no answer."""
    cells = reading.cells
    layout = reading.cells.layout
    mark = " " if form.delimiter == SPACES else form.delimiter
    guard = export.LineGuard(mark, form.quoting)
    with path.open("w", encoding=form.encoding, newline="") as out:
        needs_mark = cells.source.marked or form.encoding != cells.source.encoding
        if needs_mark and not "".encode(form.encoding).startswith((codecs.BOM_UTF8, codecs.BOM_UTF16)):
            out.write("\ufeff")
        answers = (_joined(block, mark, form) for block in blocks)
        if cells.is_regular(reading.description.rows):  # then no row need be split, which is most of the time
            above = takewhile(lambda found: found[1].line <= layout.lines_above_data, cells.records())
            out.writelines(_answered(above, iter(()), layout, form, guard))
            rows = islice(cells.lines(), layout.lines_above_data, None)
            for block in answers:
                out.write(_appended(pa.array(islice(rows, len(block)), pa.string()), block, guard))
        else:
            each = (answer for block in answers for answer in block.to_pylist())
            out.writelines(_answered(cells.records(), each, layout, form, guard))


def _appended(lines: pa.Array, answers: pa.Array, guard: export.LineGuard) -> str:
    """Whole rows, each with its answer put before its line end."""
    rows = pc.utf8_rtrim(lines, "\r\n")
    ends = pc.binary_slice(lines.cast(pa.binary()), -2)
    ends = pc.replace_substring_regex(ends, "^[^\r\n]+", "").cast(pa.string())
    return "".join(pc.binary_join_element_wise(guard.each(rows), guard.delimiter, answers, ends, "").to_pylist())


def _answered(
    records: Iterable[tuple[LineRole, Record]],
    answers: Iterator[str],
    layout: Layout,
    form: Written,
    guard: export.LineGuard,
) -> Iterator[str]:
    """Any records, each with what its role calls for."""
    mark = guard.delimiter
    width = len(layout.names)
    for role, record in records:
        line = record.text.rstrip("\r\n")
        end = record.text[len(line) :]
        if role is LineRole.BAD and (record.fault or len(record.cells) > width):  # it would run into our columns
            line = '"' + line.replace('"', '""') + '"'
        line = guard(line)
        if role is LineRole.ROW:
            line = f"{_fitted(line, record, width, mark)}{mark}{next(answers)}"
        elif role is LineRole.HEADER:
            names = export.quoted(pa.array(form.added.values()), mark).to_pylist()
            line = mark.join([_fitted(line, record, width - 1 if layout.row_names else width, mark), *names])
        elif mark != " " and len(record.cells) == width > 1:
            line += mark * len(form.added)
        yield line + end
    if next(answers, None) is not None:
        raise RuntimeError("There are more answers than rows.")


def preview(reading: Reading, form: Written, first: Block) -> list[list[Any]]:
    """Column names and then the first rows, for a page: the added columns come first."""
    rows = reading.description.preview
    names = unique_names(reading.cells.layout.names)[: len(rows[0])]
    added = zip(*(values[: len(rows)].to_pylist() for values in first.values()), strict=True)
    return [[*form.added.values(), *names], *([*ours, *theirs] for ours, theirs in zip(added, rows, strict=False))]


def notes(reading: Reading, form: Written) -> list[str]:
    """On what the user might not expect of the download."""
    found = [
        f"The file has its own {quoted(ours)}, so ours is {quoted(name)}."
        for ours, name in form.added.items()
        if ours != name
    ]
    if form.encoding != reading.cells.source.encoding:
        found.append(f"The download is in UTF-8, since {reading.cells.source.encoding} cannot spell the classes.")
    if under := reading.cells.layout.headings[1:]:
        found.append(f"Taken for part of the header, and given no answer: {counted(len(under), 'row')} under it.")
    return found + reading.cells.notes + reading.caveats


def _fitted(line: str, record: Record, width: int, mark: str) -> str:
    """A line may lack its last, empty cell, or end in spare separators."""
    spare = len(record.cells) - width
    if spare == 0 or mark == " ":
        return line
    return line + mark * -spare if spare < 0 else line.rsplit(mark, spare)[0]


def _joined(block: Block, mark: str, form: Written) -> pa.Array:
    """Each row's added cells, as they are written."""
    cells = []
    for values in block.values():
        text = export.defused(values) if pa.types.is_string(values.type) else values.cast(pa.string())
        if not pa.types.is_string(values.type):
            text = pc.replace_substring(text, ".", form.decimal)
        cells.append(
            export.quoted(text, mark)
            if form.quoting
            else pc.replace_substring_regex(text, f"[{re.escape(mark)}\r\n]", " ")
        )
    return pc.binary_join_element_wise(*cells, mark)
