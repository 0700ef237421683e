"""Weka's ARFF, by the copy of liac-arff in scikit-learn. liac-arff has no wheel, and SciPy's reader takes no text."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, count

from webapp.errors import Unreadable
from webapp.tables.columns.column import unique_names
from webapp.tables.formats.source import Source, Upload, require_shape
from webapp.tables.options import MISSING
from webapp.tables.values import numbers

DATE_ATTRIBUTE = re.compile(r"""^(\s*@attribute\s+(?:'[^']*'|"[^"]*"|\S+)\s+)date\b.*""", re.IGNORECASE)
NUMBER_ATTRIBUTE = re.compile(
    r"^(\s*@attribute\s.*\s)(integer|real|numeric)\s*([(\[][^'\"{}]*[)\]])?\s*$", re.IGNORECASE
)
COMMENT_AFTER = re.compile(r"""\s+%[^'",]*$""")


def recognise(text: Source) -> bool:
    """Whether the first line that is not a comment names a relation."""
    lines = (line.strip().lower() for line in text.first_lines(1000))
    return next((line for line in lines if line and not line.startswith("%")), "").startswith("@relation")


def convert(upload: Upload, text: Source) -> Source:
    """A nominal attribute is a category, even if its values are digits."""
    from sklearn.externals import _arff as arff

    numbered = count(1)
    try:
        with text.path.open(encoding="utf-8") as lines:
            relation = arff.ArffDecoder().decode(
                _readable(line for line, _ in zip(lines, numbered, strict=False)), return_type=arff.DENSE_GEN
            )
            names = unique_names([name for name, _ in relation["attributes"]])
            require_shape(0, len(names))
            rows = ([_as_text(value) for value in row] for row in relation["data"])
            path = upload.write_rows(chain([names], rows))
    except (arff.ArffException, ValueError) as error:
        reason = re.sub(r",? (at|in) line -?\d+", "", str(error))[:200].rstrip(".")  # its own count stops at the data
        raise Unreadable(f"The ARFF file cannot be read at line {next(numbered) - 1}. {reason}.") from None
    kinds = [kind for _, kind in relation["attributes"]]
    types = {name: "category" for name, kind in zip(names, kinds, strict=True) if isinstance(kind, list)}
    options = upload.as_named_csv(types=types | upload.options.types)
    if options.missing == MISSING:  # its values are declared, so none is a mark or another's spelling
        options = options.model_copy(update={"missing": ["?"], "fold_case": bool(options.fold_case)})
    true_numbers = frozenset(at for at, kind in enumerate(kinds) if kind == "NUMERIC")
    return replace(text, path=path, options=options, format="arff", true_numbers=true_numbers)


def _readable(lines: Iterator[str]) -> Iterator[str]:
    """The library has no dates, ranges or trailing comments, and would cut the decimals off an `integer`."""
    for line in lines:
        line = DATE_ATTRIBUTE.sub(r"\1string", COMMENT_AFTER.sub("", line.replace("\t", " ")))
        yield NUMBER_ATTRIBUTE.sub(r"\1numeric", line)
        if line.lstrip().lower().startswith("@data"):
            yield from (COMMENT_AFTER.sub("", row) for row in lines)


def _as_text(value: float | str | None) -> str:
    if value is None:
        return "?"
    return numbers.label(value) if isinstance(value, float) else value
