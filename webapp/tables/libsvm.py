"""The sparse LIBSVM format, as a table with the label first."""

import io
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import pyarrow as pa

from webapp import limits
from webapp.errors import TooLarge, Unreadable

LINE = re.compile(r"\s*[+-]?[\d.]+(?:[eE][+-]?\d+)?(?:\s+\d+:[-+.\deE]+)*\s*(?:#.*\s*)?")
BLOCK_CELLS = 2_000_000


def recognise(lines: list[str]) -> bool:
    rows = [line for line in lines[:50] if line.strip() and not line.startswith("#")]
    return sum(":" in line and bool(LINE.fullmatch(line)) for line in rows) > len(rows) / 2


def column_names(path: Path, skip: int) -> list[str]:
    indices: set[bytes] = set()
    with path.open("rb") as text:
        for line in islice(text, skip, None):
            indices.update(re.findall(rb"\s(\d+):", line.partition(b"#")[0]))
            if len(indices) > limits.COLUMNS:
                break
    highest = max((int(index[:12]) for index in indices), default=0)
    if highest >= limits.COLUMNS:
        raise TooLarge(f"The file has a feature number {highest:,}, over the limit of {limits.COLUMNS:,} columns.")
    return ["label", *(f"feature {index}" for index in range(0 if b"0" in indices else 1, highest + 1))]


def blocks(path: Path, names: list[str], skip: int, ignore: list[int]) -> Iterator[list[pa.Array]]:
    ignored = set(ignore)
    with path.open("rb") as text:
        numbered = (pair for pair in islice(enumerate(text, 1), skip, None) if pair[0] not in ignored)
        while lines := list(islice(numbered, BLOCK_CELLS // len(names))):
            yield _block(lines, names)


def _block(lines: list[tuple[int, bytes]], names: list[str]) -> list[pa.Array]:
    from sklearn.datasets import load_svmlight_file

    content, zero_based = io.BytesIO(b"".join(line for _, line in lines)), "feature 0" in names
    try:
        X, labels = load_svmlight_file(content, n_features=len(names) - 1, zero_based=zero_based)
    except (ValueError, OverflowError):
        if len(lines) > 1:
            for half in (lines[: len(lines) // 2], lines[len(lines) // 2 :]):
                _block(half, names)
        raise Unreadable(
            f"Line {lines[0][0]} is not in the LIBSVM format: a label, then index:value pairs in rising order. "
            "Correct that line, or list it under lines to ignore.",
            field="ignore_lines",
        ) from None
    return [pa.array(column).cast(pa.string()) for column in (labels, *X.toarray(order="F").T)]
