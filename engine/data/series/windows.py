"""Between a series' values and the network's: windows of departures, and rolled forecasts."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import get_args

import numpy as np

from engine.common.numerics import Numbers
from engine.data.series.framing import Framing
from engine.data.series.panel import Panel
from engine.data.series.profile import Profile, Warp, unwarped, warped
from engine.kernels.rows import Rows

Step = Callable[[Numbers], Numbers]  # from rows of raw inputs to the raw targets that follow

_WILDEST, _PIECE_VALUES = 1e30, 500_000


class Profiles:
    """Every series' profiles as arrays, indexed [series, column]."""

    def __init__(self, framing: Framing, window: int, columns: int = 1) -> None:
        """Until they are fitted, they leave each of so many `columns` as it is."""
        profiles = framing.profiles or ((Profile(),) * columns,) * len(framing.names)

        def gathered(key: str) -> np.ndarray:
            return np.array([[getattr(each, key) for each in own] for own in profiles])

        self.warp, self.least = gathered("warp"), gathered("least")
        self.centre, self.scale, self.slope = map(gathered, ("centre", "scale", "slope"))
        self.trust, self.reach = gathered("trust"), gathered("reach")
        self.floor = np.where(gathered("is_never_negative"), 0, -np.inf)
        season = framing.calendar.season
        weights = [[p.smoothing.weights(window, season)[::-1] for p in own] for own in profiles]
        self.weights = np.array(weights).swapaxes(1, 2)  # [series, step, column]
        cycles = framing.calendar.cycles
        tables = [[each.season_tables(cycles) for each in own] for own in profiles]
        self.seasons = [  # for each cycle, [series, slot, column]
            np.array([[each[n] for each in own] for own in tables]).swapaxes(1, 2)
            for n in range(len(cycles))
        ]

    def warped(self, values: Numbers, series: Rows) -> Numbers:
        """`values` is [..., column], and may end after the targets."""
        own = np.s_[series, : values.shape[-1]]
        for warp in self._warps:
            is_warped = self.warp[own] == warp
            values = np.where(is_warped, warped(values, warp, self.least[own] + 1e-300), values)
        return values

    def unwarped(self, values: Numbers, series: Rows) -> Numbers:
        own = np.s_[series, : values.shape[-1]]
        for warp in self._warps:
            values = np.where(self.warp[own] == warp, unwarped(values, warp), values)
        return np.asarray(np.maximum(values, self.floor[own]))

    @cached_property
    def _warps(self) -> list[Warp]:
        return [warp for warp in get_args(Warp)[1:] if np.any(self.warp == warp)]


class Windows:
    """A *remainder* is a value less its trend and seasons, on its series' scale. A *departure* is a
    remainder less the first guess at the next, which is the window's smoothed level."""

    def __init__(self, panel: Panel, window: int) -> None:
        self.panel, self.window, self._framing = panel, window, panel.framing
        self.profiles = Profiles(self._framing, window, panel.values.shape[1])
        self._cycles = self._framing.calendar.cycles
        series = panel.series
        rest = self.profiles.warped(panel.values, series) - self._usual(series, panel.steps)[0]
        self._remainders = (rest / self.profiles.scale[series]).clip(-_WILDEST, _WILDEST)
        self._level_spikes()

    def _level_spikes(self) -> None:
        """Like a gap, each takes the remainder before it."""
        panel = self.panel
        for series, own in enumerate(self._framing.profiles):
            for column, spikes in ((n, each.spikes) for n, each in enumerate(own) if each.spikes):
                steps, which = np.array(spikes), np.full(len(spikes), series)
                entries, before = (panel.latest(which, steps - n, column) for n in (0, 1))
                is_there = (before >= 0) & (panel.steps[entries] == steps)
                remainders = self._remainders[:, column]
                remainders[entries[is_there]] = remainders[before[is_there]]

    def examples(self, entries: Rows) -> tuple[Numbers, Numbers]:
        """The raw inputs before these entries, and their raw targets."""
        channels = self._remainders.shape[1] + self._framing.has_season_input
        inputs = np.empty((len(entries), self.window * channels), order="F")
        targets, step = self._remainders[entries], _PIECE_VALUES // inputs.shape[1] + 1
        for rows in (slice(first, first + step) for first in range(0, len(entries), step)):
            series, origins = self.panel.series[entries[rows]], self.panel.steps[entries[rows]] - 1
            weights = self.profiles.weights[series]
            inputs[rows], guesses = self._inputs(*self._past(series, origins), weights)
            targets[rows] -= guesses
        return inputs, targets[:, : self.panel.targets]

    def inputs_after(self, entries: Rows) -> Numbers:
        series, origins = self.panel.series[entries], self.panel.steps[entries]
        return self._inputs(*self._past(series, origins), self.profiles.weights[series])[0]

    def roll(self, step: Step, series: Rows, origins: Rows) -> Iterator[Numbers]:
        """The targets one step after each origin, then two steps after, and so on without end.

        Nothing after an origin is seen. Other columns stay at their last remainder.
        """
        profiles, count = self.profiles, self.panel.targets
        past, seasons = self._past(series, origins)
        weights, scale = profiles.weights[series], profiles.scale[series]
        drift = profiles.slope[series] * self._framing.calendar.span
        trust, reach = profiles.trust[series], profiles.reach[series]
        ahead, (usual, _) = 0, self._usual(series, origins + 1)
        while True:
            inputs, guesses = self._inputs(past, seasons, weights)
            past[:, :-1] = past[:, 1:]
            past[:, -1, :count] = (guesses[:, :count] + step(inputs)).clip(-_WILDEST, _WILDEST)
            faded = drift * (ahead + trust * reach * np.expm1(-ahead / reach))
            yield profiles.unwarped((usual - faded + scale * past[:, -1])[:, :count], series)
            ahead += 1
            usual, season = self._usual(series, origins + ahead + 1)
            seasons[:, :-1] = seasons[:, 1:]
            seasons[:, -1] = season[:, : seasons.shape[2]] / scale[:, :1]

    def _usual(self, series: Rows, steps: Rows) -> tuple[Numbers, Numbers]:
        """The trend with the seasons, and the seasons alone, as [..., column]."""
        if steps.size > (span := int(np.ptp(steps)) + 1 if steps.size else 0):  # No need to sort.
            distinct, places = steps.min() + np.arange(span), steps - steps.min()
        else:
            distinct, places = np.unique(steps, return_inverse=True)
        elapsed, profiles = self._framing.calendar.elapsed(distinct), self.profiles
        trend = profiles.centre[series] + profiles.slope[series] * elapsed[places][..., None]
        seasons = np.zeros_like(trend)
        for cycle, table in zip(self._cycles, profiles.seasons, strict=True):
            seasons += table[series, cycle.slot(elapsed)[places]]
        return trend + seasons, seasons

    def _past(self, series: Rows, origins: Rows) -> tuple[Numbers, Numbers]:
        """The remainders up to each origin, and the season of the step after each of those."""
        series, steps = series[:, None], origins[:, None] + np.arange(1 - self.window, 1)
        past = np.empty((*steps.shape, self._remainders.shape[1]))
        for column, remainders in enumerate(self._remainders.T):
            entries = self.panel.latest(series, steps, column)
            if self._framing.profiles:  # A series that is too short starts with its first value.
                firsts = np.take_along_axis(entries, (entries >= 0).argmax(axis=1)[:, None], 1)
                entries = np.maximum(entries, firsts)
            gap = 0 if self._framing.profiles else np.nan
            past[..., column] = np.where(entries >= 0, remainders[entries], gap)
        if not self._framing.has_season_input:
            return past, past[..., :0]
        return past, (self._usual(series, steps + 1)[1] / self.profiles.scale[series])[..., :1]

    def _inputs(self, past: Numbers, seasons: Numbers, weights: Numbers) -> tuple[Numbers, Numbers]:
        guesses = np.nan_to_num(np.einsum("rsc,rsc->rc", past, weights))
        inputs = np.concatenate([past - guesses[:, None], seasons], axis=2)
        return inputs.reshape(len(past), inputs.shape[1] * inputs.shape[2]), guesses
