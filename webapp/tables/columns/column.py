"""What is known of a column, and how columns are named."""

from typing import Literal

import pyarrow as pa
import pyarrow.compute as pc
from pydantic import BaseModel

from webapp.tables.columns.plans import Plan
from webapp.tables.options import ColumnType
from webapp.tables.values import spelling
from webapp.tables.values.notation import Notation

TimeOrder = Literal["rising", "falling"]
Stem = Literal["counter", "word", "file"]


class Grouping(BaseModel):
    """How an identifier that repeats puts rows in groups."""

    groups: int
    """How many there are; in a long table, among its first rows."""
    stem: Stem | None = None
    """If only the start of a value names the group: what follows it, as in `S01_1`, `S01a` or `S01/take.wav`."""
    constant: list[str] = []
    """The columns that have mostly one value in each group."""


class Column(Notation):
    """One column of a table, as reading it found it."""

    name: str
    type: ColumnType
    missing: int
    distinct: int | None = None
    """Unknown when there are very many values."""
    counts: dict[str, int] | None = None
    minimum: float | None = None
    maximum: float | None = None
    whole: bool = False
    histogram: list[int] = []
    left_out: str | None = None
    """Why the column is not a feature unless asked for."""
    spellings: dict[str, str] = {}
    """Other spellings, and the value that each is read as. For numbers, how each is written as a class."""
    maybe_missing: str | None = None
    """A value that was read as it stands, but may be meant as a mark of a missing one."""
    fold_case: bool | None = None
    date_format: str | None = None
    grouping: Grouping | None = None
    is_time: bool = False
    """Whether its values are times that can be put in order."""
    time_order: TimeOrder | None = None
    """Which way the file runs, if it is a log in the order of this column."""

    @property
    def values(self) -> list[str]:
        """The counted values in sorted order, which is the order of classes."""
        return spelling.in_order(self.counts or {})

    def respelled(self, values: pa.Array) -> pa.Array:
        """Some of its values, each in its usual spelling."""
        if not self.spellings or self.type == "number":
            return values
        usual = pa.array(list(self.spellings.values())).take(pc.index_in(values, pa.array(list(self.spellings))))
        return pc.coalesce(usual, values)

    def plan(self) -> Plan:
        """How to read the same column in another file."""
        if self.type != "number":
            return Plan(type="text", marks=self.marks)
        flag = self.whole and {self.minimum, self.maximum} <= {0, 1}
        return Plan(type="number", flag=flag, **self.notation())


def unique_names(names: list[str]) -> list[str]:
    """Tidied, with a blank one numbered by its place and a repeated one by its copy."""
    taken = set(names)
    result = dict[str, None]()
    for at, given in enumerate(names):
        stem = name = " ".join(given.split())[:200] or f"column {at + 1}"
        copy = 1
        while name in result or (name != given and name in taken):
            copy += 1
            name = f"{stem} ({copy})"
        result[name] = None
    return list(result)
