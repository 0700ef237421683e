"""Decides from a sample of each column how its cells should be read."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

from webapp.errors import Unreadable, quoted
from webapp.tables.options import MISSING, ColumnType, ReadOptions
from webapp.tables.values import codes, dates, marks, numbers, units
from webapp.tables.values.notation import Notation

FEW_VALUES = 10
COUNTED_SPELLINGS = 200


class Plan(Notation):
    type: ColumnType
    """`category` stands for any words; counting them shows whether they are `text`."""
    flag: bool = False
    """Whether it is known to hold only 0 and 1, so that yes and no may stand for them."""
    note: str = ""

    def reads_like(self, other: "Plan") -> bool:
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


class _Sample:
    """Some cells of one column, without the missing ones."""

    def __init__(self, name: str, cells: pa.Array, rules: Rules, true_numbers: bool) -> None:
        options = rules.options
        known = (rules.known or {}).get(name)
        self.name = name
        self.known = known
        self.true_numbers = true_numbers
        self.given = options.types.get(name)
        own = [] if known and options.missing == MISSING else options.missing
        self.marks = list(dict.fromkeys([*(known.marks if known else []), *own, *options.missing_in.get(name, [])]))
        self.cells = marks.present(cells, self.marks + marks.AMONG_NUMBERS).drop_null()
        self.unit: str | None = None
        self.seen = numbers.evidence(self.cells)
        if 0 < self.seen.numbers < len(self.cells):
            self.cells = marks.without_errors(self.cells).drop_null()

    def in_unit(self, unit: str | None) -> pa.Array:
        return marks.present(units.remove(self.cells, unit), self.marks + marks.AMONG_NUMBERS).drop_null()

    def adopt(self, unit: str | None) -> None:
        if unit:
            self.unit, self.seen = unit, numbers.evidence(self.in_unit(unit))

    @cached_property
    def distinct(self) -> int:
        return len(pc.unique(self.cells))

    @cached_property
    def counts(self) -> Counter[str]:
        found = pc.value_counts(self.cells)[: COUNTED_SPELLINGS + 1]
        return Counter(dict(zip(*(part.to_pylist() for part in found.flatten()), strict=True)))


def plan(names: list[str], cells: list[pa.Array], rules: Rules) -> list[Plan]:
    """One plan for each column, from some of its cells."""
    samples = [_Sample(name, cells[at], rules, at in rules.true_numbers) for at, name in enumerate(names)]
    beside_points = any(sample.seen.point > len(sample.cells) / 2 for sample in samples)
    plans = [_type(sample, rules, beside_points) for sample in samples]
    measured = [(sample, plan) for sample, plan in zip(samples, plans, strict=True) if plan.type == "number"]
    written = Counter(
        sample.seen.mark for sample, _ in measured if not sample.true_numbers and sample.unit not in units.TIMES
    )
    del written[None]
    declared = rules.options.declares(names)
    shared = next(iter(written)) if len(written) == 1 else None
    for sample, plan in measured:
        plan.decimal = _decimal(sample, shared, rules)
        plan.unit = sample.unit
        plan.words_are_missing |= sample.given == "number" and (not declared or sample.seen.numbers < len(sample.cells))
        plan.note = plan.note or _caveat(sample, plan, rules, alone=written[","] == 1)
    return plans


def _type(sample: _Sample, rules: Rules, beside_points: bool) -> Plan:
    def typed(kind: ColumnType, note: str = "") -> Plan:
        return Plan(type=kind, marks=sample.marks, note=note and f"{quoted(sample.name)} {note}")

    cells = sample.cells
    seen = sample.seen
    words = len(cells) - seen.numbers
    if sample.known:
        sample.adopt(sample.known.unit)
        return sample.known.model_copy(update={"marks": sample.marks})
    if sample.given:
        sample.adopt(units.commonest(cells) if sample.given == "number" and words else None)
        return typed("category" if sample.given == "string" else sample.given)
    if words and dates.are_dates(cells):
        return typed("date")
    if (
        (words or seen.comma)
        and rules.options.decimal != ","
        and codes.are_ticks(cells, rules.delimiter, beside_points)
    ):
        example = next(cell for cell in cells.to_pylist() if "," in cell)
        return typed(
            "category", f"is read as lists of choices. If {quoted(example)} is one number, set its type to number."
        )
    if (
        not (words or sample.true_numbers)
        and codes.may_be(cells)
        and (reason := codes.reason(sample.name, cells, sample.counts))
    ):
        return typed("category", f"is read as codes, {reason}. If they are measurements, set its type to number.")
    varied = seen.point or seen.comma or sample.distinct > FEW_VALUES + min(words, 5)
    if not words or (varied and words <= max(2, len(cells) / 10) and words < seen.numbers / 2):
        if len(cells) and not pc.ends_with(cells, "%").false_count:
            sample.adopt(units.PERCENT)
        return typed("number")
    if sample.distinct > min(FEW_VALUES, max(4, len(cells) / 2)) and (unit := units.commonest(cells)):
        if (other := _not_in(unit, sample)) is None:
            sample.adopt(unit)
            return typed("number")
        if sample.distinct <= codes.FEW:
            return typed("category")
        way_out = f"Set its type to number to read those in {unit}, and the rest as missing."
        return typed(
            "category", f"is not read as numbers, since it is not all in {unit}: it has {quoted(other)}. {way_out}"
        )
    if seen.numbers > len(cells) / 5:
        if (word := next((cell for cell in cells.to_pylist() if not numbers.is_number(cell)), None)) is None:
            return typed("number")
        way_out = "Set its type to number to read the words as missing."
        return typed(
            "category", f"mixes numbers with words such as {quoted(word)}, so it is not read as numbers. {way_out}"
        )
    found = typed("category")
    na_is_a_mark = rules.quotes_words or "NA" in rules.options.missing_in.get(sample.name, [])
    if not na_is_a_mark and marks.na_is_a_code(sample.counts, sample.marks):
        found.marks = [mark for mark in sample.marks if mark != "NA"]
    return found


def _not_in(unit: str, sample: _Sample) -> str | None:
    """A cell that is not a number in this unit."""
    bare = sample.in_unit(unit)
    if numbers.evidence(bare).numbers < len(bare):
        return str(next((cell for cell in bare.to_pylist() if not numbers.is_number(cell)), bare[0]))
    if sample.seen.numbers and units.is_needed(unit):
        return next(filter(numbers.is_number, sample.cells.to_pylist()), None)
    return None


def _decimal(sample: _Sample, shared: str | None, rules: Rules) -> str | None:
    """The user's choice, or the column's own evidence, or the other columns', or else the training file's."""
    if sample.unit in units.TIMES or (sample.true_numbers and not sample.seen.comma):
        return "." if sample.seen.point or sample.seen.two_readings else None
    mark = rules.options.decimal or sample.seen.mark or shared or _training_mark(sample, rules.delimiter)
    doubtful = sample.seen.two_readings
    used = rules.known is None or sample.known
    trained_on_commas = sample.known and sample.known.decimal == ","
    if used and not mark and doubtful and ("," in doubtful or rules.delimiter == ";" or trained_on_commas):
        raise Unreadable(
            f"In the column {quoted(sample.name)}, {quoted(doubtful)} could be a decimal or a number "
            "in the thousands, and nothing else in the file settles it. Choose the decimal mark.",
            field="decimal",
        )
    return mark


def _training_mark(sample: _Sample, delimiter: str) -> str | None:
    """The training file's decimal mark, unless this file's separator speaks against it."""
    mark = sample.known.decimal if sample.known else None
    if mark == "," == delimiter or (mark == "." and delimiter == ";" and "," in (sample.seen.two_readings or "")):
        return None
    return mark


def _percent_caveat(sample: _Sample, known: Plan) -> str:
    """A workbook stores 90% as 0.9, and a text file writes it as 90%."""
    signs = pc.ends_with(sample.cells, "%").true_count
    if known.unit == units.PERCENT and sample.true_numbers and not signs:
        return (
            f"The training file had {quoted(sample.name)} as percentages, with 90% read as 90. Here 0.9 is read as 0.9."
        )
    if known.unit != units.PERCENT and signs:
        return f"In {quoted(sample.name)}, 90% is read as 90. Check that the training file did not have it as 0.9."
    return ""


def _has_twins(sample: _Sample, plan: Plan) -> bool:
    return len(pc.unique(plan.parse(pc.unique(sample.cells)).values)) < sample.distinct


def _caveat(sample: _Sample, plan: Plan, rules: Rules, alone: bool) -> str:
    """What a reader of the file might not expect of a number column. `alone`: only one column has decimal commas."""
    name = quoted(sample.name)
    seen = sample.seen

    def read_as(cell: str) -> str:
        return f"In {name}, {quoted(cell)} is read as {plan.parse(pa.array([cell])).values[0].as_py() or 0:.10g}"

    if sample.known:
        return _percent_caveat(sample, sample.known)
    if plan.unit and plan.unit != units.PERCENT:
        example = next((cell for cell in sample.counts if units.of_cell(cell)), None)
        return f"{read_as(example)}{' hours' if plan.unit in units.TIMES else ''}." if example else ""
    if not (rules.options.decimal or sample.true_numbers):
        if seen.two_readings and not seen.mark and plan.decimal and (plan.decimal == "," or "," in seen.two_readings):
            return f"{read_as(seen.two_readings)}, by the other columns' decimal mark."
        if (
            alone
            and seen.mark == rules.delimiter == ","
            and (example := next((c for c in sample.counts if "," in c), None))
        ):
            return f"{read_as(example)}. If it is a list of choices, set the column's type to category."
    if 0 < pc.ends_with(sample.cells, "%").true_count < len(sample.cells):
        return f"In {name}, only some values have a percent sign. All are read as written: 50% as 50."
    if sample.distinct <= COUNTED_SPELLINGS and not sample.true_numbers and _has_twins(sample, plan):
        first: dict[float, str] = {}
        for text, value in zip(
            sample.counts, plan.parse(pa.array(list(sample.counts), pa.string())).values.to_pylist(), strict=True
        ):
            if value is not None and first.setdefault(value, text) != text:
                return f"In {name}, {quoted(first[value])} and {quoted(text)} are read as one number."
    return ""
