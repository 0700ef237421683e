"""Counts the cells that needed a rule to be encoded, or that lie far out, to tell the user."""

from collections import Counter

from webapp.errors import counted, quoted

MOST_SENTENCES = 8
Cells = Counter[tuple[str, str]]


class Remarks:
    """By column, and by what is said of the cells."""

    def __init__(self) -> None:
        self._cells = Cells()
        self._doubtful = Cells()

    def add(self, column: str, rule: str, cells: int) -> None:
        """`rule` completes a sentence that begins with a count of values."""
        if cells:
            self._cells[column, rule] += cells

    def warn(self, column: str, doubt: str, cells: int) -> None:
        """The same, for cells whose answers should not be trusted."""
        self._doubtful[column, doubt] += cells

    def warnings(self) -> list[str]:
        """The sentences on those."""
        return _sentences(self._doubtful)

    def sentences(self) -> list[str]:
        """All of them, with the warnings first."""
        return self.warnings() + _sentences(self._cells)


def _sentences(cells: Cells) -> list[str]:
    """The commonest cases, and how many more there are."""
    commonest = cells.most_common(MOST_SENTENCES)
    notes = [f"{quoted(column)}: {counted(count, 'value')} {rule}." for (column, rule), count in commonest]
    if len(cells) > MOST_SENTENCES:
        notes.append(f"Likewise in {counted(len(cells) - MOST_SENTENCES, 'more case')}.")
    return notes
