"""From an upload in any format to a `Source`. Each format has one file here, and a line in `open_upload`."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from webapp.errors import Unreadable
from webapp.tables.formats import arff, libsvm, packed, parquet, text, workbook
from webapp.tables.formats.source import Source, Upload
from webapp.tables.options import ReadOptions

NOT_TABLES = {
    (b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a"): "a picture. Export the table itself as CSV",
    (b"%PDF",): "a PDF. Export the table itself as CSV",
    (b"<!DOCTYPE", b"<!doctype", b"<html", b"<?xml"): "a web page or XML. Download the raw CSV instead",
    (b'{"', b"[{", b"[\n", b"{\n"): "JSON. Save the rows as CSV",
}


def open_upload(
    path: Path, options: ReadOptions, most_bytes: int, scratch: Path, needed: Collection[str] = ()
) -> Source:
    """A format is told by its content, never by the file's name. Working files go in the folder `scratch`."""
    upload = packed.unpack(Upload(path, options, most_bytes, scratch, needed))
    for signatures, what in NOT_TABLES.items():
        if upload.begins_with(signatures):
            raise Unreadable(f"This file is {what}, and upload that.")
    if upload.begins_with(workbook.SIGNATURES):
        source = workbook.convert(upload)
    elif upload.begins_with(parquet.SIGNATURES):
        source = parquet.convert(upload)
    else:
        source = text.decode(upload)
        if arff.recognise(source):
            source = arff.convert(upload, source)
        elif libsvm.recognise(source):
            source = libsvm.convert(upload, source)
    text.require_lines(source.path)
    return replace(source, sheets=upload.members or source.sheets, sheet=upload.member or source.sheet)
