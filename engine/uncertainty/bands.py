"""The band around a forecast, from how wrong the model was at each distance on held-out rows."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Self

import numpy as np

from engine.common.numerics import Numbers
from engine.data.series.backtest import Backtest
from engine.data.series.windows import Profiles, Step
from engine.data.split import TRAIN, Parts
from engine.kernels.rows import Rows

_ORIGINS, _FURTHEST, _MULTIPLICATIONS = (150, 600), 400, 5e9
_MOST_OPTIMISM = 9.0  # of the training rows' squared errors, as a factor
_TRAINING_WORTH = 2.0  # The training rows' errors count as so many independent held-out ones.


@dataclass(frozen=True, eq=False)
class Band:
    """Its errors are on each series' own scale, so that all the series calibrate it together."""

    profiles: Profiles
    spreads: Numbers  # [distance, target]: the root mean square error, from 1 step on
    trials: Numbers  # for each distance, how many independent errors that rests on
    ratios: Numbers  # [error, target]: the errors' sizes as multiples of their distance's spread
    is_held_out: bool

    @classmethod
    def calibrate(cls, backtest: Backtest, step: Step, parts: Parts) -> Self:
        panel, entries = backtest.panel, backtest.entries
        seen, unseen = entries[parts == TRAIN], entries[parts != TRAIN]
        length = np.bincount(panel.series[entries]).max()
        furthest = int(np.clip(length // 2, 1, _FURTHEST))
        training = _errors(backtest, step, seen, furthest)
        held_out = _errors(backtest, step, unseen, furthest) if len(unseen) else training
        (expected, _), (found, counts) = _mean_squares(training), _mean_squares(held_out)
        expected = expected * np.clip(found[0] / expected[0], 1, _MOST_OPTIMISM)
        # Forecasts from neighbouring origins share most of their error, and so do series.
        rows, series = len(unseen) or len(seen), len(np.unique(panel.series[entries]))
        trials = counts / held_out.shape[1] * rows / np.arange(1, furthest + 1) / series**0.5
        trust = (trials / (trials + _TRAINING_WORTH))[:, None]
        spreads = np.sqrt(np.maximum.accumulate(trust * found + (1 - trust) * expected))
        ratios = (np.abs(held_out) / np.sqrt(found)[:, None])[counts >= counts[0] / 2]
        ratios = ratios.reshape(-1, panel.targets)
        trials = np.minimum.accumulate(trials)
        ratios = ratios[~np.isnan(ratios[:, 0])]
        return cls(backtest.windows.profiles, spreads, trials, ratios, len(unseen) > 0)

    def bounds(self, answers: Numbers, series: Rows, distances: Rows, share: float) -> Numbers:
        """[row, lower or upper, target]"""
        profiles, furthest = self.profiles, len(self.spreads)
        within = np.minimum(distances, furthest) - 1
        growth = np.log(self.spreads[-1] / self.spreads[(furthest - 1) // 4]) / np.log(4)
        beyond = np.maximum(distances / furthest, 1)[:, None] ** growth.clip(0.25, 1)
        reach = self._quantiles(share)[within] * self.spreads[within] * beyond
        reach *= profiles.scale[series, : answers.shape[1]]
        middle = profiles.warped(answers, series)
        lower, upper = (profiles.unwarped(middle + side * reach, series) for side in (-1, 1))
        return np.stack([np.minimum(lower, answers), np.maximum(upper, answers)], axis=1)

    def _quantiles(self, share: float) -> Numbers:
        """[distance, target]: the errors' own quantile, widened as by Student's t where few."""
        normal = -NormalDist().inv_cdf((1 - share) / 2)
        trust = self.trials[0] / (self.trials[0] + 3 / (1 - share))
        own = np.quantile(self.ratios, share, axis=0) if len(self.ratios) else np.array([normal])
        widening = 1 + (normal**2 + 1) / (4 * (self.trials + 2 * _TRAINING_WORTH))
        return np.asarray((trust * own + (1 - trust) * normal) * widening[:, None])


def _errors(backtest: Backtest, step: Step, entries: Rows, furthest: int) -> Numbers:
    """[distance, origin, target], from just before some of these entries. NaN if none is known."""
    panel, profiles = backtest.panel, backtest.windows.profiles
    count = int(np.clip(_MULTIPLICATIONS / (furthest * backtest.work), *_ORIGINS))
    entries = np.random.default_rng(0).permutation(entries)[:count]
    series, origins = panel.series[entries], panel.steps[entries] - 1
    errors = np.empty((furthest, len(entries), panel.targets))
    for index, answers in zip(
        range(furthest), backtest.windows.roll(step, series, origins), strict=False
    ):
        found = panel.latest(series, steps := origins + index + 1, 0)
        actual = panel.values[found, : panel.targets]
        error = profiles.warped(actual, series) - profiles.warped(answers, series)
        is_known = (panel.steps[found] == steps) & panel.is_known[found]
        errors[index] = np.where(is_known[:, None], error, np.nan)
    return np.asarray(errors / profiles.scale[series, : panel.targets])


def _mean_squares(errors: Numbers) -> tuple[Numbers, Rows]:
    """For each distance, and how many errors it has."""
    counts = (~np.isnan(errors[..., 0])).sum(axis=1)
    squares = np.nansum(np.square(errors), axis=1) / counts.clip(min=1)[:, None]
    return np.maximum(squares, 1e-24), counts
