"""Tells an identifier that repeats from an ordinary category, and numbers the rows of each group."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from webapp.tables.columns.column import Column, Grouping, Stem
from webapp.tables.structure import names
from webapp.tables.table import Table

SURVEYED_ROWS = 200_000
COMPARED_ROWS = 10_000
FIRST_LOOK_ROWS = 2000
FEWEST_GROUPS = 5
MANY_GROUPS = 20  # fewer values are a category, unless the name says otherwise
# The share of rows that must have a value in common with another.
REPEATS_IF_NAMED = 0.05
REPEATS_OF_A_STEM = 0.25
REPEATS_OF_A_CODE = 0.5
ROWS_FOR_EACH_ENDING = 4  # the 1 of S01_1 recurs, where the end of a random code does not
LEAST_LIKENESS = 0.7
FEWEST_COMPARED_COLUMNS = 3
COMPARED_COLUMNS = 20
MOSTLY = 0.95
MOST_CHANGES = 0.4  # between two rows of a group, beside any two rows

EXTENSION = r"(?:\.[A-Za-z]\w{1,3})?$"
STEMS: dict[Stem, str] = {
    "counter": r"^(?P<stem>.+)[_./#:-](?P<ending>[A-Za-z]{0,10}\d{1,6}|[A-Za-z])" + EXTENSION,
    "word": r"^(?P<stem>.*\d)[_./#:-]?(?P<ending>[A-Za-z]{1,10})" + EXTENSION,
    "file": r"^(?P<stem>.+)[/\\](?P<ending>[^/\\]+)\.[A-Za-z]\w{1,3}$",
}
SERIAL = re.compile(r"([A-Za-z]{1,10})[_-]?\d{2,}")
HEXADECIMAL = re.compile(r"[0-9a-fA-F-]{12,}")


def grouping_of(table: Table, column: Column) -> Grouping | None:
    """How the column puts rows in groups, if it does."""
    name = names.words(column.name)
    if column.type == "date" or column.is_time or names.KIND.fullmatch(name):
        return None
    if column.distinct is not None and column.distinct < FEWEST_GROUPS:
        return None
    individual = bool(names.INDIVIDUAL.fullmatch(name))
    named = individual or bool(names.IDENTIFIER.fullmatch(name))
    if column.type == "number" and not (named and column.whole):
        return None
    if column.missing > table.rows / 2:
        return None
    if column.type != "number" and (named or column.left_out) and (by_stem := _by_stem(table, column)):
        return by_stem
    if column.distinct == table.rows - column.missing:
        return None
    values = table.head(column.name, SURVEYED_ROWS).drop_null()
    sizes = _sizes(values)
    repeated = _repeated(sizes)
    if len(sizes) < MANY_GROUPS:
        found = individual and len(sizes) >= FEWEST_GROUPS and _are_numbered(values)
    elif named:
        found = True
    elif _are_codes(values):
        found = repeated >= REPEATS_OF_A_CODE
    else:
        found = repeated >= MOSTLY and _rows_are_alike(table, column)
    return Grouping(groups=len(sizes)) if found and repeated >= REPEATS_IF_NAMED else None


def keys(values: pa.Array, column: Column) -> pa.Array:
    """What rows of one group have in common."""
    if not (column.grouping and column.grouping.stem):
        return values
    return pc.coalesce(pc.struct_field(pc.extract_regex(values, STEMS[column.grouping.stem]), "stem"), values)


def numbered(values: pa.Array) -> np.ndarray:
    """Equal values get the same number, from 0 with none skipped. Each missing one gets its own."""
    coded = values.dictionary_encode()
    found = np.array(coded.indices.fill_null(0))
    if values.null_count:
        found[np.array(values.is_null())] = len(coded.dictionary) + np.arange(values.null_count)
    return found


def constant_columns(table: Table, column: Column) -> list[str]:
    """The columns of a few values that seldom change within a group, as a patient's diagnosis does not."""
    row, next_row = _pairs_within_groups(table, column)
    found = []
    for other in table.columns.values():
        if len(row) and len(other.counts or {}) > 1 and other is not column:
            values = numbered(table.head(other.name, COMPARED_ROWS))
            by_chance = 1 - np.sum((np.bincount(values) / len(values)) ** 2)
            if np.mean(values[row] != values[next_row]) <= MOST_CHANGES * by_chance:
                found.append(other.name)
    return found


def _pairs_within_groups(table: Table, column: Column) -> tuple[np.ndarray, np.ndarray]:
    """Random pairs of the first rows, each of one group."""
    groups = numbered(keys(table.head(column.name, COMPARED_ROWS), column))
    shuffled = np.random.default_rng(0).permutation(len(groups))
    order = shuffled[np.argsort(groups[shuffled], kind="stable")]
    same_group = np.diff(groups[order]) == 0
    return order[:-1][same_group], order[1:][same_group]


def _sizes(values: pa.Array) -> np.ndarray:
    return np.array(pc.value_counts(values).field("counts"))


def _repeated(sizes: np.ndarray) -> float:
    return float(sizes[sizes > 1].sum() / max(1, sizes.sum()))


def _by_stem(table: Table, column: Column) -> Grouping | None:
    first = table.head(column.name, FIRST_LOOK_ROWS).drop_null()
    for stem, pattern in STEMS.items():
        if not len(first) or pc.extract_regex(first, pattern).null_count > (1 - MOSTLY) * len(first):
            continue
        parts = pc.extract_regex(pc.unique(table.head(column.name, SURVEYED_ROWS)), pattern).drop_null()
        sizes = _sizes(pc.struct_field(parts, "stem"))
        endings_recur = len(pc.unique(pc.struct_field(parts, "ending"))) * ROWS_FOR_EACH_ENDING <= len(parts)
        if (endings_recur or stem == "file") and len(sizes) >= FEWEST_GROUPS and _repeated(sizes) >= REPEATS_OF_A_STEM:
            return Grouping(groups=len(sizes), stem=stem)
    return None


def _are_numbered(values: pa.Array) -> bool:
    """Subjects 1 to 9 are people, where the subjects "maths" and "art" are categories."""
    return not pa.types.is_string(values.type) or not pc.match_substring_regex(values, r"\d").false_count


def _are_codes(values: pa.Array) -> bool:
    """Serial numbers after one prefix, or hashes."""
    distinct = pc.unique(values[:FIRST_LOOK_ROWS]).to_pylist()
    prefixes = {match and match[1] for match in map(SERIAL.fullmatch, distinct)}
    return (len(prefixes) == 1 and None not in prefixes) or all(map(HEXADECIMAL.fullmatch, distinct))


def _rows_are_alike(table: Table, column: Column) -> bool:
    """Whether its value accounts for most of the variance of most measurements (their intraclass correlation)."""
    measurements = [each for each in table.columns.values() if each.type == "number" and not each.left_out]
    row, next_row = _pairs_within_groups(table, column)
    if not len(row) or len(measurements) < FEWEST_COMPARED_COLUMNS:
        return False
    likeness = []
    for each in measurements[:COMPARED_COLUMNS]:
        ranks = np.array(pc.rank(table.head(each.name, COMPARED_ROWS), tiebreaker="min"), float)
        within = np.mean((ranks[row] - ranks[next_row]) ** 2) / 2
        likeness.append(1 - within / max(ranks.var(), 1))
    return float(np.median(likeness)) >= LEAST_LIKENESS
