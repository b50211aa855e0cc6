"""Exponential smoothing as weights over a window: the first guess at a series' next value."""

import functools
import math

import numpy as np
from pydantic import Field

from engine.common.numerics import Numbers
from engine.common.settings import Settings

_LEVELS, _PERSISTENCES = (0.05, 0.1, 0.2, 0.3, 0.45, 0.6, 0.8, 1.0), (0.97, 0.9, 0.8, 0.6, 0.3)
_SLOPES, _ECHOES = (0.1, 0.25, 0.5, 0.9), (0.15, 0.3, 0.45, 0.6, 0.8)
_DAMPING, _MOST_COMPARED = 0.9, 4000
# Gains in twice the log-likelihood that count as evidence: that a series returns to its mean,
# which a random walk often seems to do, and that its slope or its season changes.
_RETURNS, _CHANGES = 14.0, 4.0


class Smoothing(Settings):
    level: float = Field(1.0, gt=0, le=1)  # the newest value's share in the level
    persistence: float = Field(0.0, ge=0, le=1)  # the share of the level that lasts a step
    slope: float = Field(0.0, ge=0, le=1)  # the newest change's share in a damped slope
    echo: float = Field(0.0, ge=0, le=1)  # the share of the last season's error that comes again

    @staticmethod
    def fit(
        values: Numbers, trend: Numbers, window: int, season: int, floor: float
    ) -> tuple["Smoothing", float]:
        """The one that best guesses each next value, and its mean squared error.

        A series may return to its mean, but not to its trend line: that would pull every forecast
        off course once the trend had changed.
        """
        about = {True: values - trend - np.mean(values - trend), False: values - values.mean()}

        @functools.cache
        def error(each: "Smoothing", count: int = _MOST_COMPARED) -> float:
            errors = each.errors(about[each.persistence == 1][-count:], window, season)
            return max(float(np.mean(np.square(errors))), floor)

        def gain(old: "Smoothing", new: "Smoothing") -> float:
            return min(len(values), _MOST_COMPARED) * math.log(error(old) / error(new))

        def best(options: list[tuple[float, float, float, float]]) -> "Smoothing":
            return min((_smoothing(*each) for each in options), key=error)

        found = best([(a, 1.0, 0.0, 0.0) for a in _LEVELS])
        rivals = {
            best([(a, share, 0.0, 0.0) for a in _LEVELS for share in _PERSISTENCES]): _RETURNS,
            best([(a, 1.0, b, 0.0) for a in _LEVELS[2:] for b in _SLOPES]): _CHANGES,
        }
        margins = {found: 0.0} | {each: gain(found, each) - cost for each, cost in rivals.items()}
        found = max(margins, key=margins.__getitem__)
        if 1 < season < window:
            echoing = best([(found.level, found.persistence, found.slope, e) for e in _ECHOES])
            found = echoing if gain(found, echoing) > _CHANGES else found
        return found, error(found, len(values))

    def weights(self, window: int, season: int) -> Numbers:
        """Newest first."""
        return _weights(self, window, season)

    def errors(self, values: Numbers, window: int, season: int) -> Numbers:
        """Of its guess at each value but the first, along the last axis."""
        taps, count = np.append(1, -self.weights(window, season)), values.shape[-1]
        if values.ndim == 1:
            return np.convolve(np.append(np.full(window - 1, values[0]), values), taps, "valid")
        padded, size = (
            np.pad(values, ((0, 0), (window - 1, 0)), "edge"),
            1 << (count + window).bit_length(),
        )
        sums = np.fft.irfft(np.fft.rfft(padded, size) * np.fft.rfft(taps, size), size)
        return sums[:, window : window + count - 1]


@functools.cache
def _smoothing(level: float, persistence: float, slope: float, echo: float) -> Smoothing:
    return Smoothing(level=level, persistence=persistence, slope=slope, echo=echo)


@functools.lru_cache(maxsize=1024)
def _weights(smoothing: Smoothing, window: int, season: int) -> Numbers:
    weights, level, slope, value = np.empty(window), 0.0, 0.0, 1.0
    for age in range(window):  # Holt's damped method, answering one value of 1 and then zeros
        error = value - level - _DAMPING * slope
        level += _DAMPING * slope + smoothing.level * error
        slope = _DAMPING * slope + smoothing.level * smoothing.slope * error
        weights[age], value = level + _DAMPING * slope, 0.0
    weights = (
        _with_sum(weights, smoothing.persistence)
        if smoothing.slope
        else weights * smoothing.persistence / weights.sum()
    )
    if smoothing.echo and 1 < season < window:
        # The last season's error is measured against as much of its own window as there is.
        before = weights[: window - season]
        weights[season - 1 :] += smoothing.echo * np.append(
            1, -_with_sum(before, smoothing.persistence)
        )
    return weights


def _with_sum(weights: Numbers, total: float) -> Numbers:
    return np.asarray(weights + (total - weights.sum()) / len(weights))
