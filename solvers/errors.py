"""The ways in which a solver says no."""

from collections.abc import Iterable


class Declined(ValueError):
    """The solver cannot take this problem; the message names one that can."""


class NotSeparable(ValueError):
    """No hard margin exists. `rows` are positions, from 0, of rows that conflict."""

    SHOWN = 8

    def __init__(self, rows: Iterable[int]) -> None:
        self.rows = sorted(int(row) for row in rows)
        super().__init__(self.rows)

    def __str__(self) -> str:
        listed = ", ".join(map(str, self.rows[: self.SHOWN]))
        more = f" and {len(self.rows) - self.SHOWN} more" if len(self.rows) > self.SHOWN else ""
        return (
            f"No hard margin separates the classes: rows {listed}{more} conflict. "
            "Use a soft margin, which allows mistakes, or a more flexible kernel."
        )
