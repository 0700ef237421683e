"""Writes CSV that is safe to open in a spreadsheet."""

import io
from collections.abc import Iterable, Mapping
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from webapp.tables import numbers


def _defused(values: pa.Array) -> pa.Array:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe; numbers stay as they are."""
    if not pa.types.is_string(values.type):
        return values
    formula = pc.match_substring_regex(values, r"^\s*[=+\-@＝＋－＠]|^[\t\r]")
    formula = pc.and_not(formula, pc.match_substring_regex(values, numbers.GRAMMARS[None]))
    return pc.if_else(formula, pc.binary_join_element_wise("'", values, ""), values)


def write_csv(blocks: Iterable[dict[str, pa.Array]], out: IO[bytes]) -> None:
    for at, block in enumerate(blocks):
        header = _defused(pa.array(list(block), pa.string())).to_pylist()
        batch = pa.record_batch([_defused(values) for values in block.values()], header)
        pyarrow.csv.write_csv(batch, out, pyarrow.csv.WriteOptions(include_header=at == 0))


def as_csv(columns: Mapping[str, Any]) -> bytes:
    out = io.BytesIO()
    write_csv([{name: pa.array(values) for name, values in columns.items()}], out)
    return out.getvalue()
