"""Excel and OpenDocument workbooks, by calamine."""

from collections.abc import Iterator
from datetime import timedelta
from itertools import islice
from typing import Any

import python_calamine as calamine

from webapp.errors import Unreadable, listed, quoted
from webapp.tables.formats.source import SheetNeeded, Source, Upload, require_shape
from webapp.tables.values import numbers

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
TABLE_ROWS = 10  # a sheet with fewer is passed over for a later one, since a cover sheet has a few


def convert(upload: Upload) -> Source:
    """The chosen sheet, or the first with a table. A line of the CSV is a row of the sheet."""
    try:
        with upload.path.open("rb") as content, calamine.CalamineWorkbook.from_filelike(content) as book:
            sheet = _chosen(book, upload.options.sheet)
            names = book.sheet_names
    except calamine.PasswordError:
        raise Unreadable("The workbook has a password. Save a copy without one.") from None
    except calamine.CalamineError as error:
        raise Unreadable(f"The workbook cannot be opened ({error}). Save the sheet as CSV.") from None
    require_shape(sheet.height, sheet.width)
    true_numbers: set[int] = set()

    def rows() -> Iterator[list[Any]]:
        for row in sheet.iter_rows(preserve_errors=True):
            true_numbers.update(at for at, cell in enumerate(row) if type(cell) is float)
            yield [_as_shown(cell) for cell in row]

    path = upload.write_rows(rows())
    notes = []
    if len(names) > 1 and upload.options.sheet is None:
        others = listed(name for name in names if name != sheet.name)
        notes.append(f"Read the sheet {quoted(sheet.name)}. The workbook also has {others}.")
    return Source(
        path,
        upload.as_csv(),
        "workbook",
        marked=True,
        true_numbers=frozenset(true_numbers),
        sheets=names,
        sheet=sheet.name,
        notes=notes,
    )


def _chosen(book: calamine.CalamineWorkbook, name: str | None) -> calamine.CalamineSheet:
    if name is not None:
        if name not in book.sheet_names:
            raise SheetNeeded(f"There is no sheet {quoted(name)}. It has {listed(book.sheet_names)}.", book.sheet_names)
        return book.get_sheet_by_name(name, load_merged_cells=False)
    best = None
    most = -1
    for each in book.sheets_metadata:
        if each.typ == calamine.SheetTypeEnum.WorkSheet and each.visible == calamine.SheetVisibleEnum.Visible:
            sheet = book.get_sheet_by_name(each.name, load_merged_cells=False)
            rows = sum(len(row) - row.count("") > 1 for row in islice(sheet.iter_rows(), 100))
            if rows >= TABLE_ROWS:
                return sheet
            if rows > most:
                best = sheet
                most = rows
    if best is None:
        raise SheetNeeded("The workbook has no visible sheet. Choose one to read.", book.sheet_names)
    return best


def _as_shown(cell: Any) -> Any:
    """Dates and times print themselves in ISO form."""
    if isinstance(cell, float):
        return numbers.label(cell)
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(round(abs(cell.total_seconds())), 60)
        return f"{'-' if cell.days < 0 else ''}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return cell.value if isinstance(cell, calamine.CellError) else cell
