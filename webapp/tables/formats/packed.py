"""gzip, and a ZIP archive of one table."""

import errno
import gzip
import lzma
import re
import zipfile
import zlib
from dataclasses import replace
from io import BufferedIOBase
from typing import IO

from webapp import limits
from webapp.errors import Unreadable, listed
from webapp.tables.formats.source import SheetNeeded, Upload

GZIP = (b"\x1f\x8b",)
ZIP = (b"PK\x03\x04",)
WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "META-INF/manifest.xml"}
BESIDE_THE_TABLE = re.compile(
    r"(^|/)(\.|__MACOSX/|(readme|licen[cs]e)(\.txt)?$)|/$|\.(md|names|pdf|html?|json)$", re.IGNORECASE
)
DAMAGE = (OSError, UnicodeError, NotImplementedError, zipfile.BadZipFile, EOFError, zlib.error, lzma.LZMAError)
MOST_LAYERS = 3


def unpack(upload: Upload) -> Upload:
    """The file inside, or else the upload itself. A workbook is a ZIP archive too, and stays whole."""
    for _ in range(MOST_LAYERS):
        try:
            if upload.begins_with(GZIP):
                with gzip.open(upload.path) as content:
                    upload = _copied(upload, content)
            elif upload.begins_with(ZIP):
                with zipfile.ZipFile(upload.path) as archive:
                    if WORKBOOK_PARTS & set(archive.namelist()):
                        upload.require_size(sum(part.file_size for part in archive.infolist()))
                        return upload
                    upload = _table_in(archive, upload)
            else:
                return upload
        except DAMAGE as error:
            if getattr(error, "errno", None) not in (None, errno.EINVAL):
                raise  # the disk's fault, not the file's
            what = "gzip file" if upload.begins_with(GZIP) else "workbook or ZIP archive"
            raise Unreadable(f"The {what} is damaged or cut short. Save it again, or upload plain CSV.") from None
    raise Unreadable("The file is packed several times over. Unpack it, and upload the table.")


def _table_in(archive: zipfile.ZipFile, upload: Upload) -> Upload:
    names = [name for name in archive.namelist() if not BESIDE_THE_TABLE.search(name)]
    if not names:
        raise Unreadable("The ZIP archive holds no table. Upload a CSV file or a workbook.")
    if len(names) > 1:
        if upload.options.sheet not in names:
            raise SheetNeeded(f"The ZIP archive holds {listed(names)}. Choose one of them as the sheet.", names)
        options = upload.options.model_copy(update={"sheet": None})
        upload = replace(upload, options=options, members=names, member=upload.options.sheet)
    try:
        with archive.open(upload.member or names[0]) as content:
            return _copied(upload, content)
    except RuntimeError:
        raise Unreadable("The ZIP archive has a password, or an unusual compression. Unpack it first.") from None


def _copied(upload: Upload, content: IO[bytes] | BufferedIOBase) -> Upload:
    path = upload.scratch / f"inside {upload.path.name}"
    with path.open("wb") as out:
        while block := content.read(limits.MB):
            upload.require_size(out.tell() + len(block))
            out.write(block)
    return replace(upload, path=path)
