"""A date or a time, as a trend and as waves that come round each day, week and year.

Its cell is in years, such as 2024.25, which makes a readable axis. The trend stays level beyond the
training rows, and a cycle is used only if they go round it.
"""

from collections.abc import Iterator
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field

from engine.common.numerics import Numbers
from engine.common.onnx_builder import FLOAT, OnnxGraph
from engine.data.inputs.base import Input
from engine.data.inputs.ramps import HEIGHT, Knots, fit_knots, ramp_labels, ramps, ramps_in_onnx
from engine.data.table import Column
from engine.data.times import Order, spell_time, times_of

Cycle = Literal["day", "week", "year"]

_YEAR = 365.2425
_PERIODS: dict[Cycle, float] = {"day": 1, "week": 7, "year": _YEAR}
_PHASES: dict[Cycle, int] = {"day": 24, "week": 7, "year": 26}  # that its waves can tell apart
_ROWS_A_WAVE = 40
_TREND = 3 / HEIGHT  # makes one ramp about as wide as a scaled number


class Moment(Input):
    port = "times"

    kind: Literal["moment"] = "moment"
    order: Order
    has_dates: bool  # rather than only times of day
    span: Knots  # of the trend, in days
    knots: Knots = ()
    waves: dict[Cycle, Annotated[int, Field(ge=1, le=100)]]  # how many harmonics each cycle has

    @classmethod
    def fit(cls, column: Column, most_ramps: int) -> Self:
        times = times_of(column)
        days = times.days[~np.isnan(times.days)]
        days = days if days.size else np.zeros(1)
        low, high = np.quantile(days, (0.002, 0.998), method="nearest").tolist()  # past any typo
        # A month's first day falls on every weekday in turn, which means nothing.
        waves, usual_step = {}, np.quantile(np.diff(np.unique(days), append=high), 0.25)
        for cycle, period in _PERIODS.items():
            has_gone_round = high - low > 0.9 * period or (cycle == "day" and not times.has_dates)
            steps = np.floor(days / period * _PHASES[cycle] + 1e-6) % _PHASES[cycle]
            most = min(len(np.unique(steps)) // 2, max(len(days) // _ROWS_A_WAVE, 1))
            if has_gone_round and most and usual_step < period / 2:
                waves[cycle] = most if most_ramps else min(most, 3)
        return cls(
            name=column.name,
            typical=1970 + float(np.quantile(days, 0.5, method="nearest")) / _YEAR,
            order=times.order,
            has_dates=times.has_dates,
            span=(low, high) if high > low else (),
            knots=fit_knots(days, most_ramps // 2),
            waves=waves,
        )

    @property
    def is_plottable(self) -> bool:
        return self.has_dates

    @property
    def extra_labels(self) -> list[str]:
        waves = (
            f"{self.name}: {wave} {n} of the {cycle}"
            for cycle, count in self.waves.items()
            for wave in ("sine", "cosine")
            for n in range(1, count + 1)
        )
        years = tuple(1970 + knot / _YEAR for knot in self.knots)
        return [f"{self.name}: trend", *ramp_labels(self.name, years), *waves]

    def cells(self, column: Column) -> Numbers:
        return 1970 + times_of(column, self.order).days / _YEAR

    def spell(self, cell: float) -> str:
        text = spell_time((cell - 1970) * _YEAR)
        return text if self.has_dates else text[11:] or "00:00"

    def describe(self) -> str:
        return ", ".join(["a trend", *(f"the {cycle}'s cycle" for cycle in self.waves)])

    def extras(self, cells: Numbers) -> Iterator[Numbers]:
        days = (np.nan_to_num(cells, nan=self.typical) - 1970) * _YEAR
        yield _TREND * ramps(days, self.span) if self.span else np.zeros((len(days), 1))
        if self.knots:
            yield ramps(days, self.knots)
        for cycle, count in self.waves.items():
            angles = days[:, None] % _PERIODS[cycle] * _speeds(cycle, count)
            yield from (np.sin(angles) * _heights(count), np.cos(angles) * _heights(count))

    def extras_in_onnx(self, graph: OnnxGraph, x: str, gaps: tuple[str, ...]) -> Iterator[str]:
        typical = graph.constant((self.typical - 1970) * _YEAR, np.float64)
        days = graph.add("Where", graph.add("IsNaN", x), typical, x)
        yield graph.add(
            "Mul", ramps_in_onnx(graph, days, self.span or (0, 1)), _TREND * bool(self.span)
        )
        if self.knots:
            yield ramps_in_onnx(graph, days, self.knots)
        for cycle, count in self.waves.items():
            phase = graph.add("Mod", days, graph.constant(_PERIODS[cycle], np.float64), fmod=1)
            angles = graph.add("Mul", graph.add("Cast", phase, to=FLOAT), _speeds(cycle, count))
            for wave in ("Sin", "Cos"):
                yield graph.add("Mul", graph.add(wave, angles), _heights(count))


def _speeds(cycle: Cycle, count: int) -> Numbers:
    return 2 * np.pi * np.arange(1, count + 1) / _PERIODS[cycle]


def _heights(count: int) -> Numbers:
    """Faster waves are lower, so that a network tries a smooth season first."""
    return np.asarray(np.arange(1, count + 1) ** -0.5)
