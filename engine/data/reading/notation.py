"""What is written around the numbers of a column: a unit, a sign, K and M, or per cent."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.data.reading import cells
from engine.data.schema import ColumnSchema
from engine.data.table import Numbers

PERCENT = "%"

_WITH_UNIT = re.compile(r"(.*\d)\s?([^\W\d_]{1,4}(?:/[^\W\d_]{1,3})?[²³]?|°[CF]?|[^\0-\x7f])")
_WITH_SIGN = re.compile(r"([+-]?)([^\0-\x7f≤≥≈±−–])\s?(-?\d.*)")
_FACTORS = {"k": 1e3, "K": 1e3, "M": 1e6, "mn": 1e6, "bn": 1e9}
_FACTORS_IN_COMPANY = {"m": 1e6, "b": 1e9, "B": 1e9, "T": 1e12}  # Alone: metres, bytes or teslas.
_FEW = 10
_NEAR = math.log(3)


@dataclass(frozen=True)
class Notation:
    unit: str = ""  # after every number
    sign: str = ""  # before every number: a currency that is unknown, or in the wrong encoding
    is_abbreviated: bool = False  # 830K and 1.25M

    @classmethod
    def of(cls, found: Sequence[str], like: ColumnSchema | None) -> Self:
        """A few whole numbers with a letter, such as 1A and 2A, are labels."""
        if not (like or len(found) > _FEW or any(set(cell) & set("., ") for cell in found)):
            return cls()
        units = {_split_unit(cell)[1] for cell in found}
        if like and like.unit and units == {like.unit}:
            return cls(unit=like.unit)
        letters = units - {""}
        is_attached = not any(cell[-2:-1] == " " for cell in found)  # 300 K is in kelvin.
        if letters and letters <= {*_FACTORS, *_FACTORS_IN_COMPANY}:
            is_sure = letters & {*_FACTORS, *(["B"] if like else [])}
            if len(letters) > 1 or (is_sure and (is_attached or "" in units)):
                return cls(is_abbreviated=True)
        if len(units) == 1 and letters:
            return cls(unit=letters.pop())
        signs = {_split_sign(cell)[1] for cell in found}
        return cls(sign=signs.pop()) if len(signs) == 1 else cls()

    def split(self, cell: str) -> tuple[str, float]:
        """The bare number, and what to multiply it by."""
        if self.sign:
            number, sign = _split_sign(cell)
            return number if sign == self.sign else cell, 1.0
        number, unit = _split_unit(cell) if self.unit or self.is_abbreviated else (cell, "")
        if self.is_abbreviated and (factor := _FACTORS.get(unit) or _FACTORS_IN_COMPANY.get(unit)):
            return number, factor
        return number if unit == self.unit else cell, 1.0


def _split_unit(cell: str) -> tuple[str, str]:
    found = _WITH_UNIT.fullmatch(cell)
    has_unit = found and cells.is_number(found[1]) and not cells.is_number(cell)
    return (found[1], found[2]) if found and has_unit else (cell, "")


def _split_sign(cell: str) -> tuple[str, str]:
    found = _WITH_SIGN.fullmatch(cell)
    has_sign = found and cells.is_number(found[3]) and not cells.is_number(cell)
    return (found[1] + found[3], found[2]) if found and has_sign else (cell, "")


def is_percentage(cell: str) -> bool:
    return "%" in cell or "％" in cell


def fitting_factor(values: Numbers, span: tuple[float, float], other: float) -> float | None:
    """1 or the other factor, whichever alone brings the values near to a column of this span.

    20% stands beside numbers from 2 to 30 as 20, and beside 0.02 to 0.3 as 0.2.
    """
    sizes, highest = np.abs(values), max(map(abs, span))
    sizes = sizes[(sizes > 1e-30) & (sizes < 1e30)]
    if not sizes.size or not 1e-30 < highest < 1e30:
        return 1.0
    lowest = max(min(map(abs, span)) if span[0] * span[1] > 0 else 0, highest / 30)
    middle = float(np.quantile(sizes, 0.75))
    fitting = [
        factor
        for factor in (1.0, other)
        if max(math.log(lowest / (middle * factor)), math.log(middle * factor / highest)) < _NEAR
    ]
    return fitting[0] if len(fitting) == 1 else None
