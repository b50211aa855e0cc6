"""What is written around the numbers of a column: a unit, a sign, K and M, or per cent."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.common.numerics import Numbers
from engine.data.reading import cells
from engine.data.schema import ColumnSchema

PERCENT = "%"

_WITH_UNIT = re.compile(r"(.*\d)\s?([^\W\d_]{1,4}(?:/[^\W\d_]{1,3})?[²³]?|°[CF]?|[^\0-\x7f])")
_WITH_SIGN = re.compile(r"([+-]?)([^\0-\x7f≤≥≈±−–])\s?(-?\d.*)")
FACTORS = {"k": 1e3, "K": 1e3, "M": 1e6, "mn": 1e6, "bn": 1e9}
# Beside whole numbers these may as well be metres, bytes or seats.
_DOUBTFUL_FACTORS = {"m": 1e6, "b": 1e9, "B": 1e9, "T": 1e12}
_SURE_FACTOR = re.compile(r"([.,]\d+|[$€£¥]\d+) ?[mbBT]$")
_FEW = 10


@dataclass(frozen=True)
class Notation:
    unit: str = ""  # after every number
    sign: str = ""  # before every number: a currency that is unknown, or in the wrong encoding
    is_abbreviated: bool = False  # 830K beside 1.25M. A K on every number is only a unit.

    @classmethod
    def of(cls, found: Sequence[str], like: ColumnSchema | None) -> Self:
        """The notation of these cells. A few whole numbers with a letter, as in 1A, are labels."""
        has_marks = any(set(cell) & set("., ") for cell in found)
        if not (like or has_marks or len(found) > _FEW):
            return cls()
        units = {_split_unit(cell)[1] for cell in found}
        letters = units - {""}
        factors = {*FACTORS, *(cell[-1] for cell in found if _SURE_FACTOR.search(cell))}
        if like and letters == {like.unit}:
            is_abbreviated = False
        elif like:  # Training had plain numbers, or another of these letters.
            is_abbreviated = bool(letters - {"m"}) and like.unit in (None, "", *FACTORS)
        else:
            is_abbreviated = len(units) > 1 and bool(letters & {*FACTORS, "b", "B"})
        if is_abbreviated and letters <= factors:
            return cls(is_abbreviated=True)
        if len(letters) == 1 and (like or len(units) == 1):
            return cls(unit=letters.pop())
        signs = {_split_sign(cell)[1] for cell in found}
        return cls(sign=signs.pop()) if len(signs) == 1 else cls()

    def split(self, cell: str) -> tuple[str, float]:
        """The bare number, and what to multiply it by."""
        if self.sign:
            number, sign = _split_sign(cell)
            return number if sign == self.sign else cell, 1.0
        number, unit = _split_unit(cell) if self.unit or self.is_abbreviated else (cell, "")
        if self.is_abbreviated and (factor := FACTORS.get(unit) or _DOUBTFUL_FACTORS.get(unit)):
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


def counts_points(fractions: Numbers, span: tuple[float, float]) -> bool | None:
    """Whether a column of this span, with no signs, has 20 for 20%. None if that is unclear."""
    low, high = span
    if (size := max(abs(low), abs(high))) <= 1 or size > 10:
        return size > 10
    margin = (high - low) / 20
    fits = [
        np.mean(np.abs(v - (low + high) / 2) <= (high - low) / 2 + margin) > 0.5
        for v in (fractions, 100 * fractions)
    ]
    return None if fits[0] == fits[1] else bool(fits[1])


def is_too_large(values: Numbers, span: tuple[float, float]) -> bool:
    """Whether most of the values are far beyond a column of this span."""
    return bool(values.size and np.mean(np.abs(values) > 3 * max(map(abs, span))) > 0.5)
