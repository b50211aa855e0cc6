"""Time series: their order in time, and the window of past values before each row."""

import re
from collections.abc import Sequence

import numpy as np

from engine.common.errors import InputError
from engine.common.numerics import Numbers
from engine.data.reading.content import check_shape
from engine.data.table import Column, Table, check_values
from engine.kernels.rows import Rows

_TIME_NAME = re.compile(r"(?i)t|time(stamp)?|year|date|day|period")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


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
    found: list[Numbers] = []
    codes = np.nan_to_num(column.values).astype(int)
    for is_day_first in (True, False):
        times = np.array([_moment(label, is_day_first=is_day_first) for label in column.labels])
        if not np.isnan(times).any() and not any(np.array_equal(times, each) for each in found):
            found.append(times)
    return [np.where(np.isnan(column.values), np.nan, times[codes]) for times in found]


def _moment(text: str, *, is_day_first: bool) -> float:
    fields, text = re.findall(r"\d+", text), text.lower()
    named = [n for n, name in enumerate(_MONTHS, 1) if name in text]
    numbers = [int(field[:6]) for field in fields]
    if re.match(r"\d\d?:", text) or len(numbers) + len(named) < 2:  # No date, so no sure order.
        return np.nan
    if named:
        at = next((n for n, field in enumerate(fields) if len(field) == 4), min(len(fields) - 1, 1))
        numbers = [numbers.pop(at), named[0], *numbers]
    elif len(fields[0]) < 4:
        date = numbers[2::-1] if is_day_first or len(numbers) == 2 else [numbers[2], *numbers[:2]]
        numbers = [*date, *numbers[3:]]
    year, month, day, hour, minute, second = [*numbers, 0, 0, 0, 0][:6]
    hour = hour % 12 + 12 * ("pm" in text) if re.search("[ap]m", text) else hour
    return (
        (((year * 13 + month) * 32 + day) * 24 + hour) * 3600 + minute * 60 + second
        if month <= 12
        else np.nan
    )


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
