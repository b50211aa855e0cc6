"""The step of a series, such as an hour or a business day, and the seasons that come with it."""

from typing import Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from engine.common.numerics import Numbers
from engine.common.settings import Settings
from engine.common.words import counted
from engine.data.table import number_label
from engine.data.times import days_of_months, months_of_days, spell_time
from engine.kernels.rows import Rows

YEAR = 365.2425
FURTHEST_STEP = 2**36

_SPANS = {"week": 604_800, "day": 86_400, "hour": 3600, "minute": 60, "second": 1}
_MONTH_SPANS = {"year": 12, "quarter": 3, "month": 1}
_MOST_SLOTS = 2016  # five minutes of a week

Style = Literal["number", "date", "time", "clock", "month", "quarter"]


class Cycle(NamedTuple):
    """A season. It is a sum of waves, and is looked up in so many equal slots."""

    name: str
    length: float  # in the unit of a moment
    slots: int
    harmonics: tuple[int, ...]

    def slot(self, elapsed: Numbers) -> Rows:
        return np.floor(elapsed * (self.slots / self.length) + 0.5).astype(np.int64) % self.slots

    def waves(self) -> Numbers:
        """[slot, a cosine and a sine for each harmonic]"""
        angles = 2 * np.pi * np.outer(np.arange(self.slots), self.harmonics) / self.slots
        return np.stack([np.cos(angles), np.sin(angles)], axis=2).reshape(self.slots, -1)


class Calendar(Settings):
    """It numbers the steps from `origin`. Under the unit `rows`, each row is the next step."""

    unit: Literal["rows", "number", "days", "weekdays", "months"] = "rows"
    size: float = Field(1.0, gt=0)
    origin: float = 0.0
    weekdays: str = Field("1111111", pattern="^[01]{7}$")  # those that count, from Monday
    hours: tuple[
        int, ...
    ] = ()  # If some are closed, the steps from the origin in a week that count
    day: int = Field(0, ge=0, le=30)  # of the month, from 0. A shorter month ends sooner.
    period: int = Field(0, ge=0, le=_MOST_SLOTS)  # the steps in a season, where no date says
    style: Style = "number"

    @classmethod
    def find(cls, moments: Numbers, series: Rows, style: Style) -> Self:
        """The longest step that fits these moments, which are sorted by series and then time."""
        gaps = np.diff(moments)
        follows = (np.diff(series) == 0) & (gaps > 0)
        if not follows.any():
            return cls(style=style)
        gaps, origin = gaps[follows], float(moments.min())
        middle = float(np.median(gaps))
        tries = [] if style == "number" or middle < 28 else cls._monthly(moments, follows, style)
        rounded = gaps.round(9) if style == "number" else np.round(gaps * 86400, 3) / 86400
        sizes, counts = np.unique(rounded, return_counts=True)
        for size in (*sizes[counts >= 0.1 * len(gaps)][:1], middle):
            if style == "number":  # Fractions of a year are written to a few places.
                size = 1 / 12 if abs(size * 12 - 1) < 0.13 and 1000 < origin < 3000 else size
            if size > 0 and np.mean(np.abs(gaps / size - np.round(gaps / size)) < 0.12) >= 0.9:
                tries.append(cls._even(moments, float(size), style))
        for each in tries:
            if np.ptp(moments) / each.span < FURTHEST_STEP:
                apart = np.diff(each.steps(moments))[follows]
                if np.mean(apart == 0) <= 0.02:
                    return each
        return cls(size=middle, origin=origin, style=style)

    @classmethod
    def _monthly(cls, moments: Numbers, follows: np.ndarray, style: Style) -> list[Self]:
        months = months_of_days(moments)
        apart, days = np.diff(months)[follows], np.floor(moments - days_of_months(months))
        if np.mean(np.diff(moments)[follows] % 7 == 0) > 0.9 and np.ptp(days) > 7:
            return []  # every so many weeks
        are_ends = np.mean(months_of_days(moments + 1) > months) > 0.5
        size, day = max(int(np.bincount(apart.astype(int)).argmax()), 1), int(np.median(days))
        origin = float(moments.min())
        day = 30 if are_ends else day
        return [cls(unit="months", size=float(size), origin=origin, day=day, style=style)]

    @classmethod
    def _even(cls, moments: Numbers, size: float, style: Style) -> Self:
        even = cls(unit="number", size=size, origin=float(moments.min()), style=style)
        if style == "number":
            return even
        seen = np.isin(range(7), np.unique((np.floor(moments) + 3) % 7))
        if size == 1 and not seen.all() and np.ptp(moments) >= (11 if seen[:5].all() else 28):
            return even.changed(unit="weekdays", weekdays="".join(map(str, seen.astype(int))))
        return even.changed(unit="days", hours=_open_hours(moments, size, seen))

    @model_validator(mode="after")
    def _check_hours(self) -> Self:
        if self.hours and np.any(np.diff([-1, *self.hours, self._whole_week]) <= 0):
            raise ValueError("the hours must rise, and lie within a week.")
        return self

    @property
    def _whole_week(self) -> int:
        return round(7 / self.size)

    @property
    def counts_years(self) -> bool:
        return self.unit == "number" and 1000 < self.origin < 3000

    @property
    def has_dates(self) -> bool:
        """Whether its steps are even ones of the clock or the calendar."""
        return self.counts_years or self.unit not in ("rows", "number")

    @property
    def span(self) -> float:
        """The mean length of a step, in the unit of `elapsed`."""
        if self.hours:
            return 7 / len(self.hours)
        lengths = {"months": YEAR / 12, "weekdays": 7 / max(self.weekdays.count("1"), 1)}
        return 1.0 if self.unit == "rows" else self.size * lengths.get(self.unit, 1)

    def steps(self, moments: Numbers) -> Rows:
        if self.unit == "weekdays":
            return np.busday_count(_date(self.origin), _date(moments), self.weekdays)
        origin = np.array(self.origin)
        if self.unit == "months":
            moments, origin = months_of_days(moments), months_of_days(origin)
        steps = np.floor((moments - origin) / self.size + 0.5)
        if self.hours:
            weeks, within = np.divmod(steps, self._whole_week)
            steps = weeks * len(self.hours) + np.searchsorted(self.hours, within)
        return np.asarray(steps.clip(-FURTHEST_STEP, FURTHEST_STEP), np.int64)

    def after(self, moments: Numbers | float, steps: Rows) -> Numbers:
        """The moments that are so many steps later."""
        if self.unit == "weekdays":
            days = np.busday_offset(_date(moments), steps, "backward", self.weekdays)
            return np.asarray(days.astype(float) + np.mod(moments, 1))
        if self.unit == "months":
            months = months_of_days(np.asarray(moments)) + steps * self.size
            return np.minimum(days_of_months(months) + self.day, days_of_months(months + 1) - 1)
        if self.hours:
            weeks, within = np.divmod(self.steps(np.asarray(moments)) + steps, len(self.hours))
            return np.asarray(self.origin + 7 * weeks + np.array(self.hours)[within] * self.size)
        if self.unit == "number":  # It may be written to only a few places.
            return np.asarray(self.origin + (self.steps(np.asarray(moments)) + steps) * self.size)
        return np.asarray(moments + steps * self.size)

    def elapsed(self, steps: Rows) -> Numbers:
        """The time from the origin to each step. Trends and seasons are functions of it."""
        return (
            steps.astype(float)
            if self.unit == "rows"
            else self.after(self.origin, steps) - self.origin
        )

    @property
    def cycles(self) -> list[Cycle]:
        """The seasons that a series with this step may have, shortest first."""
        if self.unit in ("rows", "number"):
            return [_cycle("period", self.period * self.span, self.period)] if self.period else []
        if self.unit == "months":
            return (
                [_cycle("year", YEAR, int(12 / self.size))] if self.size in (1, 2, 3, 4, 6) else []
            )
        cycles, slots = [], round(1 / self.size)
        if slots > 1:
            cycles.append(_cycle("day", 1, min(slots, _MOST_SLOTS), 24))
        if self.size <= 1:
            week = _cycle("week", 7, min(7 * slots, _MOST_SLOTS), 56)
            cycles.append(week._replace(harmonics=tuple(n for n in week.harmonics if n % 7)))
        most = 4 if self.size < 1 else 12 if self.size < 7 else int(YEAR / self.size / 2)
        return [*cycles, _cycle("year", YEAR, 365, most)] if most else cycles

    @property
    def season(self) -> int:
        """The steps in its shortest season, or 0."""
        if self.hours:
            return len(np.unique(np.mod(self.hours, round(1 / self.size))))
        return round(self.cycles[0].length / self.span) if self.cycles else 0

    @property
    def week(self) -> int:
        """The steps in a week, or 0 if they are not of the clock."""
        return (len(self.hours) or self._whole_week) if self.unit == "days" else 0

    def counted(self, steps: int) -> str:
        """So many steps in words, such as "6 months"."""
        if self.unit == "weekdays":
            return counted(steps, "business day")
        if self.counts_years and self.size == 1:
            return counted(steps, "year")
        spans = {"months": _MONTH_SPANS, "days": _SPANS}.get(self.unit, {})
        size = round(self.size * (86400 if self.unit == "days" else 1), 3)
        nouns = [(int(size // n), noun) for noun, n in spans.items() if size and not size % n]
        return counted(steps * nouns[0][0], nouns[0][1]) if nouns else counted(steps, "step")

    def spell(self, moment: float) -> str:
        if self.style == "number":
            return number_label(float(f"{moment:.12g}"))
        if self.size * 86400 < 0.999:
            return str(np.datetime64(round(moment * 86400e3), "ms")).replace("T", " ")
        day, _, clock = spell_time(moment).partition(" ")
        year, month, _ = day.rsplit("-", 2)
        return {
            "date": day,
            "time": f"{day} {clock or '00:00'}",
            "clock": clock or "00:00",
            "month": f"{year}-{month}",
            "quarter": f"{year}-Q{(int(month) + 2) // 3}",
        }[self.style]


def _open_hours(moments: Numbers, size: float, is_open_on: np.ndarray) -> tuple[int, ...]:
    """The steps in the first week whose time of day and weekday occur, unless that is all."""
    daily, origin = round(1 / size), moments.min()
    if not 1 < daily <= 1440 or abs(daily * size - 1) > 1e-6 or np.ptp(moments) < 11:
        return ()
    steps = np.unique(np.round((moments - origin) / size).astype(np.int64))
    week = np.arange(7 * daily)
    weekdays = (np.floor(origin + week * size + 1e-7).astype(int) + 3) % 7
    hours = week[np.isin(week % daily, steps % daily) & is_open_on[weekdays]]
    # In a sparse series, a time may be absent only by chance.
    is_dense = len(steps) > 0.6 * len(hours) * np.ptp(moments) / 7
    return tuple(hours.tolist()) if is_dense and len(hours) < len(week) else ()


def _cycle(name: str, length: float, slots: int, most: int = 26) -> Cycle:
    return Cycle(name, length, slots, tuple(range(1, min(slots // 2, most) + 1)))


def _date(moments: Numbers | float) -> np.ndarray:
    return np.asarray(np.floor(moments)).astype(np.int64).astype("datetime64[D]")
