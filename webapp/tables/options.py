"""What a user can say about how a file should be read."""

from collections.abc import Iterable
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

ColumnType = Literal["number", "category", "date", "text"]
MISSING = ["NA", "N/A", "n/a", "?", "NaN", "nan", "NULL", "null", "#N/A"]
SPACES = "spaces"
LIBSVM = "libsvm"
Marks = Annotated[list[Annotated[str, Field(max_length=100)]], Field(max_length=100)]


class ReadOptions(BaseModel):
    """Whatever is left out is worked out from the file."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    sheet: str | None = Field(None, max_length=300, description="A workbook's sheet, or a file in a ZIP archive.")
    encoding: str | None = Field(None, max_length=40, description="A Python codec name, such as `cp1251`.")
    delimiter: str | None = Field(None, description="One character, `tab`, `spaces` or `libsvm`.")
    decimal: Literal[".", ","] | None = None
    header: bool | None = Field(None, description="Whether the table's first line holds column names.")
    skip_rows: int | None = Field(None, ge=0, le=10_000, description="Lines above the table.")
    skip_under_header: int | None = Field(None, ge=0, le=20, description="Further rows of the header, such as units.")
    skip_bad_lines: bool = Field(False, description="Leave out lines of the wrong width, or with an unclosed quote.")
    ignore_lines: list[Annotated[int, Field(ge=1, le=10**9)]] = Field(
        [], max_length=1000, description="Lines of the file to leave out, counted from 1."
    )
    missing: Marks = Field(MISSING, description="What marks a missing value, besides a blank.")
    missing_in: dict[str, Marks] = Field({}, description="Further marks, for single columns.")
    fold_case: bool | None = Field(
        None, description="Merge values that differ only in case. By default, all but codes of one or two letters."
    )
    types: dict[str, ColumnType | Literal["string"]] = Field(
        {}, description="Column types. `number` reads any words as missing; `string` is `category` or `text`, as fits."
    )
    keep_totals: bool = Field(False, description="Keep a last row that looks like a row of totals.")

    def declares(self, names: Iterable[str]) -> bool:
        """Whether the header and every column's type are given, as for a DataFrame. Then every row is data."""
        return bool(self.header) and self.types.keys() >= set(names)

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str | None) -> str | None:
        try:
            b"text".decode(name or "utf-8", "replace")
        except (LookupError, ValueError):
            raise ValueError("not a known text encoding. Try utf-8, cp1252, cp1251 or gb18030") from None
        return name or None

    @field_validator("delimiter")
    @classmethod
    def _known_delimiter(cls, delimiter: str | None) -> str | None:
        delimiter = {"tab": "\t", "\\t": "\t", " ": SPACES}.get(delimiter or "", delimiter)
        if delimiter in (None, SPACES, LIBSVM, "\t") or (
            len(delimiter) == 1 and delimiter != '"' and " " < delimiter <= "~"
        ):
            return delimiter
        raise ValueError("give one character, or tab, spaces or libsvm")
