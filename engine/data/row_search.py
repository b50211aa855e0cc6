"""Filtering and sorting a table's rows.

A filter is some text to look for in any column, or conditions such as `age > 30 and town = Rome`.
"""

import operator
import re
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from engine.common.errors import InputError
from engine.common.numerics import Numbers
from engine.data.reading.cells import parse_number
from engine.data.reading.spellings import ManyLabels
from engine.data.table import Column, Table
from engine.data.times import read_times, times_of
from engine.kernels.rows import Rows

Mask = NDArray[np.bool_]

_COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "=": operator.eq,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
}
_SIGN = re.compile(r"<=|>=|!=|==|[=<>~]")
_AND = re.compile(r"\s+and\s+", re.IGNORECASE)


def filter_rows(table: Table, rows: Rows, text: str) -> Rows:
    """Those of the rows that pass the filter."""
    passes = np.ones(len(table), bool)
    for clause in _clauses(table, text.strip()):
        passes &= _passing(table, clause)
    return rows[passes[rows]]


def sort_rows(column: Column, rows: Rows, *, descending: bool) -> Rows:
    """Numbers and dates go by size, and text by the alphabet. Gaps come last, and ties stay put."""
    keys = _sizes(column)
    if keys is None:
        keys = column.by_label(_lowered(column).rank("dense").to_numpy().astype(float))
    return rows[np.argsort(-keys[rows] if descending else keys[rows], kind="stable")]


def _clauses(table: Table, text: str) -> Iterator[str]:
    """The text parted at each “and” that a condition follows, so “Trinidad and Tobago” is one."""
    start = 0
    for found in _AND.finditer(text):
        is_in_name = not _condition(table, text[start : found.start()]) and _condition(
            table, text[start:]
        )
        if _condition(table, text[found.end() :]) and not is_in_name:
            yield text[start : found.start()]
            start = found.end()
    if text:
        yield text[start:]


def _condition(table: Table, clause: str) -> tuple[Column, str, str] | None:
    """The column, sign and value, if the clause begins with a column's name and a sign."""
    folded = {name.casefold(): name for name in table.names}
    for sign in _SIGN.finditer(clause):
        name = clause[: sign.start()].strip()
        if (name := name if name in table else folded.get(name.casefold(), "")) in table:
            return table[name], sign[0].replace("==", "="), clause[sign.end() :].strip().strip('"')
    return None


def _passing(table: Table, clause: str) -> Mask:
    if condition := _condition(table, clause):
        return _meeting(*condition)
    found, number = np.zeros(len(table), bool), _number(clause)
    for column in table.columns:
        if column.labels is not None:
            found |= _containing(column, clause)
        elif number is not None:
            found |= column.values == number
    if not found.any() and (sign := _SIGN.search(clause)) and sign.start():
        table[clause[: sign.start()].strip()]  # It refuses the name, and suggests the nearest.
    return found


def _meeting(column: Column, sign: str, value: str) -> Mask:
    if sign == "!=":
        return ~_meeting(column, "=", value)
    if not value:  # A condition that is still being typed lets every row through.
        return np.isnan(column.values) if sign == "=" else np.ones(len(column.values), bool)
    if sign == "~":
        return _containing(column, value)
    compare = _COMPARISONS[sign]
    if column.labels is None:
        if (number := _number(value)) is None:
            raise InputError(f"“{column.name}” holds numbers, and “{value}” is not one.")
        return np.asarray(compare(column.values, number))
    if sign == "=" and (same := _by_label(column, _lowered(column) == value.lower())).any():
        return same
    if (sizes := _sizes(column)) is None:
        return _by_label(column, compare(_lowered(column), value.lower()))
    size = read_times((value,)).days[0] if column.kind == "date" else _number(value)
    if size is None or np.isnan(size):
        wanted = "a date such as 2024-12-31" if column.kind == "date" else "a number"
        raise InputError(f"Compare “{column.name}” with {wanted}.")
    return np.asarray(compare(sizes, size))


def _sizes(column: Column) -> Numbers | None:
    """Each row's number or moment. None for text."""
    if column.labels is None:
        return np.asarray(column.values, float)
    if column.kind == "date":
        return times_of(column).days
    numbers = _lowered(column).cast(pl.Float64, strict=False)
    return None if numbers.has_nulls() else column.by_label(numbers.to_numpy())


def _containing(column: Column, text: str) -> Mask:
    if column.labels is None:
        raise InputError(f"“{column.name}” holds numbers. Compare it with =, < or >.")
    return _by_label(column, _lowered(column).str.contains(text.lower(), literal=True))


def _by_label(column: Column, passes: pl.Series) -> Mask:
    return np.asarray(column.by_label(passes.to_numpy().astype(float)) == 1)


def _lowered(column: Column) -> pl.Series:
    labels = column.labels
    texts = labels.texts if isinstance(labels, ManyLabels) else pl.Series(labels, dtype=pl.String)
    return texts.str.to_lowercase()


def _number(text: str) -> float | None:
    number = parse_number(text, ".")
    return parse_number(text, ",") if number is None else number
