"""Which differently typed values are the same category."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

import pyarrow as pa
import pyarrow.compute as pc

from webapp.tables.values import numbers

UNKNOWN = -1
SHORT_YES_NO = {"no", "ja", "si", "sí"}
TRUTH = dict.fromkeys(["1", "true", "t", "yes", "y", "wahr", "ja", "vrai", "oui", "verdadero", "sí", "si"], "1")
TRUTH |= dict.fromkeys(["0", "false", "f", "no", "n", "falsch", "nein", "faux", "non", "falso"], "0")


def key(value: str, fold_case: bool | None = None) -> str:
    """Equal for two spellings of one value. Short codes keep their case, as in the genotypes Aa and aa."""
    value = re.sub(r"^\+?(-?\d+)(?:\.0*)?$", r"\1", " ".join(unicodedata.normalize("NFKC", value).split()))
    folded = value.casefold()
    if fold_case is None:
        fold_case = folded in SHORT_YES_NO or sum(map(str.isalpha, value)) >= 3
    return folded if fold_case else value


def variants(counts: Mapping[str, int], fold_case: bool | None) -> list[list[str]]:
    """The groups of spellings that are one value, each with its commonest spelling first."""
    groups = defaultdict(list)
    for value in sorted(counts, key=lambda value: (-counts[value], value)):
        groups[key(value, fold_case)].append(value)
    return [group for group in groups.values() if len(group) > 1]


def truth_as_digits(cells: pa.Array) -> pa.Array:
    """Trimmed cells, with 1 and 0 in place of the words for true and false."""
    words = pc.index_in(pc.utf8_lower(cells), pa.array(list(TRUTH)))
    return pc.coalesce(pa.array(list(TRUTH.values())).take(words), cells)


def _as_number(value: str) -> float | None:
    value = value.strip().removesuffix("%")
    return float(value.replace(",", ".")) if re.fullmatch(r"[+-]?[0-9]{1,15}([.,][0-9]+)?", value) else None


def _as_truth(value: str) -> str | None:
    return TRUTH.get(key(value, fold_case=True))


class Vocabulary:
    """Finds values from another file or a request among known ones, however they were typed.

    Failing a match in spelling, 7 finds 07, and true finds yes or 1, if only one known value has that meaning.
    """

    def __init__(self, known: Iterable[str], fold_case: bool | None = None, exact: bool = False) -> None:
        self._exact = {value: at for at, value in enumerate(known)}
        self._fold_case = fold_case
        loose = {} if exact else self._exact
        self._by_key = {key(value, fold_case): at for value, at in loose.items()}
        self._by_number = _unambiguous((_as_number(value), at) for value, at in loose.items())
        # F and 1 are false and true only where every value is; among others they are female and a grade.
        all_truths = all(map(_as_truth, loose))
        self._by_truth = _unambiguous(
            (_as_truth(value), at) for value, at in loose.items() if all_truths or value[1:].isalpha()
        )

    def find(self, value: str) -> int:
        """The value's position, or `UNKNOWN`."""
        if value in self._exact:
            return self._exact[value]
        found = (
            self._by_key.get(key(value, self._fold_case)),
            self._by_number.get(_as_number(value)),
            self._by_truth.get(_as_truth(value)),
        )
        return next((at for at in found if at is not None), UNKNOWN)


def _unambiguous(meanings: Iterable[tuple[object, int]]) -> dict[object, int]:
    pairs = [pair for pair in meanings if pair[0] is not None]
    uses = Counter(meaning for meaning, _ in pairs)
    return {meaning: at for meaning, at in pairs if uses[meaning] == 1}


def in_order(labels: Iterable[str]) -> list[str]:
    """Sorted, as numbers where all are numbers."""
    ordered = sorted(labels)
    if all(re.match(numbers.GRAMMARS[None], label) and label.isascii() for label in ordered):
        return sorted(ordered, key=lambda label: float(re.sub("[ ']", "", label)))
    return ordered
