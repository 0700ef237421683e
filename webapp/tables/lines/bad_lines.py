"""The lines of a file that cannot be rows: all are counted, and the first few shown."""

from webapp.errors import Unreadable, counted
from webapp.tables.options import ReadOptions

SHOWN = 5
LONGEST_SHOWN = 120


class BadLines:
    """Collected over a whole file, so that one refusal can name them all."""

    def __init__(self) -> None:
        self.count = 0
        self._numbers: list[int] = []
        self.shown: list[str] = []

    def add(self, line: int, text: str, fault: str) -> None:
        """`fault` completes a sentence that begins with the line's number."""
        self.count += 1
        if self.count <= SHOWN:
            text = text.strip()
            self._numbers.append(line)
            self.shown.append(f"Line {line} {fault}: “{text[:LONGEST_SHOWN]}{'…' if text[LONGEST_SHOWN:] else ''}”.")

    def settle(self, options: ReadOptions) -> list[str]:
        """Refuse the file, unless the user chose to leave such lines out; then give the note that says so."""
        if not self.count:
            return []
        lines = counted(self.count, "line")
        if options.skip_bad_lines:
            more = " and more" if self.count > SHOWN else ""
            return [
                f"Left out {lines} that did not fit the table, as asked: {', '.join(map(str, self._numbers))}{more}."
            ]
        summary = f"{lines} {'does' if self.count == 1 else 'do'} not fit the table."
        advice = "Correct the file, or leave such lines out with skip_bad_lines."
        error = Unreadable(" ".join([summary, *self.shown, advice]))
        error.fields = {"ignore_lines": [summary], "skip_bad_lines": self.shown}
        raise error
