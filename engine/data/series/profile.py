"""What one series usually does: its scale, trend and seasons, and how fast its level moves.

The network learns only the departures from this, so series of any size can be learnt together.
"""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple, Self

import numpy as np
from pydantic import Field

from engine.common.numerics import Numbers
from engine.common.settings import Settings
from engine.data.series.calendar import Calendar, Cycle
from engine.data.series.smoothing import Smoothing
from engine.kernels.rows import Rows

Warp = Literal["none", "root", "log"]

_FEWEST, _MOST = 8, 30_000  # values to fit to
_GROWS = 3.0  # the gain in twice the log-likelihood that shows that swings grow with the level
_MOST_WAVES = 0.6  # for each value
_SPIKE, _FEWEST_FOR_SPIKES = 3, 30  # A spike is so many times the largest ordinary change.
LARGEST_LOG = 69.0


class Profile(Settings):
    """warped value = centre + slope · elapsed + seasons + scale · remainder"""

    warp: Warp = "none"
    least: float = Field(0.0, ge=0)  # Under a logarithm, a smaller value counts as this.
    is_never_negative: bool = False
    centre: float = 0.0
    scale: float = Field(1.0, gt=0)
    slope: float = 0.0
    trust: float = Field(1.0, ge=0, le=1)  # the share of the slope that is carried far ahead
    reach: int = Field(1, ge=1)  # the steps over which it fades: more, the surer it is
    seasons: tuple[tuple[float, ...], ...] = ()  # for each cycle, the sizes of its waves, if any
    smoothing: Smoothing = Smoothing()
    spikes: tuple[int, ...] = ()  # the steps whose values are not learnt from

    @classmethod
    def as_it_is(cls, values: Numbers) -> Self:
        return cls(is_never_negative=bool(np.all(values >= 0)))

    @classmethod
    def standard(cls, values: Numbers) -> Self:
        """Only its mean and its spread."""
        centre, spread = (float(values.mean()), float(values.std())) if len(values) else (0.0, 0.0)
        scale = spread if spread > 1e-12 * abs(centre) else abs(centre) / 100 or 1.0
        return cls.as_it_is(values).changed(centre=centre, scale=scale)

    @classmethod
    def fit(cls, values: Numbers, steps: Rows, calendar: Calendar, window: int) -> Self:
        """Generalised least squares, in turn with the smoothing that its errors call for."""
        if len(values) < _FEWEST or np.ptp(values) <= 1e-12 * np.abs(values).max():
            return cls.standard(values).changed(smoothing=Smoothing(level=0.5, persistence=1.0))
        spikes, values = _spikes(values), values.copy()
        spikes = spikes[~_recur(calendar.elapsed(steps[spikes]), calendar)]
        values[spikes] = (values[spikes - 1] + values[spikes + 1]) / 2
        known = cls.as_it_is(values).changed(spikes=tuple(steps[spikes].tolist()))
        values, steps = values[-_MOST:], steps[-_MOST:]
        design, least = _Design(steps, calendar, window), 0.0
        warps: list[Warp] = ["none"]
        if values.min() >= 0 and np.mean(values == 0) < 0.1:  # Else the forecast would be all 0.
            least = float(values[values > 0].min()) / 2
            warps += ["log", "root"] if values.min() > 0 else ["root"]
        fits = {warp: design.fit(warped(values, warp, least)) for warp in warps}
        log_size = float(np.log(np.maximum(values[1:], least or 1)).sum())
        stretch = {"none": 0, "root": log_size + 2 * (len(values) - 1) * math.log(2)}
        stretch["log"] = 2 * log_size
        warp = min(warps, key=lambda w: fits[w].deviance + stretch[w] + _GROWS * (w != "none"))
        found = fits[warp]
        return known.changed(
            warp=warp,
            least=least,
            centre=found.centre,
            scale=found.scale,
            slope=found.slope,
            trust=found.evidence / (found.evidence + 2),
            reach=int((np.ptp(steps) + 1) * np.clip(found.evidence / 20, 1, 100)),
            seasons=tuple(tuple(each.tolist()) for each in design.by_cycle(found.sizes)),
            smoothing=found.smoothing,
        )

    def season_tables(self, cycles: Sequence[Cycle]) -> list[Numbers]:
        """For each cycle, the season in each of its slots."""
        sizes = self.seasons or [()] * len(cycles)
        return [
            cycle.waves() @ each if each else np.zeros(cycle.slots)
            for cycle, each in zip(cycles, sizes, strict=True)
        ]


def warped(values: Numbers, warp: Warp, least: Numbers | float) -> Numbers:
    if warp == "log":
        return np.asarray(np.log(np.maximum(values, least)))
    return np.sqrt(np.maximum(values, 0)) if warp == "root" else values


def unwarped(values: Numbers, warp: Warp) -> Numbers:
    if warp == "log":
        return np.asarray(np.exp(np.minimum(values, LARGEST_LOG)))
    return np.square(np.maximum(values, 0)) if warp == "root" else values


def _spikes(values: Numbers) -> Rows:
    """The rare leaps there and back, such as an outage. One can hide every season as noise."""
    changes = np.diff(values)
    usual = np.sort(np.abs(changes))[-1 - 2 * max(len(values) // 100, 1)]
    there, back = changes[:-1], changes[1:]
    is_spike = (there * back < 0) & (np.minimum(np.abs(there), np.abs(back)) > _SPIKE * usual)
    return np.flatnonzero(is_spike & (usual > 0) & (len(values) >= _FEWEST_FOR_SPIKES)) + 1


def _recur(elapsed: Numbers, calendar: Calendar) -> np.ndarray:
    """Which of these times have another a season before or after, as a weekly backup has."""
    recurs = np.zeros(len(elapsed), bool)
    for length in (side * cycle.length for cycle in calendar.cycles for side in (-1, 1)):
        early, late = (elapsed + length + side * calendar.span for side in (-1, 1))
        recurs |= np.searchsorted(elapsed, early) < np.searchsorted(elapsed, late)
    return recurs


class _Fit(NamedTuple):
    centre: float
    slope: float
    evidence: float  # for the slope: the square of its t statistic
    sizes: Numbers
    smoothing: Smoothing
    scale: float
    deviance: float


class _Design:
    """A constant, a trend and the waves of each cycle that the steps cover, each as a row."""

    def __init__(self, steps: Rows, calendar: Calendar, window: int) -> None:
        self._window, self._season, self._cycles = window, calendar.season, calendar.cycles
        self._elapsed = elapsed = calendar.elapsed(steps)
        self._length = float(np.ptp(elapsed)) + calendar.span
        rows: list[Numbers] = [np.ones(len(steps)), (elapsed - elapsed.mean()) / self._length]
        self._widths: list[int] = []
        for cycle in self._cycles:
            is_seen = self._length >= cycle.length * (
                1.0 if cycle.length > 40 * calendar.span else 1.6
            )
            spare = max(int(_MOST_WAVES * len(steps)) - sum(self._widths), 0) // 2 * 2
            self._widths.append(width := min(2 * len(cycle.harmonics), spare) * is_seen)
            rows.append(cycle.waves().T[:width, cycle.slot(elapsed)])
        self._x = np.vstack(rows)
        self._whitened: dict[Smoothing, tuple[Numbers, Numbers]] = {}

    def by_cycle(self, sizes: Numbers) -> list[Numbers]:
        pieces = np.split(sizes, np.cumsum(self._widths))
        return [
            np.pad(piece, (0, 2 * len(cycle.harmonics) - len(piece))) if piece.any() else piece[:0]
            for cycle, piece in zip(self._cycles, pieces, strict=False)
        ]

    def fit(self, values: Numbers) -> _Fit:
        """It starts from a random walk, whose wandering would otherwise pass for a season."""
        mean, smoothing, tried = (
            values.mean(),
            Smoothing(level=1.0, persistence=1.0),
            set[Smoothing](),
        )
        values = values - mean
        floor = 1e-8 * float(values.var()) or 1e-300  # A formula leaves no error at all.
        while smoothing not in tried and len(tried) < 4:
            tried.add(smoothing)
            sizes, evidence = self._regress(values, smoothing, floor)
            rest, trend = values - sizes[2:] @ self._x[2:], sizes[1] * self._x[1]
            smoothing, variance = Smoothing.fit(rest, trend, self._window, self._season, floor)
        slope = float(sizes[1]) / self._length if smoothing.persistence == 1 else 0.0
        centre = mean + np.mean(rest - slope * self._elapsed)
        deviance = (len(values) - 1) * math.log(variance)
        return _Fit(
            float(centre), slope, evidence, sizes[2:], smoothing, math.sqrt(variance), deviance
        )

    def _regress(
        self, values: Numbers, smoothing: Smoothing, floor: float
    ) -> tuple[Numbers, float]:
        """The coefficients, shrunk as far as noise could explain them, and the trend's evidence."""
        # A slope that is itself smoothed leaves only the first few values to fit the trend to.
        doubt, smoothing = 1 + 5 * smoothing.slope, smoothing.changed(slope=0.0)
        if smoothing not in self._whitened:
            x = smoothing.errors(self._x, self._window, self._season)
            # A row that the others already give, such as Sunday in a week of five days, gets 0.
            gram = x @ x.T + 1e-11 * x.shape[1] * np.eye(len(x))
            self._whitened[smoothing] = x, np.tril(np.linalg.inv(np.linalg.cholesky(gram)))
        x, inverse = self._whitened[smoothing]
        y = smoothing.errors(values, self._window, self._season)
        effects = inverse @ (x @ y)
        freedom = max(len(y) - len(x) + 1, 1)
        noise = max(float(y @ y - effects @ effects) / freedom, floor)
        for waves in np.split(effects[2:], np.cumsum(self._widths))[:-1]:
            waves *= _shrinkage(np.square(waves) / noise, freedom)
        sizes = inverse.T @ effects
        evidence = sizes[1] ** 2 / (noise * float(inverse[:, 1] @ inverse[:, 1]))
        return sizes, float(evidence / doubt)


def _shrinkage(strengths: Numbers, freedom: int) -> Numbers:
    """The share to keep of each wave of a cycle, given its power as a multiple of the noise's."""
    if not (count := len(strengths)):
        return strengths
    pairs, overall = strengths.reshape(-1, 2).mean(axis=1), strengths.mean()
    is_broad = overall > 1 + 3.5 * math.sqrt(2 / count + 2 / freedom)
    if not is_broad and pairs.max() < (math.log(count) + 4.5) * (1 + 8 / freedom):
        return np.zeros(count)
    usual = np.median(pairs) / math.log(2)  # as the mean would be without a few strong waves
    return np.repeat(1 - 1 / np.maximum((pairs + usual) / 2, 1), 2)
