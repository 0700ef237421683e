"""The sparse LIBSVM format, by scikit-learn, as a table with the label first."""

import io
import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import islice

import pyarrow as pa
import pyarrow.csv

from webapp.errors import counted
from webapp.tables.formats.source import Source, Upload, require_shape
from webapp.tables.lines.bad_lines import BadLines
from webapp.tables.options import LIBSVM

LINE = re.compile(r"\s*[+-]?[\d.]+(?:[eE][+-]?\d+)?(?:\s+(?:\d+|qid):[-+.\deE]+)*\s*(?:#.*\s*)?")
BLOCK_CELLS = 2_000_000
SURVEYED_LINES = 100
Lines = list[tuple[int, str]]


def recognise(text: Source) -> bool:
    """Whether the user says so, or most of the first lines are a label and index:value pairs."""
    if text.options.delimiter:
        return text.options.delimiter == LIBSVM
    rows = [line for _, line in islice(_lines(text), 50)]
    paired = [line for line in rows if ":" in line and LINE.fullmatch(line)]
    return len(paired) > len(rows) / 2


def convert(upload: Upload, text: Source) -> Source:
    """Features that a line leaves out are 0."""
    names, queries = _survey(text, upload.needed)
    path = upload.scratch / "rows.csv"
    bad = BadLines()
    with pyarrow.csv.CSVWriter(str(path), pa.schema((name, pa.float64()) for name in names)) as writer:
        lines = _lines(text)
        while block := list(islice(lines, BLOCK_CELLS // len(names))):
            for batch in _batches(block, names, bad):
                writer.write(batch)
    notes = text.notes + bad.settle(upload.options)
    if queries:
        notes.append("The qid of each line only groups it with others, so it is not a column.")
    if ignored := set(upload.options.ignore_lines):
        notes.append(f"Ignored {counted(len(ignored), 'line')}, as asked.")
    options = upload.as_named_csv(ignore_lines=[])
    return replace(
        text, path=path, options=options, format=LIBSVM, true_numbers=frozenset(range(len(names))), notes=notes
    )


def _lines(text: Source) -> Iterator[tuple[int, str]]:
    skip = text.options.skip_rows or 0
    ignored = set(text.options.ignore_lines)
    with text.path.open(encoding="utf-8") as lines:
        for number, line in enumerate(lines, 1):
            if number > skip and number not in ignored and (content := line.partition("#")[0].strip()):
                yield number, content


def _survey(text: Source, needed: Collection[str]) -> tuple[list[str], bool]:
    """The names of the columns, and whether any line has a query's number."""
    indices = {found[1] for name in needed if (found := re.fullmatch("feature ([0-9]+)", name))}
    rows = 0
    lines = _lines(text)
    while block := [line for _, line in islice(lines, SURVEYED_LINES)]:
        indices.update(re.findall(r" ([0-9]+|qid):", "\n".join(block).replace("\t", " ")))
        rows += len(block)
        require_shape(rows, len(indices))
    highest = max((int(index[:12]) for index in indices - {"qid"}), default=0)
    require_shape(rows, highest + 1)
    lowest = 0 if "0" in indices else 1
    names = ["label", *(f"feature {index}" for index in range(lowest, highest + 1))]
    return names, "qid" in indices


def _batches(lines: Lines, names: list[str], bad: BadLines) -> Iterator[pa.RecordBatch]:
    """The library names no line that it cannot read, so those are found by halving."""
    from sklearn.datasets import load_svmlight_file

    content = io.BytesIO("\n".join(line for _, line in lines).encode())
    try:
        X, labels = load_svmlight_file(content, n_features=len(names) - 1, zero_based="feature 0" in names)
    except (ValueError, OverflowError):
        if len(lines) == 1:
            bad.add(*lines[0], "is not in the LIBSVM format, a label and then index:value pairs in rising order")
            return
        yield from _batches(lines[: len(lines) // 2], names, bad)
        yield from _batches(lines[len(lines) // 2 :], names, bad)
    else:
        yield pa.record_batch([labels, *X.toarray(order="F").T], names)
