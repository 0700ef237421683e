"""Types and describes columns of text cells. It needs no file, so a stream's first batch is read as an upload is."""

from collections import Counter
from collections.abc import Callable

import pyarrow as pa

from webapp.errors import counted, quoted
from webapp.tables.columns import planning
from webapp.tables.columns.column import Column
from webapp.tables.columns.description import describe_column
from webapp.tables.columns.plans import Rules, UnreadableCells
from webapp.tables.columns.tally import Tally
from webapp.tables.values import codes, marks

SAMPLED_CELLS = 200_000
COPIES_OF_A_LATE_VALUE = 3
COLUMNS_NAMED = 5


class Profile:
    """The plans come from `samples`; every block then goes through `convert`."""

    def __init__(self, names: list[str], samples: list[pa.Array], rules: Rules) -> None:
        self.names = names
        self.samples = samples
        self.rules = rules
        self.plans = planning.plan(names, samples, rules)
        wanted = [at for at, name in enumerate(names) if rules.known is None or name in rules.known]
        self.tallies = {at: Tally(self.plans[at], len(names)) for at in wanted}
        """By position, for each column that is converted."""

    @classmethod
    def from_first(cls, names: list[str], block: list[pa.Array], rules: Rules) -> "Profile":
        """With the start of the first block as its sample."""
        rows = max(200, min(5000, SAMPLED_CELLS // len(names)))
        return cls(names, [cells[:rows] for cells in block], rules)

    def convert(self, block: list[pa.Array]) -> dict[str, pa.Array]:
        """The typed values of a block, by column. They are added to the tallies."""
        return {self.names[at]: tally.convert(block[at]) for at, tally in self.tallies.items()}

    def revised(self) -> "Profile | None":
        """A fresh profile, if cells beyond the sample call for other plans."""
        samples = list(self.samples)
        for at, tally in self.tallies.items():
            if tally.rows > len(samples[at]) and (late := _late_cells(tally, samples[at])):
                samples[at] = pa.concat_arrays([samples[at], pa.array(late, pa.string())])
        if all(new is old for new, old in zip(samples, self.samples, strict=True)):
            return None
        fresh = Profile(self.names, samples, self.rules)
        if all(new.reads_like(old) for new, old in zip(fresh.plans, self.plans, strict=True)):
            self.plans = fresh.plans  # for their notes
            return None
        return fresh

    def refuse_strays(self, places: Callable[[list[int]], list[str]]) -> None:
        """Name every number column that has words in it. `places` says where rows, counted from 0, are."""
        found = {}
        for at, tally in self.tallies.items():
            if tally.strays and not tally.plan.words_are_missing:
                found[self.names[at]] = tally
        if not found:
            return
        first_places = places([tally.strays[0].row for tally in found.values()])
        sentences = {}
        for (name, tally), place in zip(found.items(), first_places, strict=True):
            others = f", and {counted(tally.stray_count - 1, 'more cell')} like it" if tally.stray_count > 1 else ""
            word = quoted(tally.strays[0].cell)
            sentences[name] = f"The column {quoted(name)} holds numbers, but {place} has {word}{others}."
        told = list(sentences.values())[:COLUMNS_NAMED]
        if len(found) > COLUMNS_NAMED:
            told.append(f"Likewise in {counted(len(found) - COLUMNS_NAMED, 'more column')}.")
        advice = "Correct that, or set the column's type to number to read words as missing."
        error = UnreadableCells(" ".join(told), advice)
        error.fields = {f"types.{name}": [sentence] for name, sentence in sentences.items()}
        raise error

    def describe(self, width: int | None = None, row_names: bool = False) -> tuple[list[Column], list[str]]:
        """The first `width` columns, and what the user should be told about them."""
        described: list[Column] = []
        notes: list[str] = []
        absent = Counter[str]()
        for at, tally in list(self.tallies.items())[:width]:
            name = self.names[at]
            sample = marks.present(self.samples[at], [])
            column, own_notes = describe_column(name, row_names and at == 0, tally, sample, self.rules.options)
            described.append(column)
            notes += filter(None, [self.plans[at].note, *own_notes])
            if tally.strays:
                notes.append(f"In {quoted(name)}, words are read as missing: {counted(tally.stray_count, 'cell')}.")
            absent += tally.marks
        if absent.keys() - {""}:
            told = (f"{quoted(mark) if mark else 'blank'} ({count:,})" for mark, count in absent.most_common(12))
            notes.append(f"Read as missing: {', '.join(told)}.")
        return described, notes


def _late_cells(tally: Tally, sample: pa.Array) -> list[str]:
    """Cells from beyond the sample that might change a column's plan."""
    late = [cell for row, cell in tally.strays if row >= len(sample)]
    if tally.plan.type == "number" and tally.spellings and codes.may_be(pa.array(list(tally.spellings))):
        sampled = Counter(cell.strip() for cell in sample.to_pylist())
        for cell, count in tally.spellings.items():
            late += [cell] * (min(count, COPIES_OF_A_LATE_VALUE) - sampled[cell])
    return late
