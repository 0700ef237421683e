"""Tells codes that are made of digits from measurements. A code's spelling is part of it."""

import math
import re
from collections import Counter, defaultdict

import pyarrow as pa
import pyarrow.compute as pc

from webapp.errors import quoted
from webapp.tables.values import spelling

FEW = 20
LONG_KEY = r"^(0\d{8,}|\d{16,})$"  # a phone number, or more digits than a float keeps
CODE_NAME = re.compile(r"(^|[\W_])(zip|postal|plz|icd|fips|version|id$)|(?<!of[ _])code$", re.IGNORECASE)
PLAIN = re.compile(r"-?[0-9]+(\.[0-9]+)?")
LIST = r"^\d{1,2}(, ?\d{1,2})*$"


def may_be(cells: pa.Array) -> bool:
    """Whether any of some numbers has digits that a float would lose."""
    return bool(pc.match_substring_regex(cells, r"^0\d|\.\d+0$|^\d{16}").true_count)


def reason(name: str, cells: pa.Array, counts: Counter[str]) -> str:
    """Why a column of numbers is to be read as codes; "" if it is not. `counts` are of its first spellings."""
    if pc.match_substring_regex(cells, LONG_KEY).true_count and not any("." in cell for cell in counts):
        return "to keep all its digits"
    plain = {cell: count for cell, count in counts.items() if PLAIN.fullmatch(cell)}
    if len(plain) < len(counts):
        return ""
    named = bool(CODE_NAME.search(name))
    few = len(counts) <= FEW
    padded = [cell for cell in plain if re.match(r"0\d", cell)]
    if (named or few or padded) and (twins := _twins(plain)):
        return f"since it has both {quoted(twins[0])} and {quoted(twins[1])}"
    if padded and (named or (max(map(len, padded)) > 2 and (few or _are_scattered(counts)))):
        return "to keep its leading zeros"
    return ""


def _twins(counts: dict[str, int]) -> list[str]:
    """Two spellings of one number that both recur, such as 250.1 and 250.10. 1 and 1.0 are not two."""
    spellings: dict[float, dict[str, str]] = defaultdict(dict)
    for cell, count in counts.items():
        if count > 1:
            spellings[float(cell)][spelling.key(cell)] = cell
    return next((sorted(found.values()) for found in spellings.values() if len(found) > 1), [])


def _are_scattered(counts: Counter[str]) -> bool:
    """Codes repeat, and leave most of their range unused; measurements that repeat fill it."""
    if any("." in cell for cell in counts) or len(counts) > counts.total() / 2:
        return False
    values = [int(cell) for cell in counts]
    return (max(values) - min(values)) // (math.gcd(*values) or 1) > FEW * len(values)


def are_ticks(cells: pa.Array, delimiter: str, beside_points: bool) -> bool:
    """Whether cells such as 1,3 list the boxes that were ticked, rather than have a decimal comma.

    `beside_points` says that the file's other numbers have a decimal point.
    """
    if pc.match_substring_regex(cells, LIST).false_count:
        return False
    lists = [re.findall(r"\d+", cell) for cell in pc.unique(cells).to_pylist() if "," in cell]
    if any(len(parts) > 2 for parts in lists):
        return True
    if not lists or not (delimiter == "," or beside_points):
        return False
    if any(part.startswith("0") or int(part) > FEW for parts in lists for part in parts):
        return False
    rising = all(int(first) < int(second) for first, second in lists)
    halves = len(lists) > 1 and all(second == "5" for _, second in lists)
    return rising and not halves and (beside_points or any("," not in cell for cell in cells.to_pylist()))
