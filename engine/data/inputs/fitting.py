"""Choosing and fitting the input for each of a table's columns, as `data.coding` asks."""

from collections.abc import Sequence

import numpy as np

from engine.common.errors import InputError
from engine.common.numerics import Numbers, evenly, fit_linear
from engine.data.inputs import Category, Input, Moment, Number, TamedNumber, Ticks
from engine.data.inputs.category import MOST_FLAGS
from engine.data.inputs.levels import Levelled
from engine.data.inputs.number import MOST_CODE_FLAGS
from engine.data.settings import Coding
from engine.data.table import Column

MAX_CATEGORIES = 1000  # with a flag for each

_MOST_RAMPS, _ROWS_A_RAMP = 16, 50
_MOST_EXTRAS, _MOST_VALUES = 400, 60_000_000  # for all the numbers together; in the training rows
_FEWEST_EXTRAS = 4  # Fewer for each number would add more noise than shape.
_LINEAR_ROWS, _LINEAR_INPUTS = 20_000, 300


def is_codable(column: Column, coding: Coding) -> bool:
    """Whether this coding can use a column that is neither numbers nor categories."""
    if coding == "plain" or column.is_meta or len(np.unique(column.present)) < 2:
        return False
    return column.kind == "date" or (column.kind in ("text", "id") and bool(Ticks.fit(column)))


def fit_inputs(columns: Sequence[Column], coding: Coding, targets: Numbers) -> list[Input]:
    """`columns` and `targets` are of the training rows."""
    if coding == "plain":
        return list(map(_plain, columns))
    rows, numbers = len(targets), sum(column.labels is None for column in columns)
    allowed = min(_MOST_EXTRAS, _MOST_VALUES // rows) // max(numbers, 1)  # extras for each number
    allowed = allowed if allowed >= _FEWEST_EXTRAS else 0
    most_ramps = min(_MOST_RAMPS, rows // _ROWS_A_RAMP, allowed) if coding == "rich" else 0
    inputs = [_careful(column, most_ramps, is_rich=coding == "rich") for column in columns]
    limits = {"categories": MOST_FLAGS, "numbers": min(MOST_CODE_FLAGS, 2 * allowed)}
    crowded = {
        index: each
        for index, each in enumerate(inputs)
        if isinstance(each, Levelled) and len(each.levels) > limits[each.port]
    }
    if crowded:
        others = (
            (each.changed(codes=()) if index in crowded else each, column)
            for index, (each, column) in enumerate(zip(inputs, columns, strict=True))
            if index not in crowded or each.port == "numbers"
        )
        residuals = _residuals(list(others), targets)
        for index, each in crowded.items():
            inputs[index] = each.with_effects(each.cells(columns[index]), residuals)
    return inputs


def check_categories(column: Column, count: int, remedy: str) -> None:
    if count > MAX_CATEGORIES:
        raise InputError(
            f"“{column.name}” has {count:,} different values, and the limit for categories is "
            f"{MAX_CATEGORIES:,}. {remedy}"
        )


def _plain(column: Column) -> Input:
    if column.labels is None and not column.is_tick:
        return Number.fit(column)
    count = len(np.unique(column.present))
    check_categories(column, count, "Leave it out of the inputs, or use careful coding.")
    return Category.fit(column, marks_gaps=False)


def _careful(column: Column, most_ramps: int, *, is_rich: bool) -> Input:
    if column.kind == "date":
        return Moment.fit(column, most_ramps)
    if column.labels is not None or column.is_tick:
        return Ticks.fit(column) or Category.fit(column, marks_gaps=True)
    number = TamedNumber.fit(column)
    return number.enriched(column, most_ramps) if is_rich else number


def _residuals(inputs: list[tuple[Input, Column]], targets: Numbers) -> Numbers:
    """What a linear model of these inputs leaves of the targets, in units of its own spread."""
    pieces = [np.zeros((len(targets), 1), np.float32)]
    for each, column in inputs:
        values = each.values(column)
        own = [(values[:, None] - each.typical) / (values.std() or 1)] * (each.port == "numbers")
        if sum(piece.shape[1] for piece in pieces) < min(_LINEAR_INPUTS, len(targets) / 4):
            pieces += [piece.astype(np.float32) for piece in (*own, *each.extras(values))]
    x, rows = np.hstack(pieces), evenly(len(targets), _LINEAR_ROWS)
    weight, bias = fit_linear(x[rows].astype(float), targets[rows])
    residuals = targets - x @ weight.T.astype(np.float32) - bias
    return np.asarray(residuals / (residuals.std(axis=0) + 1e-3))
