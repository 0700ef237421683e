"""The ways in which a solver says no."""

from collections.abc import Iterable, Sequence

OVERFLOW = "The model's numbers overflowed. Scale the features, or use gentler parameters."


class Declined(ValueError):
    """The solver cannot take this problem; the message names one that can."""


class Unavailable(ImportError):
    """A solver's module needs something that is not installed; the message says how to get it."""


class NotSeparable(ValueError):
    """No hard margin exists. `rows` are positions, from 0, of rows that conflict."""

    SHOWN = 8

    def __init__(self, rows: Iterable[int], identical: bool = False) -> None:
        self.rows = sorted(int(row) for row in rows)
        self.identical = identical
        super().__init__(self.rows, identical)

    def renumbered(self, numbers: Sequence[int]) -> "NotSeparable":
        """The same refusal, with each row called by its entry in `numbers`."""
        return NotSeparable((numbers[row] for row in self.rows), self.identical)

    def __str__(self) -> str:
        listed = ", ".join(map(str, self.rows[: self.SHOWN]))
        more = f" and {len(self.rows) - self.SHOWN} more" if len(self.rows) > self.SHOWN else ""
        if self.identical:
            return (
                f"No hard margin separates the classes, with any kernel: rows {listed} have the same features "
                "and different labels. Use a soft margin, which allows mistakes."
            )
        return (
            f"No hard margin separates the classes: rows {listed}{more} conflict. "
            "Use a soft margin, which allows mistakes, or a more flexible kernel."
        )
