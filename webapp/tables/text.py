"""From uploaded bytes to UTF-8 text with plain line ends."""

import gzip
import io
import zlib
from pathlib import Path
from typing import IO, cast

import charset_normalizer

from webapp import limits
from webapp.errors import TooLarge, Unreadable

ENCODINGS = ["utf_8", "utf_16", "cp1252", "cp932"]
NOT_TEXT = {
    (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"): "a workbook or a ZIP archive. Save the sheet as CSV, or unpack the archive",
    (b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a"): "a picture. Export the table itself as CSV",
    (b"%PDF",): "a PDF. Export the table itself as CSV",
    (b"PAR1\x15",): "a Parquet file. Save it as CSV",
    (b"<!DOCTYPE", b"<!doctype", b"<html", b"<?xml"): "a web page or XML. Download the raw CSV instead",
    (b'{"', b"[{", b"[\n", b"{\n"): "JSON. Save the rows as CSV",
}


def decode(upload: Path, encoding: str | None, most_bytes: int, scratch: Path) -> tuple[Path, str]:
    """The upload as UTF-8, written to `scratch` unless it is plain already; and the encoding that it was in."""
    with upload.open("rb") as start:
        compressed = start.read(2) == b"\x1f\x8b"
    try:
        with cast(IO[bytes], gzip.open(upload)) if compressed else upload.open("rb") as source:
            sample, plain = _survey(source, most_bytes)
            if plain and not compressed and not encoding:
                return upload, "utf-8"
            encoding = encoding or _encoding_of(sample)
            source.seek(0)
            _transcode(source, encoding, scratch)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise Unreadable("The gzip file is damaged or cut short. Compress it again, or upload it plain.") from None
    except UnicodeError:
        raise Unreadable(f"Part of the file is not {encoding} text. Choose its encoding.", field="encoding") from None
    return scratch, encoding


def _survey(source: IO[bytes], most_bytes: int) -> tuple[bytes, bool]:
    """Refuse what is too large or not text.

    Returns the first stretch that says anything about the encoding, and whether all is ASCII in ordinary lines.
    """
    size, sample, plain = 0, b"", True
    while block := source.read(limits.MB) + source.readline(limits.MB):
        for marks, what in NOT_TEXT.items():
            if not size and block.startswith(marks):
                raise Unreadable(f"This file is {what}, and upload that.")
        size += len(block)
        if size > most_bytes:
            raise TooLarge(
                f"Unpacked, the file is over the limit of {most_bytes // limits.MB:,} MB. Upload fewer rows."
            )
        if not sample and not block.isascii():
            sample = block + source.read(len(block) % 2 if b"\0" in block else 0)
        plain = plain and not sample and b"\0" not in block and b"\n" in block[: limits.LINE_BYTES]
        plain = plain and (b"\r" not in block or block.count(b"\r") == block.count(b"\r\n"))
    return sample, plain


def _encoding_of(sample: bytes) -> str:
    matches = charset_normalizer.from_bytes(sample, cp_isolation=ENCODINGS, threshold=1.0, preemptive_behaviour=False)
    # The ranking goes by how natural the text looks, and can put Shift-JIS above names in valid UTF-8.
    match = min(matches, key=lambda match: "utf_8" not in match.could_be_from_charset, default=None)
    if match is None:
        raise Unreadable(
            "The file is not in UTF-8, UTF-16, Windows-1252 or Shift-JIS. Choose its encoding, or save it as UTF-8.",
            field="encoding",
        )
    return match.encoding.replace("_", "-")


def _transcode(source: IO[bytes], encoding: str, destination: Path) -> None:
    text = io.TextIOWrapper(source, encoding)
    with destination.open("w", encoding="utf-8", newline="") as out:
        block = text.read(limits.LINE_BYTES).removeprefix("\ufeff")
        while block:
            if "\0" in block:
                raise Unreadable(
                    "The file holds binary data. Upload a CSV; if this is one, choose its encoding.", field="encoding"
                )
            if len(block) == limits.LINE_BYTES and "\n" not in block:
                raise TooLarge(
                    f"A line is longer than {limits.LINE_BYTES // limits.MB} MB. Put each row on its own line."
                )
            out.write(block)
            block = text.read(limits.LINE_BYTES)
