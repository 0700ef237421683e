"""Plans every column of a table. They are planned together, since one may settle another's decimal mark."""

from collections import Counter

import pyarrow as pa

from webapp.errors import quoted
from webapp.tables.columns import caveats, types
from webapp.tables.columns.cell_sample import CellSample
from webapp.tables.columns.plans import Plan, Rules, UnreadableCells
from webapp.tables.values import units


def plan(names: list[str], cells: list[pa.Array], rules: Rules) -> list[Plan]:
    """One plan for each column, from some of its cells."""
    samples = [CellSample(name, cells[at], rules, at in rules.true_numbers) for at, name in enumerate(names)]
    beside_points = any(sample.seen.point > len(sample.cells) / 2 for sample in samples)
    plans = [types.decide(sample, rules, beside_points) for sample in samples]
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
        plan.words_are_missing |= sample.given == "number" and (not declared or sample.words > 0)
        plan.note = plan.note or caveats.find(sample, plan, rules, alone=written[","] == 1)
    return plans


def _decimal(sample: CellSample, shared: str | None, rules: Rules) -> str | None:
    """The user's choice, or the column's own evidence, or the other columns', or else the training file's."""
    if sample.unit in units.TIMES or (sample.true_numbers and not sample.seen.comma):
        return "." if sample.seen.point or sample.seen.two_readings else None
    mark = rules.options.decimal or sample.seen.mark or shared or _training_mark(sample, rules.delimiter)
    doubtful = sample.seen.two_readings
    used = rules.known is None or sample.known
    trained_on_commas = sample.known and sample.known.decimal == ","
    if used and not mark and doubtful and ("," in doubtful or rules.delimiter == ";" or trained_on_commas):
        raise UnreadableCells(
            f"In the column {quoted(sample.name)}, {quoted(doubtful)} could be a decimal or a number "
            "in the thousands, and nothing else in the file settles it.",
            "Choose the decimal mark.",
            field="decimal",
        )
    return mark


def _training_mark(sample: CellSample, delimiter: str) -> str | None:
    """The training file's decimal mark, unless this file's separator speaks against it."""
    mark = sample.known.decimal if sample.known else None
    if mark == "," == delimiter or (mark == "." and delimiter == ";" and "," in (sample.seen.two_readings or "")):
        return None
    return mark
