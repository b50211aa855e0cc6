"""Marks for an axis of dates, on round hours, days, months or years."""

import numpy as np

from engine.data.series.calendar import YEAR
from engine.data.times import days_of_months, months_of_days, spell_time

_MINUTES = (1, 5, 15, 30, 60, 180, 360, 720)
_DAYS, _MONTHS = (1, 2, 3, 7, 14), (1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 6000, 60_000)
_MONDAY = 4  # the first after 1970 began


def date_marks(low: float, high: float, most: int) -> list[tuple[float, str]]:
    """At most about so many, between two numbers of days since 1970."""
    least = (high - low) / max(most, 1)
    if least > _DAYS[-1]:
        size = next((n for n in _MONTHS if n * YEAR / 12 >= least), _MONTHS[-1])
        first, last = months_of_days(np.array([low, high])) + 1970 * 12
        marks = days_of_months(np.arange(first // size * size, last + 1, size) - 1970 * 12)
        ending = -3 if size % 12 else -6
        return [(m, spell_time(m)[:ending]) for m in marks.tolist() if low <= m]
    length = next(n for n in (*(m / 1440 for m in _MINUTES), *_DAYS) if n >= least)
    marks = (
        np.arange(np.ceil((low - _MONDAY) / length), (high - _MONDAY) / length) * length + _MONDAY
    )
    return [(m, spell_time(m).rpartition(" ")[2]) for m in marks.tolist()]
