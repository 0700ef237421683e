"""Decides from a sample of each column how its cells should be read."""

from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from webapp.errors import Unreadable, quoted
from webapp.tables import dates, numbers
from webapp.tables.options import ColumnType, ReadOptions

FEW_VALUES = 10
CODE = r"^(0\d{2,}|\d{16,})$"  # a postcode's leading zero or a long key would not survive as a float


@dataclass(frozen=True)
class Plan:
    type: ColumnType
    """`category` stands for any words; counting them shows whether they are `text`."""
    decimal: str | None = None
    note: str = field(default="", compare=False)


def present(cells: pa.Array, missing: list[str]) -> pa.Array:
    """Trimmed, with a null for each blank or mark of a missing value."""
    cells = pc.utf8_trim_whitespace(cells)
    return pc.if_else(pc.is_in(cells, pa.array(["", *missing])), None, cells)


def plan(names: list[str], samples: list[pa.Array], delimiter: str, options: ReadOptions) -> list[Plan]:
    samples = [present(sample, options.missing + numbers.DASHES).drop_null() for sample in samples]
    found = [numbers.evidence(sample) for sample in samples]
    plans = [_type(*column, options) for column in zip(names, samples, found, strict=True)]
    marks = {seen.mark for seen, plan in zip(found, plans, strict=True) if plan.type == "number"} - {None}
    shared = marks.pop() if len(marks) == 1 else None
    for at, seen in enumerate(found):
        if plans[at].type == "number":
            mark = options.decimal or seen.mark or shared
            if not mark and seen.two_readings and ("," in seen.two_readings or delimiter == ";"):
                raise Unreadable(
                    f"In the column {quoted(names[at])}, {quoted(seen.two_readings)} could be a decimal or a number "
                    "in the thousands, and nothing else in the file settles it. Choose the decimal mark.",
                    field="decimal",
                )
            plans[at] = Plan(
                "number",
                mark,
                _caveat(names[at], samples[at], mark, None if options.decimal or seen.mark else seen.two_readings),
            )
    return plans


def _caveat(name: str, sample: pa.Array, mark: str | None, two_readings: str | None) -> str:
    """What a reader of the file might not expect of a number column."""
    if mark and two_readings:
        value = numbers.label(numbers.parse(pa.array([two_readings]), mark)[0].as_py() or 0.0)
        if value != two_readings:
            return f"In {quoted(name)}, {quoted(two_readings)} is read as {value}, by the other columns' decimal mark."
    spellings = pc.unique(sample)
    if 0 < pc.ends_with(spellings, "%").true_count < len(spellings):
        return f"In {quoted(name)}, only some values have a percent sign. All are read as written: 50% as 50."
    if len(spellings) <= 2 * FEW_VALUES:
        first: dict[float, str] = {}
        for text, number in zip(spellings.to_pylist(), numbers.parse(spellings, mark).to_pylist(), strict=True):
            if number is not None and first.setdefault(number, text) != text:
                return f"In {quoted(name)}, {quoted(first[number])} and {quoted(text)} are read as one number."
    return ""


def _type(name: str, sample: pa.Array, seen: numbers.Evidence, options: ReadOptions) -> Plan:
    if given := options.types.get(name):
        return Plan("category" if given == "string" else given)
    if dates.are_dates(sample):
        return Plan("date")
    words = len(sample) - seen.numbers
    if pc.match_substring_regex(sample, CODE).true_count and not (seen.point or seen.comma):
        return Plan("category", note=f"{quoted(name)} is read as codes, to keep its leading zeros or all its digits.")
    measured = seen.point or seen.comma or len(pc.unique(sample)) > FEW_VALUES + min(words, 5)
    if not words or (measured and words <= max(2, len(sample) / 10) and words < seen.numbers / 2):
        return Plan("number")
    if seen.numbers > len(sample) / 5:
        word = next((cell for cell in sample.to_pylist() if not numbers.is_number(cell)), None)
        if word is None:
            return Plan("number")
        return Plan(
            "category",
            note=f"{quoted(name)} mixes numbers with words such as {quoted(word)}, so it is not read as numbers. "
            "Set its type to number to read the words as missing.",
        )
    return Plan("category")
