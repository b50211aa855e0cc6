"""Lines and dots on two axes, laid out in the coordinates of an SVG picture."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.common.numerics import Numbers, evenly
from playground.report.blocks import Block
from widgets.toolkit.wording import number

_LEFT, _RIGHT, _TOP, _BOTTOM, _HEIGHT = 62, 24, 8, 38, 200
_TICKS = 5


@dataclass(frozen=True)
class Axis:
    title: str
    low: float
    high: float
    ticks: dict[float, str]

    @classmethod
    def around(
        cls, title: str, values: Numbers, spell: Callable[[float], str] = lambda v: number(v, 6)
    ) -> Self:
        """With ticks at round numbers."""
        low, high = float(values.min()), float(values.max())
        margin = max(0.04 * (high - low), 1e-6 * abs(high)) or 1
        low, high = low - margin, high + margin
        least = (high - low) / (_TICKS + 1)
        power = 10.0 ** math.floor(math.log10(least))
        step = next(n * power for n in (1, 2, 5, 10) if n * power >= least)
        ticks = (n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1))
        return cls(title, low, high, {tick: spell(tick) for tick in ticks})

    @classmethod
    def along(cls, title: str, values: Numbers, spell: Callable[[float], str], count: int) -> Self:
        """With ticks at some of these rising values, as dates have no round numbers."""
        frame = cls.around(title, values)
        ticks = values[np.searchsorted(values, np.linspace(values[0], values[-1], count))]
        return cls(title, frame.low, frame.high, {float(v): spell(float(v)) for v in ticks})

    def places(self, values: Numbers, start: int, end: int) -> list[float]:
        shares = (values - self.low) / (self.high - self.low)
        return [round(float(start + share * (end - start)), 1) for share in shares]


@dataclass(frozen=True, eq=False)
class Series:
    x: Numbers
    y: Numbers
    name: str = ""  # for the legend
    style: str = "line"  # or "dots", or "guide"


@dataclass(frozen=True, eq=False)
class Plot(Block):
    macro = "plot"
    across: Axis
    up: Axis
    series: Sequence[Series]
    width: int = 340

    height, left, top, bottom = _HEIGHT, _LEFT, _TOP, _HEIGHT - _BOTTOM

    @property
    def right(self) -> int:
        return self.width - _RIGHT

    @property
    def ticks_across(self) -> list[tuple[float, str]]:
        ticks = self.across.ticks
        return list(zip(self._x(np.array([*ticks])), ticks.values(), strict=True))

    @property
    def ticks_up(self) -> list[tuple[float, str]]:
        ticks = self.up.ticks
        return list(zip(self._y(np.array([*ticks])), ticks.values(), strict=True))

    def points(self, series: Series, most: int = 1000) -> list[tuple[float, float]]:
        kept = evenly(len(series.x), most)
        return list(zip(self._x(series.x[kept]), self._y(series.y[kept]), strict=True))

    def _x(self, values: Numbers) -> list[float]:
        return self.across.places(values, self.left, self.right)

    def _y(self, values: Numbers) -> list[float]:
        return self.up.places(values, self.bottom, self.top)
