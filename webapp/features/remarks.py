"""Counts the cells that needed a rule to be encoded, to tell the user."""

from collections import Counter

from webapp.errors import counted, quoted

MOST_SENTENCES = 8


class Remarks:
    """By column, and by what was done with the cells."""

    def __init__(self) -> None:
        self._cells = Counter[tuple[str, str]]()

    def add(self, column: str, rule: str, cells: int) -> None:
        """`rule` completes a sentence that begins with a count of values."""
        if cells:
            self._cells[column, rule] += cells

    def sentences(self) -> list[str]:
        """The commonest cases, and how many more there are."""
        commonest = self._cells.most_common(MOST_SENTENCES)
        notes = [f"{quoted(column)}: {counted(cells, 'value')} {rule}." for (column, rule), cells in commonest]
        if len(self._cells) > MOST_SENTENCES:
            notes.append(f"Likewise in {counted(len(self._cells) - MOST_SENTENCES, 'more case')}.")
        return notes
