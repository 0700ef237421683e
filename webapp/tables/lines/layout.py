"""Works out a file's separator, where its table starts, its header, and what each line of it is."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from webapp.errors import Unreadable, counted
from webapp.tables.formats.source import require_shape
from webapp.tables.lines import header, records, separator
from webapp.tables.lines.likeness import Likeness
from webapp.tables.lines.records import Dialect, Record
from webapp.tables.options import ReadOptions
from webapp.tables.values import marks, numbers

FEWEST_LINES = 40
MOST_LINES = 1000
SAMPLE_CHARACTERS = 50_000
MOST_LINES_ABOVE = 10_000
SEP_LINE = re.compile(r'"?sep=([\t!#-~])"?[\s,;]*', re.IGNORECASE)


class LineRole(Enum):
    """What a record is to the table."""

    ROW = auto()
    HEADER = auto()
    ASIDE = auto()
    """A title, a further row of the header, a blank line, or one that the user has had ignored."""
    COMMENT = auto()
    REPEAT = auto()
    BAD = auto()


@dataclass(frozen=True)
class Layout:
    """How a file's lines make a table."""

    dialect: Dialect
    skip_rows: int
    headings: list[Record]
    """The row of names, then any further rows of the header. Empty if the table has none."""
    names: list[str]
    """One for each cell of a row; empty where the file gives none."""
    likeness: Likeness
    has_comments: bool
    """Whether a line that begins with # may be a comment."""
    may_repeat: bool
    """Whether a row that equals the header is a repeat of it."""
    quotes_words: bool
    """Whether its words are quoted and NA is not, which is how R says that NA is none."""

    @cached_property
    def lines_above_data(self) -> int:
        """Titles, comments and the whole header."""
        if not self.headings:
            return self.skip_rows
        last = self.headings[-1]
        return last.line + len(re.findall(r"\r\n|\r|\n", last.text.rstrip("\r\n")))

    @property
    def row_names(self) -> bool:
        """Whether the header was one name short, and so was taken to begin at the second column."""
        return bool(self.headings) and len(self.headings[0].cells) < len(self.names) and not self.names[0]

    def role(self, record: Record) -> LineRole:
        """Of any record in the file."""
        cells = record.cells
        width = len(self.names)
        if record.line <= self.lines_above_data:
            return LineRole.HEADER if self.headings and record.line == self.headings[0].line else LineRole.ASIDE
        if not (any(cells) or record.fault):
            return LineRole.ASIDE
        if (
            "#" in record.text
            and self.has_comments
            and _is_marked(record)
            and _is_comment(record, width, self.likeness)
        ):
            return LineRole.COMMENT
        if self.may_repeat and cells in self._heading_cells:
            return LineRole.REPEAT
        if len(cells) == width or (len(cells) > width and not any(cells[width:])):
            return LineRole.ROW
        lacks_an_empty_last = cells and len(cells) == width - 1 and self.headings and not self.names[-1]
        return LineRole.ROW if lacks_an_empty_last else LineRole.BAD

    def fault(self, record: Record) -> str:
        """Why a record is `BAD`. It completes a sentence that begins with the record's line."""
        return record.fault or wrong_width(record, len(self.names))

    @cached_property
    def _heading_cells(self) -> list[list[str]]:
        return [heading.cells for heading in self.headings]


def detect(text: Iterable[str], options: ReadOptions, read_lines: Callable[[], Iterable[str]] | None) -> Layout:
    """From the first lines of the text. If it has quotes anywhere, `read_lines` gives all of it again."""
    lines = _sample(text, options)
    skip = options.skip_rows or 0
    delimiter = options.delimiter
    if lines and (declared := SEP_LINE.fullmatch(lines[0])):
        skip = max(skip, 1)
        delimiter = delimiter or declared[1]

    def split(dialect: Dialect) -> list[Record]:
        return list(records.split(lines, dialect, skip, options.ignore_lines))

    dialect = separator.choose(lambda dialect: _unmarked(_not_blank(split(dialect))), delimiter, read_lines)
    rows = _require_rows(split(dialect))
    width = separator.usual_width(_unmarked(rows))
    require_shape(0, width)
    full = [row for row in rows if len(row.cells) == width]
    has_comments = sum(map(_is_marked, full)) <= len(full) / 2
    if has_comments:
        rows = _without_comments(rows, width, options)

    start = 0 if options.skip_rows is not None else _first_of_table(rows, width, options)
    first, *rest = rows[start:]
    exact = options.declares(first.cells)
    further_rows = (options.skip_under_header or 0) if exact else header.further_rows(rest, width, options)
    further = rest[:further_rows]
    body = rest[further_rows:]
    if options.skip_rows is None:
        first, *further = _after_any_gap([first, *further])

    named = options.header
    if named is None:
        named = header.is_header(first, body, width, options)
        if start and not named:
            _refuse_a_wide_title(rows[start - 1], width)
    names = header.column_names(first, further, body, width) if named else [""] * width
    worded = [name for name in names if name and not numbers.is_number(name)]
    return Layout(
        dialect=dialect,
        skip_rows=first.line - 1,
        headings=[first, *further] if named else [],
        names=names,
        likeness=_likeness(body, width, options),
        has_comments=has_comments and not exact,
        quotes_words=first.text.count('"') >= 2 * len(first.cells) and not any('"NA"' in row.text for row in body),
        may_repeat=bool(worded) and width > 1 and not exact,
    )


def wrong_width(record: Record, width: int) -> str:
    """Completes a sentence that begins with the record's line."""
    return f"has {counted(len(record.cells), 'cell')} where the table has {width}"


def _not_blank(found: list[Record]) -> list[Record]:
    return [record for record in found if any(record.cells)]


def _require_rows(found: list[Record]) -> list[Record]:
    if rows := _not_blank(found):
        return rows
    for record in found:
        if record.fault:
            raise Unreadable(f"Line {record.line} {record.fault}. Correct it.")
    raise Unreadable("The file is empty. Upload a table with one row for each example.")


def _refuse_a_wide_title(above: Record, width: int) -> None:
    """Above a table with no header, such a line may be its header or a row, with a cell too few or too many."""
    if _is_wide(above, width):
        raise Unreadable(f"Line {above.line} {wrong_width(above, width)}. Correct it, or skip it.", field="skip_rows")


def _sample(lines: Iterable[str], options: ReadOptions) -> list[str]:
    sample: list[str] = []
    rows = characters = 0
    for line in lines:
        sample.append(line)
        if len(sample) > (options.skip_rows or 0) and (len(sample) > MOST_LINES_ABOVE or not line.startswith("#")):
            rows += 1
            characters += len(line)
        if rows >= MOST_LINES or (rows >= FEWEST_LINES and characters > SAMPLE_CHARACTERS):
            break
    return sample


def _is_marked(record: Record) -> bool:
    """Whether it begins with # as a comment does, and not as #N/A does."""
    if not record.text.lstrip(" ").startswith("#"):
        return False
    return not (record.cells and len(record.cells) > 1 and re.match(marks.SPREADSHEET_ERROR, record.cells[0]))


def _unmarked(rows: list[Record]) -> list[Record]:
    """The rows that tell the table's shape: comments are left out, unless hardly anything else is there."""
    plain = [row for row in rows if not _is_marked(row)]
    return plain if len(plain) >= min(3, len(rows)) else rows


def _likeness(rows: list[Record], width: int, options: ReadOptions) -> Likeness:
    """From the whole rows that cannot be comments."""
    return Likeness([row.cells for row in rows if len(row.cells) == width and not _is_marked(row)], options.missing)


def _is_comment(record: Record, width: int, likeness: Likeness) -> bool:
    """A marked line with as many cells as a row may be one, such as that of ticket #12."""
    if len(record.cells) != width or (width > 1 and not any(record.cells[1:])):
        return True
    return bool(re.match(r"#+\s", record.text)) and (
        width == 1 or any(match.value > 0 for match in likeness.matches(record.cells))
    )


def _without_comments(rows: list[Record], width: int, options: ReadOptions) -> list[Record]:
    """The last marked line above the rows stays if it is their header, as NumPy and many instruments write it."""
    top = next((at for at, row in enumerate(rows) if not _is_marked(row)), 0)
    likeness = _likeness(rows[top + 1 :], width, options)
    below = [row for row in rows[top:] if not (_is_marked(row) and _is_comment(row, width, likeness))] or rows
    if not top:
        return below
    last = rows[top - 1]
    if last.cells[0] == "#" and len(last.cells) == width + 1:
        last = last._replace(cells=last.cells[1:])
    begins_table = options.skip_rows == last.line - 1 and options.header
    if len(last.cells) == width and (begins_table or not header.is_header(below[0], below[1:], width, options)):
        return below if options.header is False and _is_comment(last, width, likeness) else [last, *below]
    return below


def _after_any_gap(headings: list[Record]) -> list[Record]:
    """Lines that a blank one parts from a whole row of names are a preamble, even if as wide as the table."""
    for at in reversed(range(1, len(headings))):
        above = headings[at - 1]
        row = headings[at]
        if row.line > above.line + above.text.count("\n") and all(row.cells) and len(set(row.cells)) == len(row.cells):
            return headings[at:]
    return headings


def _filled(record: Record) -> int:
    return sum(map(bool, record.cells))


def _is_wide(record: Record, width: int) -> bool:
    return _filled(record) > max(1, width // 2)


def _first_of_table(rows: list[Record], width: int, options: ReadOptions) -> int:
    for at, row in enumerate(rows[:50]):
        below = rows[at + 1 :]
        if len(row.cells) == width - 1 or not _is_wide(row, width):
            # A title padded to the table's width is told from a header or a row by the header below it.
            following = next((k for k, other in enumerate(below[:20]) if _is_wide(other, width)), None)
            if following is not None and header.is_header(
                below[following], below[following + 1 :], width, options, sure=_filled(row) > 1
            ):
                continue
        if len(row.cells) == width or (len(row.cells) > width and not any(row.cells[width:])):
            return at
        if len(row.cells) == width - 1 and _filled(row) > 1:
            return at
    return 0
