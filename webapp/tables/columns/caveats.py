"""Tells the user what they might not expect of how a number column is read."""

import pyarrow as pa
import pyarrow.compute as pc

from webapp.errors import quoted
from webapp.tables.columns.cell_sample import COUNTED_SPELLINGS, CellSample
from webapp.tables.columns.plans import Plan, Rules
from webapp.tables.values import units


def find(sample: CellSample, plan: Plan, rules: Rules, alone: bool) -> str:
    """One sentence or two, or none. `alone`: only one column has decimal commas."""
    if sample.known:
        return _percent_caveat(sample, sample.known)
    if plan.unit and plan.unit != units.PERCENT:
        return _unit_caveat(sample, plan)
    return _decimal_caveat(sample, plan, rules, alone) or _some_percent_caveat(sample) or _twins_caveat(sample, plan)


def _read_as(sample: CellSample, plan: Plan, cell: str) -> str:
    value = plan.parse(pa.array([cell])).values[0].as_py() or 0
    return f"In {quoted(sample.name)}, {quoted(cell)} is read as {value:.10g}"


def _unit_caveat(sample: CellSample, plan: Plan) -> str:
    example = next((cell for cell in sample.counts if units.of_cell(cell)), None)
    if not example:
        return ""
    return _read_as(sample, plan, example) + (" hours." if plan.unit in units.TIMES else ".")


def _decimal_caveat(sample: CellSample, plan: Plan, rules: Rules, alone: bool) -> str:
    if rules.options.decimal or sample.true_numbers:
        return ""
    doubtful = sample.seen.two_readings
    borrowed = plan.decimal and not sample.seen.mark
    if doubtful and borrowed and (plan.decimal == "," or "," in doubtful):
        return f"{_read_as(sample, plan, doubtful)}, by the other columns' decimal mark."
    if alone and sample.seen.mark == rules.delimiter == ",":
        example = next((cell for cell in sample.counts if "," in cell), None)
        if example:
            return f"{_read_as(sample, plan, example)}. If it is a list of choices, set the column's type to category."
    return ""


def _some_percent_caveat(sample: CellSample) -> str:
    if 0 < pc.ends_with(sample.cells, "%").true_count < len(sample.cells):
        return f"In {quoted(sample.name)}, only some values have a percent sign. All are read as written: 50% as 50."
    return ""


def _twins_caveat(sample: CellSample, plan: Plan) -> str:
    """On two spellings of one number."""
    if sample.distinct > COUNTED_SPELLINGS or sample.true_numbers:
        return ""
    spellings = pc.unique(sample.cells)
    values = plan.parse(spellings).values
    if len(pc.unique(values)) == sample.distinct:
        return ""
    first: dict[float, str] = {}
    for text, value in zip(spellings.to_pylist(), values.to_pylist(), strict=True):
        if value is not None and first.setdefault(value, text) != text:
            return f"In {quoted(sample.name)}, {quoted(first[value])} and {quoted(text)} are read as one number."
    return ""


def _percent_caveat(sample: CellSample, known: Plan) -> str:
    """A workbook stores 90% as 0.9, and a text file writes it as 90%."""
    signs = pc.ends_with(sample.cells, "%").true_count
    if known.unit == units.PERCENT and sample.true_numbers and not signs:
        return (
            f"The training file had {quoted(sample.name)} as percentages, with 90% read as 90. Here 0.9 is read as 0.9."
        )
    if known.unit != units.PERCENT and signs:
        return f"In {quoted(sample.name)}, 90% is read as 90. Check that the training file did not have it as 0.9."
    return ""
