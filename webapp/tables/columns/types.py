"""Decides the type of a column from a sample of its cells."""

import pyarrow.compute as pc

from webapp.errors import quoted
from webapp.tables.columns.cell_sample import CellSample
from webapp.tables.columns.plans import Plan, Rules
from webapp.tables.values import codes, dates, marks, numbers, units

FEW_VALUES = 10


def decide(sample: CellSample, rules: Rules, beside_points: bool) -> Plan:
    """The first reading that fits, from the surest to the most general."""
    return (
        _as_told(sample)
        or _as_dates(sample)
        or _as_ticks(sample, rules, beside_points)
        or _as_codes(sample)
        or _as_numbers(sample)
        or _as_quantities(sample)
        or _as_mixed(sample)
        or _as_words(sample, rules)
    )


def _as_told(sample: CellSample) -> Plan | None:
    """By the training file, or by the user."""
    if sample.known:
        sample.adopt(sample.known.unit)
        return sample.known.model_copy(update={"marks": sample.marks})
    if sample.given is None:
        return None
    if sample.given == "number" and sample.words:
        sample.adopt(units.commonest(sample.cells))
    return sample.as_type("category" if sample.given == "string" else sample.given)


def _as_dates(sample: CellSample) -> Plan | None:
    return sample.as_type("date") if sample.words and dates.are_dates(sample.cells) else None


def _as_ticks(sample: CellSample, rules: Rules, beside_points: bool) -> Plan | None:
    if rules.options.decimal == "," or not (sample.words or sample.seen.comma):
        return None
    if not codes.are_ticks(sample.cells, rules.delimiter, beside_points):
        return None
    example = quoted(next(cell for cell in sample.cells.to_pylist() if "," in cell))
    return sample.as_type(
        "category", f"is read as lists of choices. If {example} is one number, set its type to number."
    )


def _as_codes(sample: CellSample) -> Plan | None:
    if sample.words or sample.true_numbers or not codes.may_be(sample.cells):
        return None
    reason = codes.reason(sample.name, sample.cells, sample.counts)
    if not reason:
        return None
    return sample.as_type("category", f"is read as codes, {reason}. If they are measurements, set its type to number.")


def _as_numbers(sample: CellSample) -> Plan | None:
    """Varied numbers may have a few words among them, which are then refused by line."""
    cells = sample.cells
    words = sample.words
    if words:
        varied = sample.seen.point or sample.seen.comma or sample.distinct > FEW_VALUES + min(words, 5)
        few_words = words <= max(2, len(cells) / 10) and words < sample.seen.numbers / 2
        if not (varied and few_words):
            return None
    if len(cells) and not pc.ends_with(cells, "%").false_count:
        sample.adopt(units.PERCENT)
    return sample.as_type("number")


def _as_quantities(sample: CellSample) -> Plan | None:
    """Numbers with a unit."""
    if sample.distinct <= min(FEW_VALUES, max(4, len(sample.cells) / 2)):
        return None
    unit = units.commonest(sample.cells)
    if not unit:
        return None
    other = _not_in(unit, sample)
    if other is None:
        sample.adopt(unit)
        return sample.as_type("number")
    if sample.distinct <= codes.FEW:
        return sample.as_type("category")
    fault = f"is not read as numbers, since it is not all in {unit}: it has {quoted(other)}."
    way_out = f"Set its type to number to read those in {unit}, and the rest as missing."
    return sample.as_type("category", f"{fault} {way_out}")


def _as_mixed(sample: CellSample) -> Plan | None:
    """Words, with enough numbers among them that the user may have meant a number column."""
    if sample.seen.numbers <= len(sample.cells) / 5:
        return None
    word = next((cell for cell in sample.cells.to_pylist() if not numbers.is_number(cell)), None)
    if word is None:
        return sample.as_type("number")
    fault = f"mixes numbers with words such as {quoted(word)}, so it is not read as numbers."
    return sample.as_type("category", f"{fault} Set its type to number to read the words as missing.")


def _as_words(sample: CellSample, rules: Rules) -> Plan:
    found = sample.as_type("category")
    na_is_a_mark = rules.quotes_words or "NA" in rules.options.missing_in.get(sample.name, [])
    if not na_is_a_mark and marks.na_is_a_code(sample.counts, sample.marks):
        found.marks = [mark for mark in sample.marks if mark != "NA"]
    return found


def _not_in(unit: str, sample: CellSample) -> str | None:
    """A cell that is not a number in this unit."""
    bare = sample.in_unit(unit)
    if numbers.count_marks(bare).numbers < len(bare):
        return str(next((cell for cell in bare.to_pylist() if not numbers.is_number(cell)), bare[0]))
    if sample.seen.numbers and units.is_needed(unit):
        return next(filter(numbers.is_number, sample.cells.to_pylist()), None)
    return None
