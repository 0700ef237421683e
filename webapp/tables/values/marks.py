"""What stands for a missing value."""

import re
from collections.abc import Collection

import pyarrow as pa
import pyarrow.compute as pc

from webapp.tables.options import MISSING

_INFINITIES = [sign + word for word in ("inf", "Inf", "INF", "infinity", "Infinity", "∞") for sign in ("", "-", "+")]
AMONG_NUMBERS = ["-", "–", "—", ".", "..", "-nan", "NAN", "1.#INF", "-1.#INF", "-1.#IND", "1.#QNAN", *_INFINITIES]
"""These mark a missing value only in a column of numbers, whatever the user's own marks are."""

_ERRORS = "DIV/0|VALUE|REF|NAME|NUM|NULL|SPILL|CALC|ERROR|WERT|BEZUG|ZAHL|VALEUR|NOM|VALOR|ЗНАЧ|ДЕЛ/0|ССЫЛКА"
SPREADSHEET_ERROR = rf"^#(?:[¡¿]?(?:{_ERRORS})[!?]|N/?[ADV]|Н/Д|##+)$"
"""#DIV/0! and its relatives, which mark a missing value in any column."""

ERROR_AMONG_NUMBERS = r"^(?:#[^\d\s]+(?:0!)?|Err:\d{3})$"
"""The same in any language. Among words, this would take in hashtags."""

SALES_REGIONS = {"EMEA", "APAC", "LATAM"}


def present(cells: pa.Array, marks: list[str]) -> pa.Array:
    """Trimmed, with a null for each blank, mark or spreadsheet error."""
    cells = pc.utf8_trim_whitespace(cells)
    absent = pc.is_in(cells, pa.array(["", *marks]))
    if pc.starts_with(cells, "#").true_count:
        absent = pc.or_(absent, pc.match_substring_regex(cells, SPREADSHEET_ERROR))
    return pc.if_else(absent, None, cells)


def without_errors(cells: pa.Array) -> pa.Array:
    """Trimmed cells of a number column, with a null for each that looks like a spreadsheet's error."""
    return pc.if_else(pc.match_substring_regex(cells, ERROR_AMONG_NUMBERS), None, cells)


def is_absent(cell: str, marks: Collection[str]) -> bool:
    """The same test, for one trimmed cell."""
    return not cell or cell in marks or (cell[0] == "#" and bool(re.match(SPREADSHEET_ERROR, cell)))


def na_is_a_code(values: Collection[str], marks: list[str]) -> bool:
    """Whether NA would be one of a column's values, as beside EU and AS. Not if the user has chosen the marks."""
    if not set(MISSING) <= set(marks) or not all(value.isalpha() and value.isupper() for value in values):
        return False
    return any(
        value in SALES_REGIONS or len(value) == 2 for value in set(values) - {"NO", "SI", "SÍ", "JA", "OK", "UP"}
    )
