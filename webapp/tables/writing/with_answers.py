"""Gives a user's file back as they sent it, in its own dialect, with columns added at the end of each row."""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, takewhile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from webapp.errors import counted, quoted
from webapp.tables.columns.column import unique_names
from webapp.tables.lines.layout import Layout, LineRole
from webapp.tables.lines.records import Record
from webapp.tables.options import SPACES
from webapp.tables.reader import Reading
from webapp.tables.table import Block
from webapp.tables.writing import export
from webapp.tables.writing.reordering import Lines, reordered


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


def write(
    reading: Reading,
    form: Written,
    blocks: Iterator[Block],
    path: Path,
    order: Callable[[], NDArray[np.intp]] | None = None,
) -> None:
    """`blocks` hold the added columns, for the table's rows in order. A line that is no row gets no answer.

    The rows are written in another `order` if one is given, which is asked for once the blocks are used up.
    """
    source = reading.cells.source
    pieces = _pieces(reading, form, blocks)
    with path.open("w", encoding=form.encoding, newline="") as out:
        needs_mark = source.marked or form.encoding != source.encoding
        if needs_mark and not "".encode(form.encoding).startswith((codecs.BOM_UTF8, codecs.BOM_UTF16)):
            out.write("\ufeff")
        if order:
            out.writelines(reordered(pieces, order, path.parent))
        else:
            out.writelines("".join(piece.texts) for piece in pieces)


def _pieces(reading: Reading, form: Written, blocks: Iterator[Block]) -> Iterator[Lines]:
    cells = reading.cells
    layout = cells.layout
    mark = " " if form.delimiter == SPACES else form.delimiter
    guard = export.LineGuard(mark, form.quoting)
    answers = (_joined(block, mark, form) for block in blocks)
    if cells.is_regular(reading.description.rows):  # then no row need be split, which is most of the time
        above = takewhile(lambda found: found[1].line <= layout.lines_above_data, cells.records())
        yield from _answered(above, iter(()), layout, form, guard)
        rows = islice(cells.lines(), layout.lines_above_data, None)
        for block in answers:
            yield _appended(pa.array(islice(rows, len(block)), pa.string()), block, guard)
    else:
        each = (answer for block in answers for answer in block.to_pylist())
        yield from _answered(cells.records(), each, layout, form, guard)


def _appended(lines: pa.Array, answers: pa.Array, guard: export.LineGuard) -> Lines:
    """Whole rows, each with its answer put before its line end."""
    rows = pc.utf8_rtrim(lines, "\r\n")
    ends = pc.binary_slice(lines.cast(pa.binary()), -2)
    ends = pc.replace_substring_regex(ends, "^[^\r\n]+", "").cast(pa.string())
    return Lines(pc.binary_join_element_wise(guard.each(rows), guard.delimiter, answers, ends, "").to_pylist(), True)


def _answered(
    records: Iterable[tuple[LineRole, Record]],
    answers: Iterator[str],
    layout: Layout,
    form: Written,
    guard: export.LineGuard,
) -> Iterator[Lines]:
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
            names = _as_cells(pa.array(form.added.values()), mark, form).to_pylist()
            line = mark.join([_fitted(line, record, width - 1 if layout.row_names else width, mark), *names])
        elif mark != " " and len(record.cells) == width > 1:
            line += mark * len(form.added)
        yield Lines([line + end], role is LineRole.ROW)
    if next(answers, None) is not None:
        raise RuntimeError("There are more answers than rows.")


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
    return pc.binary_join_element_wise(*(_as_cells(values, mark, form) for values in block.values()), mark)


def _as_cells(values: pa.Array, mark: str, form: Written) -> pa.Array:
    if pa.types.is_string(values.type):
        text = export.defused(values)
    else:
        text = pc.replace_substring(values.cast(pa.string()), ".", form.decimal)
    if form.quoting:
        return export.quoted(text, mark)
    return pc.replace_substring_regex(text, f"[{re.escape(mark)}\r\n]", "_" if mark == " " else " ")
