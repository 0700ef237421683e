"""From bytes to UTF-8 text."""

import codecs
import re
import shutil
from pathlib import Path

import chardet

from webapp import limits
from webapp.errors import TooLarge, Unreadable, listed
from webapp.tables.formats.source import Source, Upload

ENCODINGS = [
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp932", "cp949", "gb18030", "big5hkscs"),
]
BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
CELL = re.compile(rb'[^\t\r\n,;"]+')
BINARY = "The file holds binary data. Upload a table; if this is one, choose its encoding."


def decode(upload: Upload) -> Source:
    """The upload as UTF-8 with no byte-order mark, and with its own line ends."""
    upload.require_size(upload.path.stat().st_size)
    sample = _telling_cells(upload.path)
    given = upload.options.encoding
    if not (sample or given):
        return Source(upload.path, upload.options)
    encoding = given or chardet.detect(sample, include_encodings=ENCODINGS, compat_names=False)["encoding"]
    if encoding is None:
        raise Unreadable(BINARY, field="encoding")
    path = upload.scratch / "text"
    try:
        with (
            upload.path.open(encoding=encoding, newline="") as text,
            path.open("w", encoding="utf-8", newline="") as out,
        ):
            out.write(text.read(1).removeprefix("\ufeff"))
            shutil.copyfileobj(text, out)
    except UnicodeError:
        raise Unreadable(f"Part of the file is not {encoding} text. Choose its encoding.", field="encoding") from None
    notes = []
    if not (given or encoding.startswith("utf")):
        words = listed(sample.decode(encoding, "replace").split(" ")[:4])
        notes.append(f"The encoding, {encoding}, is a guess. If {words} should read otherwise, choose the encoding.")
    marked = upload.begins_with(BYTE_ORDER_MARKS)
    return Source(path, upload.options, encoding=encoding.removesuffix("-sig"), marked=marked, notes=notes)


def _telling_cells(path: Path) -> bytes:
    """The first cells that are not ASCII, since digits would drown them. UTF-16 has no cells to cut out."""
    with path.open("rb") as content:
        while block := content.read(limits.MB) + content.readline(limits.MB):
            if b"\0" in block:
                return block
            if not block.isascii():
                return b" ".join(cell for cell in dict.fromkeys(CELL.findall(block)) if not cell.isascii())
    return b""


def require_lines(path: Path) -> None:
    """Refuse text that is not in lines of a readable length."""
    with path.open("rb") as content:
        while block := content.read(limits.LINE_BYTES):
            if b"\0" in block:
                raise Unreadable(BINARY, field="encoding")
            if len(block) == limits.LINE_BYTES and b"\n" not in block and b"\r" not in block:
                limit = f"{limits.LINE_BYTES // limits.MB} MB"
                raise TooLarge(f"A line is longer than {limit}. Put each row on its own line.")
