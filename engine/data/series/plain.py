"""The plain coding of a series: its rows in order, and the values in the rows before each."""

import re
from collections.abc import Sequence

import numpy as np

from engine.common.errors import InputError
from engine.common.numerics import Numbers
from engine.data.reading.content import check_shape
from engine.data.table import Column, Table, check_values
from engine.data.times import times_of
from engine.kernels.rows import Rows

_TIME_NAME = re.compile(r"(?i)t|time(stamp)?|year|date|day|period")


def time_column(table: Table) -> str:
    """The name of the column that says when, or nothing."""
    dates = (c.name for c in table.columns if c.kind == "date")
    numbers = (c.name for c in table.columns if c.labels is None and _TIME_NAME.fullmatch(c.name))
    return next(dates, "") or next(numbers, "")


def time_order(table: Table, time: str) -> Rows:
    """The row numbers, oldest first. Test rows that were given apart stay at the end."""
    rows, count = np.arange(len(table)), len(table) - table.test_rows
    if not time or time not in table.names:
        return rows
    return np.concatenate(
        [part[_order(table[time].take(part))] for part in (rows[:count], rows[count:])]
    )


def _order(column: Column) -> Rows:
    rows, readings = np.arange(len(column.values)), _readings(column)
    steps = [np.diff(times[~np.isnan(times)]) for times in readings]
    if not readings or any(np.all(each >= 0) for each in steps):
        return rows
    if any(np.all(each <= 0) for each in steps):
        return rows[::-1]
    if len(readings) > 1 or len(np.unique(readings[0])) < len(rows):
        cause = (
            "its dates can be read day first or month first"
            if len(readings) > 1
            else "some times come twice"
        )
        raise InputError(
            f"The rows are not in the order of “{column.name}”, and {cause}. A forecast needs one "
            "series: sort the file by time, with one row for each step."
        )
    return np.argsort(readings[0])


def _readings(column: Column) -> list[Numbers]:
    """Each way to turn the column into numbers that grow with time."""
    if column.labels is None:
        return [column.values]
    times = times_of(column)
    return [times.days] if times.is_sure else [times_of(column, o).days for o in ("dmy", "mdy")]


def past_name(name: str, steps_back: int) -> str:
    return f"{name}[-{steps_back}]"


def past_names(series: Sequence[str], window: int) -> tuple[str, ...]:
    return tuple(past_name(name, back) for back in range(window, 0, -1) for name in series)


def with_past(table: Table, series: Sequence[str], window: int) -> Table:
    """Every row that has a whole window before it, with that window as further columns."""
    if len(table) - table.test_rows <= window:
        raise InputError(
            f"A window of {window:,} needs more than {window:,} rows, and there are "
            f"{len(table) - table.test_rows:,}."
        )
    check_shape(len(table), window * len(series))
    check_values(len(table), window * len(series))
    filled = {name: _carried_forward(table[name].values) for name in series}
    past = (
        Column(past_name(name, back), "number", filled[name][window - back : -back])
        for back in range(window, 0, -1)
        for name in series
    )
    present = (column.take(slice(window, None)) for column in table.columns)
    return Table(
        (*past, *present), table.test_rows, shape=(window, len(series)), format=table.format
    )


def _carried_forward(values: Numbers) -> Numbers:
    """The values with each gap filled from before it. The value after would leak the answer."""
    known = np.where(np.isnan(values), 0, np.arange(len(values)))
    return values[np.maximum.accumulate(known)]
