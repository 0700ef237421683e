"""Which differently typed values are the same category."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping

from webapp.tables import numbers

SHORT_YES_NO = {"no", "ja", "si", "sí"}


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


class Vocabulary:
    """Finds values from another file or a request among known ones, however they were typed."""

    def __init__(self, known: Iterable[str], fold_case: bool | None = None, exact: bool = False) -> None:
        self._exact, self._fold_case = {value: at for at, value in enumerate(known)}, fold_case
        self._by_key = {} if exact else {key(value, fold_case): at for value, at in self._exact.items()}

    def find(self, value: str) -> int:
        """The value's position, or -1."""
        return self._exact[value] if value in self._exact else self._by_key.get(key(value, self._fold_case), -1)


def in_order(labels: Iterable[str]) -> list[str]:
    """Sorted, as numbers where all are numbers."""
    ordered = sorted(labels)
    if all(re.match(numbers.GRAMMARS[None], label) and label.isascii() for label in ordered):
        return sorted(ordered, key=lambda label: float(re.sub("[ ']", "", label)))
    return ordered
