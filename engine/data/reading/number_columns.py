"""Reading a column's cells as numbers."""

import re
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from engine.common.numerics import Numbers
from engine.common.words import listed
from engine.data.labels import label_key, truth
from engine.data.reading import cells
from engine.data.reading.cells import DecimalMark
from engine.data.reading.kinds import counts_days
from engine.data.reading.notation import (
    FACTORS,
    PERCENT,
    Notation,
    counts_points,
    is_percentage,
    is_too_large,
)
from engine.data.reading.settings import Reading
from engine.data.reading.sheet import TYPED
from engine.data.reading.spellings import Spellings
from engine.data.schema import ColumnSchema
from engine.data.table import LARGEST_NUMBER, Column

_SIZES = FACTORS | {PERCENT: 100}  # what a bare number is divided by, to be in this unit


@dataclass
class NumberReader:
    reading: Reading
    file_mark: DecimalMark | None
    separator: str | None
    notices: list[str]

    def __post_init__(self) -> None:
        self._missing = set(map(label_key, self.reading.missing))
        self._markers = cells.numeric_markers(self.reading.missing)

    def is_gap(self, cell: str) -> bool:
        return cells.is_gap_among_numbers(cell) or label_key(cell) in self._missing

    def column(self, name: str, values: Numbers, unit: str = "", refusal: str = "") -> Column:
        if self._markers:
            values = np.where(np.isin(values, self._markers), np.nan, values)
        if np.any(too_large := np.abs(values) > LARGEST_NUMBER):
            values = np.where(np.isinf(values), np.nan, values)
            if (finite := values[too_large & ~np.isnan(values)]).size:
                refusal = (
                    f"“{name}” holds {finite[0]:g}, and the limit is ±{LARGEST_NUMBER:g}. "
                    "Name it as a missing value, or use a larger unit."
                )
        column = Column(name, "number", values, unit=unit, refusal=refusal)
        return replace(column, kind="date") if counts_days(column) else column

    def read(
        self, name: str, spellings: Spellings, notation: Notation, like: ColumnSchema | None
    ) -> Column:
        mark, refusal = self._decimal_mark(name, spellings, notation)
        numbers, is_percent = spellings.plain_numbers(mark), np.zeros(len(spellings), bool)
        is_flag = like is not None and like.span is not None and {0, 1} >= set(like.span)
        rest, strays = np.flatnonzero(np.isnan(numbers)), []
        for index, cell in zip(rest, spellings.texts.gather(rest).to_list(), strict=True):
            if self.is_gap(cell):
                continue
            text, factor = notation.split(cell)
            if (number := cells.parse_number(text, mark)) is not None:
                numbers[index], is_percent[index] = factor * number, is_percentage(cell)
            elif is_flag and truth(cell) is not None:
                numbers[index] = truth(cell)
            else:
                strays.append(cell)

        # A word among numbers is a gap. With no number around it, it is another kind of thing.
        has_numbers = not np.isnan(numbers).all()
        if unclear := [cell for cell in strays if re.search(r"\d", cell) or not has_numbers]:
            refusal = _not_a_number(name, unclear[0], spellings.line_of(unclear[0]))
        elif strays:
            quoted = listed([f"“{cell}”" for cell in strays], 4)
            self.notices.append(f"Took {quoted} among the numbers of “{name}” as missing.")
        numbers[np.isin(numbers, self._markers)] = np.nan
        unit = notation.unit or (
            PERCENT if is_percent[~np.isnan(numbers)].all() and has_numbers else ""
        )
        if like and notation.unit not in ("", like.unit):
            known = f"in {like.unit}" if like.unit else "plain numbers"
            refusal = f"“{name}” is in {notation.unit} here, but was {known} in training."
        elif like and like.span and like.unit in _SIZES:
            numbers = self._in_unit_of(like.unit, like.span, name, numbers, ~is_percent, notation)
        elif is_percent.any() and (span := _span_without_signs(numbers[~is_percent], like)):
            if (as_points := counts_points(numbers[is_percent], span)) is None:
                refusal = _unclear_percentage(name, spellings.texts[int(is_percent.argmax())], span)
            elif as_points:
                numbers = np.where(is_percent, (100 * numbers).round(12), numbers)
                self.notices.append(f"Took “{name}” without its per cent signs, to match the rest.")
        return self.column(name, spellings.column(numbers), unit, refusal)

    def _in_unit_of(
        self,
        unit: str,
        span: tuple[float, float],
        name: str,
        numbers: Numbers,
        is_bare: NDArray[np.bool_],
        notation: Notation,
    ) -> Numbers:
        """The numbers in training's unit: where it had 45K or 20%, 45000 and 20 mean those."""
        if notation.is_abbreviated or (
            not notation.unit and is_too_large(numbers[is_bare & ~np.isnan(numbers)], span)
        ):
            self.notices.append(f"Converted “{name}” to match training, where it was in {unit}.")
            return np.where(is_bare, numbers / _SIZES[unit], numbers)
        return numbers

    def _decimal_mark(
        self, name: str, spellings: Spellings, notation: Notation
    ) -> tuple[DecimalMark, str]:
        """The decimal mark and, if it is only a guess between two readings, the refusal."""
        marked = spellings.texts.filter(spellings.texts.str.contains("[.,]"))
        if mark := self.reading.decimal or cells.evident_mark(notation.split(c)[0] for c in marked):
            return mark, ""
        if self.file_mark:
            is_typed = len(marked) == 1 and spellings.lines[0] == TYPED
            return self.file_mark, _typed_doubt(marked[0], self.file_mark) if is_typed else ""
        # Points mean decimals, and quoted commas thousands, unless the file may be a European one.
        doubtful = {";": ".,", ",": ""}.get(self.separator or "", ",")
        for cell in marked:
            if any(sign in cell for sign in doubtful):
                text = notation.split(cell)[0]
                as_point, as_comma = cells.parse_number(text, "."), cells.parse_number(text, ",")
                if as_point is None or as_comma is None:
                    continue
                return ".", (
                    f"“{cell}” in “{name}” (line {spellings.line_of(cell):,}) could mean "
                    f"{as_point:g} or {as_comma:g}. Say whether the decimal mark is a point or a "
                    "comma (data.decimal)."
                )
        return ".", ""


def _span_without_signs(others: Numbers, like: ColumnSchema | None) -> tuple[float, float] | None:
    """The range of the numbers that percentages must match: training's, or the column's own."""
    if like:
        return like.span if like.unit == "" else None
    others = others[np.isfinite(others)]
    return (float(others.min()), float(others.max())) if others.size else None


def _unclear_percentage(name: str, cell: str, span: tuple[float, float]) -> str:
    return (
        f"“{cell}” in “{name}” is unclear, as its other numbers run from {span[0]:g} to "
        f"{span[1]:g} with no per cent sign. Write it as they are written."
    )


def _not_a_number(name: str, cell: str, line: int) -> str:
    if line == TYPED:
        return f"“{name}” holds numbers, and “{cell}” is not one."
    return (
        f"“{name}” holds numbers, but line {line:,} has “{cell}”. Correct that cell, or name it as "
        "a missing value."
    )


def _typed_doubt(cell: str, mark: DecimalMark) -> str:
    """The refusal, if any, for a number typed with a decimal mark other than the file's."""
    other = "." if mark == "," else ","
    if other not in cell or not cells.is_number(cell):
        return ""
    return f"“{cell}” is unclear. Type {cell.replace(other, mark)} or {cell.replace(other, '')}."
