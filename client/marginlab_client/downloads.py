"""From a prediction's download, which is in the dialect of the user's own file, to a DataFrame."""

import csv
import io
from typing import Any

import pandas as pd

from marginlab_client import frames

PLAIN_CSV: dict[str, Any] = {
    "encoding": "utf-8",
    "delimiter": ",",
    "decimal": ".",
    "quoting": True,
    "header": True,
    "skip_rows": 0,
    "added": {"prediction": "prediction"},
}


def as_frame(content: bytes, form: dict[str, Any]) -> pd.DataFrame:
    """The rows that have an answer. `form` is the prediction's `written`."""
    rows = _split(content.decode(form["encoding"]).removeprefix("\ufeff"), form)
    names = rows.pop(0) if form["header"] else list(form["added"].values())
    width = max(map(len, rows))
    unnamed = [f"column {at + 1}" for at in range(width - len(names))]
    names = (unnamed + names)[-width:]
    answered = [row for row in rows if len(row) == width and row[-1]]
    regular = io.StringIO()
    csv.writer(regular).writerows([names, *answered])
    regular.seek(0)
    as_text = dict.fromkeys([*_with_leading_zeros(names, rows), form["added"]["prediction"]], str)
    return pd.read_csv(
        regular, decimal=form["decimal"], dtype=as_text, keep_default_na=False, na_values=["", frames.MISSING]
    )


def _split(text: str, form: dict[str, Any]) -> list[list[str]]:
    lines = list(io.StringIO(text, newline=""))[form["skip_rows"] :]
    delimiter = form["delimiter"]
    if delimiter == "spaces":
        lines = [line.replace("\t", " ").strip() + "\n" for line in lines]
        delimiter = " "
    quote = '"' if form["quoting"] else None
    return list(csv.reader(lines, delimiter=delimiter, quotechar=quote, skipinitialspace=True))


def _with_leading_zeros(names: list[str], rows: list[list[str]]) -> set[str]:
    """The columns that would lose digits as numbers."""
    cells = (named for row in rows for named in zip(names, row, strict=False))
    return {name for name, cell in cells if cell[:1] == "0" and cell[1:2].isdigit()}
