"""Finding what puts a table's rows in order of time, and whether that order matters."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from engine.common.errors import InputError
from engine.common.numerics import Numbers
from engine.data import column_names
from engine.data.roles import advise_alone
from engine.data.splitting.serial import is_series, persistence, spread_out, wanders
from engine.data.table import Column, Table
from engine.data.times import times_of
from engine.kernels.rows import Rows

# With this many dates, whole days can be held out, and the time of day is not needed.
_ENOUGH_MOMENTS = 100
_FEWEST_DATES, _FEWEST_STEPS, _MOST_TRIED = 5, 10, 6
_CYCLES = {"quarter": 4, "month": 12, "hour": 24, "minute": 60}


@dataclass(frozen=True)
class Timing:
    columns: tuple[str, ...] = ()  # from the coarsest. With none, the rows are in the file's order.
    matters: bool = False  # The rows follow one another in this order.


def moment_numbers(table: Table, columns: Sequence[str]) -> Rows:
    """Each row's moment, from 0 for the earliest. A row with no time gets -1."""
    if not columns:
        return np.arange(len(table))
    times = _times(table[columns[0]])
    moments = np.unique(times, return_inverse=True)[1]
    for name in columns[1:]:
        finer = np.unique(_times(table[name]), return_inverse=True)[1]
        moments = np.unique(moments * len(table) + finer, return_inverse=True)[1]
    return np.where(np.isnan(times), -1, moments)


def time_columns(table: Table, name: str, targets: Sequence[str]) -> tuple[str, ...]:
    """The column, and any that tell its moments apart: Date and Time, or year and month."""
    column, units = table[name], list(column_names.TIME_UNITS)
    if np.mean(np.isnan(_times(column)[: table.open_rows])) > 0.5:
        raise InputError(
            f"data.time: most rows of “{name}” hold no date, time or number, so it cannot put "
            "them in order."
        )
    if len(np.unique(column.present)) >= _ENOUGH_MOMENTS or _is_clock(column):
        return (name,)
    others = [c for c in table.columns if c is not column and c.name not in targets]
    unit = "day" if column.kind == "date" else column_names.time_unit(name)
    by_unit = {column_names.time_unit(c.name): c.name for c in others if c.labels is None}
    finer = [by_unit[u] for u in units[units.index(unit) + 1 :] if u in by_unit] if unit else []
    return name, *([c.name for c in others if unit == "day" and _is_clock(c)][:1] or finer)


def find_timing(table: Table, targets: Sequence[str], label: str, *, by_behaviour: bool) -> Timing:
    """The likeliest order in time. `label` is the column of classes, if there is one."""
    others = [c for c in table.columns if c.name not in targets]
    inputs = [c for c in others if advise_alone(c).use and c.kind != "date"] if by_behaviour else []
    evidence = _Evidence(table, inputs, table[targets[0]] if targets else None, bool(label))
    dates = [c for c in others if _is_date(c) and not column_names.names_incidental_date(c.name)]
    dates.sort(key=lambda c: (_is_clock(c), not column_names.names_when(c.name)))
    incidental = Timing()
    for columns, moments in _orders(table, dates, targets, _FEWEST_DATES):
        if evidence.dates_matter(table[columns[0]], moments):
            return Timing(columns, matters=True)
        incidental = incidental if incidental.columns else Timing(columns)
    if not by_behaviour:
        return incidental
    units = [*column_names.TIME_UNITS, ""]
    counters = [c for c in others if c.labels is None and column_names.names_time(c.name)]
    counters.sort(key=lambda c: units.index(column_names.time_unit(c.name)))
    for columns, moments in _orders(table, counters, targets, _FEWEST_STEPS):
        if evidence.steps_matter(columns, moments):
            return Timing(columns, matters=True)
    for index in [c for c in others if c.kind == "id" and c.labels is None][:2]:
        if evidence.is_series(np.argsort(index.values, kind="stable")):
            return Timing((index.name,), matters=True)
    return Timing(matters=True) if evidence.is_series(np.arange(len(table))) else incidental


def _orders(
    table: Table, columns: Sequence[Column], targets: Sequence[str], fewest: int
) -> Iterator[tuple[tuple[str, ...], Rows]]:
    for column in columns[:_MOST_TRIED]:
        if np.mean(np.isnan(_times(column))) <= 0.2:
            names = time_columns(table, column.name, targets)
            if (moments := moment_numbers(table, names)).max() + 1 >= fewest:
                yield names, moments


def _times(column: Column) -> Numbers:
    return column.values if column.labels is None else times_of(column).days


def _is_date(column: Column) -> bool:
    is_stamp = column.labels is None and column_names.names_timestamp(column.name)
    return column.kind == "date" or is_stamp


def _is_clock(column: Column) -> bool:
    return column.kind == "date" and column.labels is not None and not times_of(column).has_dates


@dataclass(frozen=True)
class _Evidence:
    table: Table
    inputs: Sequence[Column]
    target: Column | None
    is_class: bool

    def is_series(self, order: Rows, without: Sequence[str] = ()) -> bool:
        inputs = [c for c in self.inputs if c.name not in without]
        return bool(self.target and is_series(inputs, self.target, order, is_class=self.is_class))

    def dates_matter(self, column: Column, moments: Rows) -> bool:
        """Dates are taken for the rows' own, unless nothing at all follows them."""
        if _is_clock(column):  # Times of day come round again, unless the file is one day's log.
            return _is_in_order(moments, 1) and self._leaves_classes(moments)
        is_own = column_names.names_when(column.name) or _is_in_order(moments, 0.9)
        return (
            is_own or _is_regular(_times(column)) or self._follows(moments)
        ) and self._leaves_classes(moments)

    def steps_matter(self, columns: Sequence[str], moments: Rows) -> bool:
        """Numbers with a name such as year or time are as often an attribute or a duration."""
        column, unit = self.table[columns[0]], column_names.time_unit(columns[0])
        order, sizes = np.argsort(moments, kind="stable"), np.bincount(moments[moments >= 0])
        if not self.target or not self._leaves_classes(moments):
            return False
        if np.mean(sizes[sizes > 0] == 1) > 0.9:
            if self.is_series(order, without=columns) or wanders(
                self.target.take(order), [column.take(order)]
            ):
                return True
            # A smooth curve over t is there to be fitted, while years go on.
            is_even = len(columns) > 1 or _is_regular(column.values)
            return bool(unit) and is_even and self._follows(moments)
        if np.nanmax(column.values) <= _CYCLES.get(unit, -np.inf):
            return False
        return self._is_panel(columns, moments) or (
            _is_in_order(moments, 1) and self.is_series(order, without=columns)
        )

    def _is_panel(self, columns: Sequence[str], moments: Rows) -> bool:
        """Whether some code, such as a country, has one row for nearly every moment."""
        count = len(np.unique(moments))
        for column in spread_out([c for c in self.inputs if c.name not in columns], 40):
            codes = np.unique(column.values, return_inverse=True)[1]
            is_full = (codes.max() + 1) * count * 0.7 <= len(moments)
            if is_full and len(np.unique(codes * (count + 1) + moments)) == len(moments):
                return True
        return False

    def _follows(self, moments: Rows) -> bool:
        """Whether rows that are near in time have like targets, beyond chance."""
        if not self.target:
            return False
        # Ties are shuffled, as the file may be sorted by something else.
        shuffled = np.random.default_rng(0).permutation(len(moments))
        order = shuffled[np.argsort(moments[shuffled], kind="stable")]
        likeness = persistence(self.target.take(order), is_class=self.is_class)
        return bool(likeness > max(3 / np.sqrt(len(order)), 0.05))

    def _leaves_classes(self, moments: Rows) -> bool:
        """Whether the earlier rows have two classes to tell apart."""
        if not (self.is_class and self.target):
            return True
        return bool(np.ptp(self.target.values[moments <= np.quantile(moments, 0.6)]) > 0)


def _is_in_order(moments: Rows, share: float) -> bool:
    steps = np.diff(moments[moments >= 0])
    return bool(max(np.sum(steps > 0), np.sum(steps < 0)) >= share * np.count_nonzero(steps))


def _is_regular(times: Numbers) -> bool:
    """Whether the moments are evenly spaced, and have as many rows each."""
    moments, sizes = np.unique(times[~np.isnan(times)], return_counts=True)
    if len(steps := np.diff(moments)) < 2:
        return False
    is_even = np.mean(np.abs(steps / np.median(steps) - 1) < 0.12) > 0.75
    return bool(is_even and np.mean(sizes == np.median(sizes)) > 0.9)
