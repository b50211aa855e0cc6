"""Dates, times of day and durations in any common spelling. Polars parses whole columns at once.

A moment is a number of days since 1970, by the clock on the wall: a time zone is ignored.
"""

import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

import numpy as np

from engine.common.numerics import Numbers
from engine.data.table import Column

if TYPE_CHECKING:
    import polars as pl

Order = Literal["dmy", "mdy", "ymd"]  # of the fields in a date such as 03/04/05

SECONDS = "h:mm:ss"  # the unit of a column of durations

_MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_WEEKDAY = r"\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*"
_FIELD = re.compile(rf"\d+|{_MONTHS}")
_CALENDAR_TEXT = re.compile(
    rf"(?:[\d\s/.,:+'-]|(?:{_MONTHS})[a-z]{{0,6}}|{_WEEKDAY}|st|nd|rd|th|of|at|[ap]m|utc|gmt|fy|[tzqwm])*+"
)
_RANGE = re.compile(
    r"\d{1,3}\s*[-/. ]\s*\d{1,3}|\d{4}\s*[-/]\s*\d{4}"
)  # such as 10-20, 1/2 or 2020-2021
_CLOCK = (
    r"^(?<day>.*?)[t\s,]*(?:at )?(?<h>\d{1,2})(?::(?<m>\d\d)(?::(?<s>\d\d(?:[.,]\d+)?))?)"
    r"\s*(?<half>[ap]m)?\s*(?:z|utc|gmt)? ?(?:[+-][\d:]+)?$"
)
# How months begin in German, French, Spanish, Italian, Portuguese and Dutch, where that differs.
_OTHER_MONTHS = {
    "jan": "ene|gen|jän",
    "feb": "f[eé]v",
    "mar": "mär|maa|mrz|mrt",
    "apr": "a[vb]r",
    "may": "m[ae]i|mag",
    "jun": "juin|giu",
    "jul": "juil|lug",
    "aug": "ao[uû]|ago",
    "sep": "set",
    "oct": "o[kut]t",
    "dec": "dez|d[éi]c",
}
_TIDYING = {
    **{rf"\b(?:{starts})\p{{L}}*": month for month, starts in _OTHER_MONTHS.items()},
    _WEEKDAY + r"|\b(?:of|de)\b": "",
    r"(\d)(?:st|nd|rd|th)\b": "${1}",
    rf"({_MONTHS})\p{{L}}*": " ${1} ",
    r"[\s/.,'-]+": " ",
    r"^ | $": "",
    r"^(\d{4})(\d\d)(\d\d)$": "${1} ${2} ${3}",
    r"^fy ?(\d+ ?q\d)$": "${1}",
    r"^q(\d) ?(?:fy ?)?(\d{2,4})$": "${2} q${1}",
    r"^(\d)q ?(\d{2,4})$": "${2} q${1}",
    r"^[hs]([12]) ?(\d{4})$": "${2} h${1}",
    r"^(\d{4}) ?[hs]1$": "${1} q1",
    r"^(\d{4}) ?[hs]2$": "${1} q3",
    **{
        rf"^(\d{{2,4}}) ?q{n}$": f"{month} ${{1}}"
        for n, month in enumerate(_MONTHS.split("|")[::3], 1)
    },
    r"^(\d{4}) ?m(\d\d?)$": "${1} ${2}",
    r"^w(?:ee)?k? ?(\d\d?) (\d{4})$": "${2} w${1}",
    r"^(\d{4}) ?w(?:ee)?k? ?(\d\d?)$": "${1} w${2} 1",
    r"^(\d{4} \d\d?|\d{4} [a-z]{3})$": "${1} 1",  # A month stands for its first day.
    r"^([a-z]{3} \d{2,4})$": "1 ${1}",
    r"^(\d\d?) (\d{4})$": "${2} ${1} 1",
}
_PLAIN_FORMATS = ("%d %b %Y", "%b %d %Y", "%Y %b %d", "%G w%V %u")
_FORMATS: dict[Order, str] = {"mdy": "%m %d %Y", "dmy": "%d %m %Y", "ymd": "%Y %m %d"}
_SPANS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
_SPELLED_SPAN = (
    r"^p?(?:(?<d>[\d.]+) ?d(?:ays?)?[, ]*)?t?(?:(?<h>[\d.]+) ?h(?:ours?|rs?)?[, ]*)?"
    r"(?:(?<m>[\d.]+) ?m(?:in(?:ute)?s?)?[, ]*)?(?:(?<s>[\d.]+) ?s(?:ec(?:ond)?s?)?)?$"
)
_COLON_SPAN = r"^(?:(?<d>\d+) days?,? )?(?:(?<h>\d+):)?(?<m>\d+):(?<s>\d\d(?:\.\d+)?)$"
_SPREADSHEET_1970 = 25_569
_NUMBER_FORMS = {
    "spreadsheet": (10_000, 80_000),
    "20240131": (19e6, 22e6),
    "unix": (3e8, 4.2e9),
    "202401311230": (19e10, 22e10),
    "unix ms": (3e11, 4.2e12),
    "20240131123059": (19e12, 22e12),
}
_A_DAY = {"unix": 86_400, "unix ms": 86_400_000}
_CLOCK_DIGITS = {"20240131": 0, "202401311230": 4, "20240131123059": 6}


@dataclass(frozen=True)
class Times:
    days: Numbers  # NaN where there is none
    order: Order = "ymd"
    is_sure: bool = True  # If not, the day and the month could as well be the other way round.
    has_dates: bool = True  # rather than only times of day


def may_be_time(cell: str) -> bool:
    """A quick look at one cell: whether it has enough fields, and only a calendar's words."""
    text = cell.lower()
    if not _CALENDAR_TEXT.fullmatch(text):
        return False
    return len(_FIELD.findall(text)) > (2 if _RANGE.fullmatch(text) else 1)


def times_of(column: Column, order: Order | None = None) -> Times:
    """Each row's moment. Dates may be numbers too: see `number_form`."""
    if column.labels is not None:
        times = read_times(column.labels, order)
        return replace(times, days=column.by_label(times.days))
    form, values = number_form(column.present), column.values
    if form in _A_DAY:
        return Times(values / _A_DAY[form])
    if form not in _CLOCK_DIGITS:
        return Times(values - _SPREADSHEET_1970)
    dates, clock = np.divmod(values * 10 ** (6 - _CLOCK_DIGITS[form]), 1e6)
    dates, rows = np.unique(dates, return_inverse=True)
    days = read_times(tuple(f"{date:.0f}" for date in dates)).days[rows]
    return Times(days + clock // 1e4 / 24 + clock // 100 % 100 / 1440 + clock % 100 / 86400)


def order_notices(column: Column) -> list[str]:
    """Which way round its dates were read, if the other would fit too."""
    if column.labels is None or (times := times_of(column)).is_sure:
        return []
    first = "day" if times.order == "dmy" else "month"
    return [f"Read “{column.name}” with the {first} first, though it could be either."]


def number_form(values: Numbers) -> str:
    """How these numbers would spell dates, if nearly all are of the size for it."""
    low, high = np.quantile(values, (0.02, 0.98), method="nearest") if values.size else (0, 0)
    return next((form for form, (a, b) in _NUMBER_FORMS.items() if a < low <= high < b), "")


@functools.lru_cache(maxsize=8)
def read_times(labels: Sequence[str], order: Order | None = None) -> Times:
    """Unless the `order` is given, it is the one that reads the most dates, and the closest."""
    import polars as pl

    text = pl.Series(list(labels), dtype=pl.String).str.to_lowercase().str.strip_chars()
    text = text.str.replace(r"^(.+[ t]|)(\d\d)\.(\d\d)\.(00)$", "${1}${2}:${3}:${4}")
    text = text.str.replace(r"(/\d{4}):", "${1} ").str.replace_all("[年月日년월일]", " ")
    text = text.str.replace(r"(^| )(\d\d?) ?([ap]m)$", "${1}${2}:00 ${3}")
    day, *clock, half = text.str.extract_groups(_CLOCK).struct.unnest()
    hours, minutes, seconds = (
        each.str.replace(",", ".").cast(pl.Float64).fill_null(0).to_numpy() for each in clock
    )
    hours = np.where(
        half.is_null(), hours, hours % 12 + 12 * (half == "pm").fill_null(False).to_numpy()
    )
    shares = np.where(
        (hours <= 24) & (minutes < 60), hours / 24 + minutes / 1440 + seconds / 86400, np.nan
    )
    day = day.fill_null(text)
    if (day == "").mean() > 0.5:  # type: ignore[operator]
        return Times(np.where(day == "", shares, np.nan), has_dates=False)
    distinct = day.unique().sort()
    readings = _readings(distinct)
    chosen, is_sure = (order, True) if order else _likeliest(readings, distinct)
    rows = distinct.search_sorted(day).to_numpy()
    return Times(readings[chosen][rows] + shares, chosen, is_sure)


def read_durations(cells: "pl.Series") -> Numbers:
    """In seconds, such as 1:02:03, 1h 30m or PT90M; NaN for any other cell. 2:30 is 150."""
    import polars as pl

    text, seconds = cells.str.to_lowercase().str.strip_chars(), np.full(len(cells), np.nan)
    for pattern in (_SPELLED_SPAN, _COLON_SPAN):
        fields = text.str.extract_groups(pattern).struct.unnest().cast(pl.Float64, strict=False)
        found = fields.to_numpy() * list(_SPANS.values())
        seconds = np.where(np.isnan(found).all(axis=1), seconds, np.nansum(found, axis=1))
    return seconds


def spell_time(days: float) -> str:
    """In ISO's order, with the time of day only if it is not midnight."""
    moment = str(np.datetime64(round(days * 86400), "s")).replace("T", " ")
    return moment.removesuffix(" 00:00:00").removesuffix(":00")


def days_of_months(months: Numbers) -> Numbers:
    """The first day of each month, both counted from 1970."""
    starts = np.nan_to_num(months).astype(np.int64).astype("datetime64[M]").astype("datetime64[D]")
    return np.where(np.isnan(months), np.nan, starts.astype(float))


def months_of_days(days: Numbers) -> Numbers:
    dates = np.asarray(np.floor(days)).astype(np.int64).astype("datetime64[D]")
    return dates.astype("datetime64[M]").astype(float)


def _readings(texts: "pl.Series") -> dict[Order, Numbers]:
    import polars as pl

    # These two need the whole column: 97-Jan is a month, but 15-Jan may be a day, and 2021-13 is
    # a week, but 2021-12 may be a month.
    if texts.str.contains(r"^(3[2-9]|[4-9]\d|00)[-/ ][a-z]{3}$").any():
        texts = texts.str.replace(r"^(\d\d)[-/ ]([a-z]{3})$", "${2} ${1}")
    late = texts.str.extract(r"^(\d{4})-(?:1[3-9]|[2-4]\d|5[0-3])$").drop_nulls()
    if late.is_duplicated().any():
        texts = texts.str.replace(r"^(\d{4})-(\d\d?)$", "${1} w${2}")
    tidied = pl.first()  # One query, as each of many would wait for a turn on a busy machine.
    for pattern, tidy in _TIDYING.items():
        tidied = tidied.str.replace_all(pattern, tidy)
    texts = texts.to_frame().select(tidied).to_series()

    def parsed(*formats: str) -> Numbers:
        dates = texts.str.to_date(formats[0], strict=False)
        for other in formats[1:]:
            dates = dates.fill_null(texts.str.to_date(other, strict=False))
        return _with_centuries(dates)

    # A year of four digits comes first under any order.
    plain = parsed(*_PLAIN_FORMATS)
    plain = np.where(texts.str.contains(r"^\d{4} \d"), parsed(_FORMATS["ymd"]), plain)
    has_year = texts.str.contains(r"^\d\d |\d\d$").to_numpy()  # 1.2.3 is a version.
    return {
        order: np.where(np.isnan(plain) & has_year, parsed(each), plain)
        for order, each in _FORMATS.items()
    }


def _with_centuries(dates: "pl.Series") -> Numbers:
    """Two-digit years are from 1950 to 2049, or all from the 1900s if that keeps them closer."""
    days = dates.to_physical().to_numpy().astype(float)
    months = np.where(np.isnan(days), np.nan, months_of_days(np.nan_to_num(days)))
    years = 1970 + months // 12
    short = years[years < 100]
    is_across = short.size and np.ptp(short) < np.ptp((short + 50) % 100)
    centuries = np.where(years < 100, np.where((years < 50) & (not is_across), 2000, 1900), 0)
    return np.asarray(days_of_months(months + 12 * centuries) + days - days_of_months(months))


def _likeliest(readings: dict[Order, Numbers], texts: "pl.Series") -> tuple[Order, bool]:
    """A wrong order breaks a regular series: months become days, with a year's jump after each."""

    def merit(order: Order) -> tuple[int, bool]:
        steps = np.diff(days := np.unique(readings[order][~np.isnan(readings[order])]))
        return len(days), len(steps) > 2 and steps.max() <= 4 * np.median(steps)

    usual: list[Order] = ["mdy", "dmy"] if texts.str.contains("/").any() else ["dmy", "mdy"]
    first, second = sorted(usual, key=merit, reverse=True)
    if merit("ymd")[0] > merit(first)[0]:
        return "ymd", True
    are_alike = np.array_equal(readings[first], readings[second], equal_nan=True)
    return first, are_alike or merit(first) > merit(second)
