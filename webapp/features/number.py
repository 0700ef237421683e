"""A number, or a date counted in days."""

from datetime import date, timedelta
from typing import Literal, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from solvers.matrix import Array
from webapp.errors import UserError, quoted
from webapp.features.base import Feature, Scaling, Units
from webapp.features.remarks import Remarks
from webapp.tables.columns.column import Column
from webapp.tables.columns.plans import Plan
from webapp.tables.values import dates, marks, numbers
from webapp.tables.values.notation import Notation

LARGEST = 1e100
DAY_ZERO = date(1970, 1, 1)


class NumberFeature(Feature, Notation):
    """Encoded as (value - centre) / scale, with `fill` for a missing value."""

    type: Literal["number"] = "number"
    fill: float
    centre: float = 0.0
    scale: float = 1.0
    date_format: str | None = None
    """If set, values are dates, counted in days since 1970."""

    @classmethod
    def suits(cls, column: Column) -> bool:
        return column.type == "number" or bool(column.date_format)

    @classmethod
    def expected_width(cls, column: Column) -> int:
        return 1

    @classmethod
    def fit(cls, column: Column, values: pa.Array, scaling: Scaling) -> Self:
        blank = cls(name=column.name, fill=0, date_format=column.date_format, **column.notation())
        known = blank._read(values)
        if np.isnan(known).any():
            known = known[~np.isnan(known)]
        if not len(known):
            return blank
        least = float(known.min())
        most = float(known.max())
        fill = least if least == most else float(known.mean())
        units = Units()
        if scaling == "minmax":
            units = Units(centre=(least + most) / 2, scale=(most - least) / 2)
        elif scaling == "standard" and not (least == 0 and most == 1 and np.isin(known, (0, 1)).all()):
            units = Units(centre=fill, scale=float(known.std()) if least < most else 1.0)
        scale = units.scale if units.scale > 1 / LARGEST else 1.0
        return blank.model_copy(update={"fill": fill, "centre": units.centre, "scale": scale})

    @property
    def labels(self) -> list[str]:
        return [self.name]

    @property
    def units(self) -> Units:
        return Units(self.centre, self.scale)

    @property
    def axis_suffix(self) -> str:
        return f" (days since {DAY_ZERO.year})" if self.date_format else ""

    @property
    def has_decimal_comma(self) -> bool:
        return self.decimal == ","

    def plan(self) -> Plan:
        return Plan(type="text" if self.date_format else "number", flag=self._is_flag(), **self.notation())

    def write(self, values: pa.Array, out: Array, remarks: Remarks) -> None:
        known = self._read(values)
        if blanks := int(np.count_nonzero(np.isnan(known))):
            remarks.add(self.name, f"missing, and given the training mean of {self.fill:.4g}", blanks)
            known = np.where(np.isnan(known), self.fill, known)
        out[0] = (known - self.centre) / self.scale

    def typical(self, encoded: Array) -> Array:
        return np.array([np.median(encoded)])

    def reference(self, encoded: Array) -> Array:
        return np.asarray(encoded.mean(axis=0)) if len(np.unique(encoded)) == 2 else self.typical(encoded)

    def levels(self, encoded: Array, most: int) -> Array:
        distinct = np.unique(encoded)
        if len(distinct) <= most:
            return distinct[:, None]
        shares = np.linspace(0.02, 0.98, most)
        found = np.unique(np.quantile(encoded, shares, method="nearest"))
        if len(found) < most // 2:  # most rows have one value
            found = np.unique(np.append(found, np.quantile(distinct, shares[1::2], method="nearest")))
        return found[:, None]

    def ordinals(self, encoded: Array) -> Array:
        return encoded[:, 0]

    def blanks(self, encoded: Array) -> Array:
        return np.asarray(encoded[:, 0] == (self.fill - self.centre) / self.scale)

    def as_text(self, encoded: Array) -> str:
        value = self.centre + self.scale * encoded[0]
        if self.date_format:
            return f"{DAY_ZERO + timedelta(int(value)):{self.date_format}}"
        value = round(value / self.scale, 9) * self.scale  # or a median of 0 comes back as 1e-17
        return f"{value:.7g}".replace(".", self.decimal or ".")

    def shown(self, encoded: Array) -> str:
        text = self.as_text(encoded)
        return f"{text} (or missing)" if self.blanks(encoded[None])[0] else text

    def _is_flag(self) -> bool:
        """Whether it is encoded as a column of 0s and 1s would be."""
        return 0 <= self.fill <= 1 and self.units in ((0, 1), (0.5, 0.5), (self.fill, 1))

    def _read(self, values: pa.Array) -> Array:
        """In the file's units, with NaN where missing."""
        if pa.types.is_string(values.type):
            values = self._parsed(values)
        result = numbers.floats(self.without_codes(values))
        if np.isinf(result).any():
            result = np.where(np.isinf(result), np.nan, result)
        if (result > LARGEST).any() or (result < -LARGEST).any():
            raise UserError(f"The column {quoted(self.name)} has a value beyond ±{LARGEST:g}. Use a larger unit.")
        return result

    def _parsed(self, cells: pa.Array) -> pa.Array:
        if self.date_format:
            cells = marks.present(cells, self.marks + marks.AMONG_NUMBERS)
            values = dates.days(cells, self.date_format)
            strays = pc.indices_nonzero(pc.and_(values.is_null(), cells.is_valid()))
        else:
            values, strays = self.parse(cells, self._is_flag())
        if len(strays) and not self.words_are_missing:
            expected = f"dates like {self.date_format}" if self.date_format else "numbers"
            wrong = quoted(cells[strays[0].as_py()].as_py())
            raise UserError(f"The column {quoted(self.name)} should hold {expected}, but has {wrong}.")
        return values
