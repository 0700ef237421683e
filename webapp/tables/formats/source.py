"""What a format is given, and what it gives back."""

import csv
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from webapp import limits
from webapp.errors import TooLarge, Unreadable
from webapp.tables.options import ReadOptions


class SheetNeeded(Unreadable):
    """The user has to choose among a workbook's sheets or an archive's files."""

    def __init__(self, message: str, sheets: list[str]) -> None:
        super().__init__(message, field="sheet")
        self.sheets = sheets


@dataclass(frozen=True)
class Upload:
    """A file on this disk, with the limit on its unpacked size and a folder for working files."""

    path: Path
    options: ReadOptions
    most_bytes: int
    scratch: Path
    needed: Collection[str] = ()
    """The columns that a model will ask for. A sparse format has them all, whether or not it names them."""
    members: list[str] = field(default_factory=list)
    """The tables in the ZIP archive that it came from, if there were several."""
    member: str | None = None

    def begins_with(self, signatures: tuple[bytes, ...]) -> bool:
        """Whether its first bytes are any of these."""
        with self.path.open("rb") as content:
            return content.read(16).startswith(signatures)

    def require_size(self, size: int) -> None:
        """Refuse it if what it unpacks to has grown to so many bytes."""
        if size > self.most_bytes:
            limit = f"{self.most_bytes // limits.MB:,} MB"
            raise TooLarge(f"Unpacked, the file is over the limit of {limit}. Upload fewer rows.")

    def write_rows(self, rows: Iterable[Sequence[Any]]) -> Path:
        """Save another format's rows as CSV, within the size limit."""
        path = self.scratch / "rows.csv"
        size = 0
        with path.open("w", encoding="utf-8", newline="") as out:
            writer = csv.writer(out)
            for row in rows:
                size += writer.writerow(row)
                self.require_size(size)
        return path

    def as_csv(self, **fixed: Any) -> ReadOptions:
        """The options for reading such a CSV."""
        return self.options.model_copy(update={"delimiter": ",", **fixed})

    def as_named_csv(self, **fixed: Any) -> ReadOptions:
        """The same for a format that names its columns, so that the first line is the whole header."""
        return self.as_csv(header=True, skip_rows=0, skip_under_header=0, **fixed)


@dataclass(frozen=True)
class Source:
    """A table as delimited UTF-8 text, with the options to read that by."""

    path: Path
    options: ReadOptions
    format: str = "text"
    encoding: str = "utf-8"
    """That of the upload."""
    marked: bool = False
    """Whether a download of it should begin with a byte-order mark."""
    true_numbers: frozenset[int] = frozenset()
    """The columns that the format held as numbers, whose decimal mark is known to be a point."""
    sheets: list[str] = field(default_factory=list)
    sheet: str | None = None
    notes: list[str] = field(default_factory=list)

    def first_lines(self, count: int) -> list[str]:
        """Without their line ends."""
        with self.path.open(encoding="utf-8") as text:
            return [line.rstrip("\n") for line in islice(iter(lambda: text.readline(limits.LINE_BYTES), ""), count)]


def require_shape(rows: int, columns: int) -> None:
    """Refuse a table that is over a limit."""
    if columns > limits.COLUMNS:
        raise TooLarge(f"The file has {columns:,} columns, over the limit of {limits.COLUMNS:,} columns. Upload fewer.")
    if rows > limits.ROWS or rows * columns > limits.CELLS:
        raise TooLarge(f"The file is over the limit of {limits.ROWS:,} rows or {limits.CELLS:,} cells.")
