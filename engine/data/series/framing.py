"""How a table is taken as series: its time, its step, its groups, and each series' profile."""

import re
from contextlib import suppress
from typing import Self

import numpy as np
from pydantic import model_validator

from engine.common.errors import InputError
from engine.common.numerics import Numbers
from engine.common.settings import Settings
from engine.data.series.calendar import Calendar, Style
from engine.data.series.moments import TimeColumns
from engine.data.series.profile import Profile
from engine.data.settings import Data
from engine.data.table import Column, Table
from engine.data.times import days_of_months, months_of_days
from engine.kernels.rows import Rows

MAX_SERIES = 10_000

_REPEATS = 0.02  # A change of the clocks repeats an hour, and a few rows may be entered twice.
_MOST_COPIES = 1 / 3
_LONGEST_PERIOD = 400


class Framing(Settings):
    time: TimeColumns = TimeColumns()
    calendar: Calendar = Calendar()
    group: str = ""
    names: tuple[str, ...] = ("",)  # of the series
    has_season_input: bool = False
    profiles: tuple[tuple[Profile, ...], ...] = ()  # by series and column, once they are fitted

    @classmethod
    def find(cls, source: Table, columns: tuple[str, ...], data: Data) -> Self:
        """`columns` are those whose past is seen, starting with a target."""
        if data.group in columns:
            raise InputError(f"“{data.group}” cannot both name the series and be a value in them.")
        taken = (*columns, data.group) if data.group else columns
        time = TimeColumns.find(source, data.time, taken)
        moments, values = time.read(source), source[columns[0]].values
        rows = np.flatnonzero(~np.isnan(moments) & ~np.isnan(values))
        if not rows.size:
            raise InputError(f"No row has both a time and a value for “{columns[0]}”.")
        rows = _without_copies(source, rows[~are_strays(moments[rows])], moments)
        group = (
            source[data.group] if data.group else _guess_group(source, time, taken, moments, rows)
        )
        names: tuple[str, ...] = ("",)
        series = np.zeros(len(source), np.int64)
        if group:
            rows = rows[~np.isnan(group.values[rows])]
            names = group.take(rows).distinct_labels()
            if not 0 < len(names) <= MAX_SERIES:
                raise InputError(
                    f"“{group.name}” names {len(names):,} series, and a forecast takes 1 to "
                    f"{MAX_SERIES:,}. Choose another group."
                )
            series = np.nan_to_num(group.indices_in(names)).astype(np.int64)
        rows = rows[np.lexsort((moments[rows], series[rows]))]
        _check_once(source, time, group, moments[rows], series[rows], rows)
        style = _style(time, source, moments[rows])
        calendar = Calendar.find(moments[rows], series[rows], style) if time.main else Calendar()
        if calendar.unit in ("rows", "number"):
            longest = rows[series[rows] == np.bincount(series[rows]).argmax()]
            calendar = calendar.changed(period=_period(calendar, values[longest]))
        return cls(
            time=time,
            calendar=calendar,
            group=group.name if group else "",
            names=names,
            has_season_input=data.coding == "rich" and bool(calendar.cycles),
        )

    @classmethod
    def of_rows(cls, ordered: Table, time: str) -> tuple[Self, Numbers]:
        """For rows that are steps whatever their times: those times if they rise, to name them."""
        with suppress(InputError):
            columns = TimeColumns.find(ordered.only([time]), time, ()) if time in ordered else None
            if columns and np.all(np.diff(moments := columns.read(ordered)) > 0):
                style = _style(columns, ordered, moments)
                calendar = Calendar.find(moments, np.zeros(len(moments), np.int64), style)
                return cls(time=columns, calendar=calendar), moments
        return cls(), TimeColumns().read(ordered)

    @model_validator(mode="after")
    def _check_profiles(self) -> Self:
        widths = [2 * len(cycle.harmonics) for cycle in self.calendar.cycles]
        for seasons in (each.seasons for own in self.profiles for each in own if each.seasons):
            if any(len(each) not in (0, n) for each, n in zip(seasons, widths, strict=True)):
                raise ValueError("the seasons do not fit the calendar.")
        if not self.names or len(self.profiles) not in (0, len(self.names)):
            raise ValueError("the profiles do not fit the series.")
        return self

    @property
    def columns(self) -> tuple[str, ...]:
        """Those that say which series and which step a row is."""
        return (self.group, *self.time.names) if self.group else self.time.names


def are_strays(moments: Numbers) -> np.ndarray:
    """Which are the few, such as a mistyped year, that lie far beyond all the others."""
    distinct = np.unique(moments)
    if len(distinct) < 12:
        return np.zeros(len(moments), bool)
    few, gaps = max(len(distinct) // 50, 1), np.diff(distinct)
    far = np.flatnonzero(gaps > max((distinct[-few - 1] - distinct[few]) / 2, 30 * np.median(gaps)))
    first, last = (
        far[far < few].max(initial=-1) + 1,
        far[far >= len(gaps) - few].min(initial=len(gaps)),
    )
    return np.asarray((moments < distinct[first]) | (moments > distinct[last]))


def _repeats(moments: Numbers, series: Numbers | Rows) -> float:
    """The share of rows whose series has had their moment already."""
    order = np.lexsort((moments, series))
    return float(
        np.sum((np.diff(moments[order]) == 0) & (np.diff(series[order]) == 0)) / len(order)
    )


def _without_copies(source: Table, rows: Rows, moments: Numbers) -> Rows:
    """Exports that overlap repeat some whole rows. A list of events repeats most, and stays."""
    if _repeats(moments[rows], np.zeros(len(rows))) <= _REPEATS:
        return rows
    kinds = np.zeros(len(rows), np.int64)
    for column in source.columns:
        codes = np.unique(column.values[rows], return_inverse=True)[1]
        _, firsts, kinds = np.unique(
            kinds * len(rows) + codes, return_index=True, return_inverse=True
        )
        if len(firsts) == len(rows):
            break
    return rows[np.sort(firsts)] if len(firsts) > (1 - _MOST_COPIES) * len(rows) else rows


def _guess_group(
    source: Table, time: TimeColumns, taken: tuple[str, ...], moments: Numbers, rows: Rows
) -> Column | None:
    """If times repeat, the column with the fewest values that tells their rows apart."""
    if _repeats(moments[rows], np.zeros(len(rows))) <= _REPEATS:
        return None
    found: list[tuple[int, bool, int, Column]] = []
    for column in source.columns:
        values = column.values[rows]
        if column.name in (*taken, *time.names) or column.kind == "date" or np.any(values % 1 > 0):
            continue
        count = len(np.unique(values))
        is_naming = np.isnan(values).mean() <= _REPEATS and count <= len(rows) / 4
        # A measurement also tells rows apart, but its values do not each last through time.
        is_naming &= column.labels is not None or count <= 3 * len(rows) / len(
            np.unique(moments[rows])
        )
        if is_naming and _repeats(moments[rows], values) <= _REPEATS:
            found.append((count, column.labels is None, len(found), column))
    return min(found)[-1] if found else None


def _check_once(
    source: Table,
    time: TimeColumns,
    group: Column | None,
    moments: Numbers,
    series: Rows,
    rows: Rows,
) -> None:
    if _repeats(moments, series) > _REPEATS:
        row = rows[np.flatnonzero((np.diff(moments) == 0) & (np.diff(series) == 0))[0]]
        when = source[time.main]
        whose = f" for “{group.text(group.values[row])}”" if group else ""
        raise InputError(
            f"In “{time.main}”, some times come twice{whose}, such as "
            f"“{when.text(when.values[row])}”. A series needs one row for each step: add up the "
            "rows of each, or name the column that tells the series apart in data.group. If that "
            "takes two columns, join them into one."
        )


def _style(time: TimeColumns, source: Table, moments: Numbers) -> Style:
    if not time.has_dates or time.form == "clock":
        return "clock" if time.form == "clock" else "number"
    column = source[time.main]
    cell = column.text(column.present[0])
    if np.any(moments % 1):
        return "time"
    if "quarter" in time.parts or re.search(r"(?i)q\d|\dq", cell):
        return "quarter"
    are_firsts = np.array_equal(days_of_months(months_of_days(moments)), moments)
    return "month" if are_firsts and re.fullmatch(r"\d{4}-\d\d", cell) else "date"


def _period(calendar: Calendar, values: Numbers) -> int:
    """The steps in a season: by fractions of a year, or else by how the first half repeats."""
    if calendar.counts_years and calendar.size <= 1:
        return steps if 1 < (steps := round(1 / calendar.size)) <= _LONGEST_PERIOD else 0
    changes = np.diff(values[: min(len(values) // 2, 20_000)])
    lags = np.arange(2, min(len(changes) // 3, _LONGEST_PERIOD) + 1)
    if not lags.size or not (changes := changes - changes.mean()).any():
        return 0
    # A smooth series is like itself at any short lag, so it must first have been unlike itself.
    likeness = np.array([changes[lag:] @ changes[:-lag] for lag in (1, *lags)]) / (
        changes @ changes
    )
    likeness = np.where(np.minimum.accumulate(likeness) < 0, likeness, 0)[1:]
    return int(lags[likeness.argmax()]) if likeness.max() > max(0.4, 3 / len(changes) ** 0.5) else 0
