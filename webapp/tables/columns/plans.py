"""How a column is to be read, and what that may depend on."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from webapp.errors import Unreadable
from webapp.tables.options import ColumnType, ReadOptions
from webapp.tables.values.notation import Notation


class UnreadableCells(Unreadable):
    """Its `fault` stands apart from the advice, which is for a file."""

    def __init__(self, fault: str, advice: str, field: str | None = None) -> None:
        super().__init__(f"{fault} {advice}", field=field)
        self.fault = fault


class Plan(Notation):
    """How the cells of one column are to be read."""

    type: ColumnType
    """`category` stands for any words; counting them shows whether they are `text`."""
    flag: bool = False
    """Whether it is known to hold only 0 and 1, so that yes and no may stand for them."""
    note: str = ""

    def reads_like(self, other: "Plan") -> bool:
        """Whether both give the same values."""
        return (self.type, self.notation()) == (other.type, other.notation())


@dataclass(frozen=True)
class Rules:
    """What is known of a table, besides its cells."""

    options: ReadOptions = field(default_factory=ReadOptions)
    delimiter: str = ","
    true_numbers: frozenset[int] = frozenset()
    """The columns that came as numbers, not text."""
    known: Mapping[str, Plan] | None = None
    """For a test or prediction file, the columns that the model uses, as its training file had them."""
    quotes_words: bool = False
    """Whether NA would be quoted if it were a word."""
