"""Finding the columns that say when each row is, and reading them as one number a row."""

import re
from typing import Literal, Self

import numpy as np

from engine.common.errors import InputError
from engine.common.numerics import Numbers
from engine.common.settings import Settings
from engine.data.table import Column, Table
from engine.data.times import Order, Times, days_of_months, months_of_days, read_times, times_of

_TIME_NAME = re.compile(
    r"(?i)t|ds|(.*[\W_])?(time|timestamp|datetime|date|datum|fecha|year|yr|quarter|month|week|day|period)"
)
_NAMES = {
    "year": re.compile(r"(?i)year|yr|jahr|a[nñ]o|ann[ée]e"),
    "quarter": re.compile(r"(?i)quarter|qtr|q|quartal|trimestre"),
    "month": re.compile(r"(?i)month|mnth|mon|mo|monat|mes|mois"),
    "week": re.compile(r"(?i)week|wk|woche|kw|semana|semaine"),
    "day": re.compile(r"(?i)day|tag|d[ií]a|jour"),
    "hour": re.compile(r"(?i)hour|hr|stunde|hora|heure"),
    "minute": re.compile(r"(?i)minute"),
}
_RANGES = {"quarter": (1, 4), "month": (1, 12), "week": (1, 53), "day": (1, 31)}
_RANGES |= {"hour": (0, 24), "minute": (0, 59)}
_COUNTED = re.compile(r"(\D*)(\d+)(\D*)")  # such as "Week 7" or FY2021
_HAS_YEAR = re.compile(r"(?<!\d)(1[6-9]|20)\d\d(?!\d)")
_YEAR_MONTH = re.compile(r"(\d)-(0[1-9]|1[0-2])")  # 2-05 is May of the second year.
_SPLIT_YEAR = re.compile(r"(\d{4}) ?[-/–] ?(\d\d|\d{4})")  # such as 2019/20

Form = Literal["rows", "number", "date", "clock", "yyyymm", "yyyyww", "unix", "unix_ms", "year"]


class TimeColumns(Settings):
    """A moment is a number of days since 1970, or for the form `number` the column's own."""

    form: Form = "rows"  # With no column, the rows are counted.
    main: str = ""
    parts: dict[str, str] = {}  # noqa: RUF012  (further columns, by what each adds to the main one)
    order: Order | None = None

    @classmethod
    def find(cls, table: Table, name: str | None, taken: tuple[str, ...]) -> Self:
        """The column that is named, or else the likeliest, with those that complete it."""
        others = [c for c in table.columns if c.name not in taken and c.present.size]
        if name in taken:
            raise InputError(f"“{name}” cannot be both the time and a column to forecast from.")
        if not (main := table[name] if name else _likeliest(others)):
            return cls()
        others, form = [c for c in others if c is not main], _form(main)
        parts, order = {}, None
        if form == "number" and _are_years(main):
            parts = _named_parts(others, "month", "day", "hour", "minute")
            parts = parts or _named_parts(others, "quarter") or _named_parts(others, "week")
            form = "year" if parts else form
        elif form == "date":
            order = _order_of(main)
            if not np.nansum(times_of(main, order).days % 1):
                clocks = [c.name for c in others if c.kind == "date" and not _has_dates(c)]
                parts = {"clock": clocks[0]} if clocks else _named_parts(others, "hour", "minute")
        found = cls(form=form, main=main.name, parts=parts, order=order)
        is_needless = form == "date" and len(np.unique(main.present)) == len(main.present)
        return found.changed(parts={}) if is_needless else found

    @property
    def names(self) -> tuple[str, ...]:
        return (self.main, *self.parts.values()) if self.main else ()

    @property
    def title(self) -> str:
        """The name of one column that holds whole moments, or nothing if the rows are counted."""
        return "date" if self.form == "year" else self.main

    @property
    def has_dates(self) -> bool:
        return self.form not in ("rows", "number")

    def read(self, table: Table) -> Numbers:
        """Each row's moment, or NaN if its cell is empty. One that cannot be read is refused."""
        if not self.main:
            return np.arange(1, len(table) + 1, dtype=float)
        main, parts = table[self.main], {key: table[name] for key, name in self.parts.items()}
        fields = {key: _checked(column, _field(key, column)) for key, column in parts.items()}
        moments = _checked(main, self._main(main))
        if "week" in fields:
            moments = _mondays(moments, fields["week"])
        elif self.form == "year":
            months = fields.get("month", 3 * fields.get("quarter", np.ones(1)) - 2)
            moments = days_of_months((moments - 1970) * 12 + months - 1) + fields.get("day", 1) - 1
        shares = fields.get("clock", 0) + fields.get("hour", 0) / 24
        return np.asarray(moments + shares + fields.get("minute", 0) / 1440, float)

    def _main(self, column: Column) -> Numbers:
        if self.form in ("date", "clock"):
            times = times_of(column)
            return times.days if times.is_sure else times_of(column, self.order).days
        values = _numbers(column)
        if self.form == "yyyymm":
            return days_of_months((values // 100 - 1970) * 12 + values % 100 - 1)
        if self.form == "yyyyww":
            return _mondays(values // 100, values % 100)
        return values / {"unix": 86400, "unix_ms": 86400e3}.get(self.form, 1)


def _mondays(years: Numbers, weeks: Numbers) -> Numbers:
    """The first week is the one with 4 January."""
    fourth = days_of_months((years - 1970) * 12) + 3
    return np.asarray(fourth - (fourth + 3) % 7 + 7 * (weeks - 1))


def _likeliest(columns: list[Column]) -> Column | None:
    dates = [c for c in columns if c.kind == "date"]
    dates.sort(key=lambda c: not _TIME_NAME.fullmatch(c.name))
    years = [c for c in columns if _NAMES["year"].fullmatch(c.name) and _are_years(c)]
    named = [c for c in columns if _TIME_NAME.fullmatch(c.name) and np.ptp(c.present)]
    named.sort(key=lambda c: -len(np.unique(c.present)))
    # Words with a year in them are a time in some other spelling, and must not be passed over.
    worded = [c for c in columns if c.labels and all(map(_HAS_YEAR.search, c.labels[:300]))]
    return next(iter([*filter(_has_dates, dates), *years, *dates, *named, *worded]), None)


def _has_dates(column: Column) -> bool:
    return times_of(column).has_dates


def _are_years(column: Column) -> bool:
    values = column.present
    return column.labels is None and bool(np.all((values > 1000) & (values < 3000)))


def _form(column: Column) -> Form:
    if column.labels is not None:
        times = times_of(column)
        if np.isfinite(_numbers(column)).sum() >= np.isfinite(times.days).sum():
            return "number"
        return "date" if times.has_dates else "clock"
    values = column.present
    if not values.size:
        raise InputError(f"“{column.name}” is empty, so it cannot put the rows in order of time.")
    low, high = values.min(), values.max()
    if column.kind == "date" or (15e6 < low <= high < 22e6 and _read_as_dates(column)):
        return "date"
    if 15e4 < low <= high < 22e4 and np.isin(values % 100, range(1, 13)).all():
        return "yyyymm"
    is_weekly = np.isin(values % 100, range(1, 54)).all() and _TIME_NAME.fullmatch(column.name)
    if 19e4 < low <= high < 21e4 and is_weekly:
        return "yyyyww"
    return (
        "unix" if 3e8 < low <= high < 5e9 else "unix_ms" if 3e11 < low <= high < 5e12 else "number"
    )


def _read_as_dates(column: Column) -> bool:
    return bool(np.isfinite(times_of(column).days).sum() == column.present.size)


def _order_of(column: Column) -> Order:
    """Where day and month could be swapped, the reading under which the file is sorted."""
    if (likeliest := times_of(column)).is_sure:
        return likeliest.order
    readings = [likeliest, times_of(column, "dmy" if likeliest.order == "mdy" else "mdy")]
    if orderly := [each for each in readings if _is_sorted(each)]:
        return orderly[0].order
    raise InputError(
        f"The rows are not in the order of “{column.name}”, and its dates can be read day first "
        "or month first. Sort the file by time, or write the dates as 2024-01-31."
    )


def _is_sorted(times: Times) -> bool:
    """Either way. Only the first row of each moment counts, as a file may hold several series."""
    days = times.days[~np.isnan(times.days)]
    steps = np.diff(days[np.sort(np.unique(days, return_index=True)[1])])
    return bool(np.all(steps > 0) or np.all(steps < 0))


def _named_parts(columns: list[Column], *keys: str) -> dict[str, str]:
    """A column for each of these fields in turn, as far as there are any."""
    parts: dict[str, str] = {}
    for key in keys:
        named = (c for c in columns if _NAMES[key].fullmatch(c.name))
        if not (found := [c for c in named if np.isfinite(_field(key, c)).mean() > 0.5]):
            break
        parts[key] = found[0].name
    return parts


def _field(key: str, column: Column) -> Numbers:
    if key == "clock":
        return times_of(column).days
    values, (low, high) = _numbers(column), _RANGES[key]
    if key == "month" and column.labels:
        firsts = read_times(tuple(f"{label} 1970" for label in column.labels)).days
        named = np.where(np.isnan(firsts), np.nan, months_of_days(np.nan_to_num(firsts)) + 1)
        values = np.where(np.isnan(values), column.by_label(named), values)
    return np.where((values >= low) & (values <= high), values, np.nan)


def _numbers(column: Column) -> Numbers:
    """Its numbers, or those in labels that are otherwise alike."""
    if column.labels is None:
        return np.asarray(column.values, float)
    years = [_SPLIT_YEAR.fullmatch(label) for label in column.labels]
    if all(y and (int(y[1]) + 1) % 100 == int(y[2]) % 100 for y in years):
        return column.by_label([float(label[:4]) for label in column.labels])
    if all(months := [_YEAR_MONTH.fullmatch(label) for label in column.labels]):
        return column.by_label([12.0 * (int(m[1]) - 1) + int(m[2]) for m in months if m])
    found = [_COUNTED.fullmatch(label.lower()) for label in column.labels]
    words = next((each.group(1, 3) for each in found if each), None)
    return column.by_label([float(f[2]) if f and f.group(1, 3) == words else np.nan for f in found])


def _checked(column: Column, values: Numbers) -> Numbers:
    if (unread := np.flatnonzero(~np.isfinite(values) & ~np.isnan(column.values))).size:
        raise InputError(
            f"The rows cannot be put in order of time: “{column.name}” is "
            f"“{column.text(column.values[unread[0]])[:60]}” in row {unread[0] + 1:,}, which is "
            "not a whole date or a number. Write it as 2024-01-31, or name another column in "
            "data.time."
        )
    return values
