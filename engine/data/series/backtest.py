"""Forecasting rows that are known, each from the values a horizon before it, to score a model."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.common.numerics import Numbers
from engine.data.encoding import InputEncoding
from engine.data.series.panel import Panel
from engine.data.series.windows import Step, Windows
from engine.data.split import TRAIN, Parts
from engine.kernels.memory import Array
from engine.kernels.rows import Rows

Answers = Callable[[Array], Numbers]  # a model's, for encoded rows

LAST_VALUE, LAST_SEASON = "Same as the last value", "Same as the last season"

_MOST_STEPS, _FEWEST_ROWS = 300_000, 300
_LEAST_SHARE = 1 / 3
_PIECE_VALUES = 500_000
_SEASONS_BACK = 4  # to look for a value, if the last season has a gap there


def step_of(answers: Answers, inputs: InputEncoding) -> Step:
    return lambda raw: answers(inputs.encode(raw))


@dataclass(frozen=True, eq=False)
class Backtest:
    """Its `rows` are those of the dataset, and its values are in the targets' own units."""

    windows: Windows
    inputs: InputEncoding
    entries: Rows  # for each row
    horizon: int
    parts: Parts

    @property
    def panel(self) -> Panel:
        return self.windows.panel

    @cached_property
    def distance(self) -> str:
        """In words, how far ahead the earliest held-out part is scored."""
        part = np.unique(self.parts)[:2][-1]
        _, steps, origins = self._places(self.scored(np.flatnonzero(self.parts == part)))
        furthest = int(np.max(steps - origins))
        words = f"{self.panel.framing.calendar.counted(furthest)} ahead"
        return words if np.all(steps - origins == self.horizon) else f"up to {words}"

    @property
    def work(self) -> int:
        """Of preparing one step of one row, as a number of the network's multiplications."""
        return 400 * len(self.inputs.inputs)

    def scored(self, rows: Rows) -> Rows:
        """Those with a whole horizon before them, unless they are few. Of very many, a sample."""
        _, steps, origins = self._places(rows)
        if (is_far := steps - origins == self.horizon).sum() >= _LEAST_SHARE * len(rows):
            rows = rows[is_far]
        most = max(_MOST_STEPS // self.horizon, _FEWEST_ROWS)
        if len(rows) <= most or self.horizon == 1:
            return rows
        return np.sort(np.random.default_rng(0).choice(rows, most, replace=False))

    def actual(self, rows: Rows) -> Numbers:
        return self.panel.values[self.entries[rows], : self.panel.targets]

    def answers(self, model: Answers, rows: Rows) -> Numbers:
        """Some rows at a time, as each needs several copies of its window."""
        pieces = np.array_split(rows, len(rows) * len(self.inputs.inputs) // _PIECE_VALUES + 1)
        return np.concatenate([self._rolled(model, each) for each in pieces])

    def _rolled(self, model: Answers, rows: Rows) -> Numbers:
        series, steps, origins = self._places(rows)
        found, distances = np.empty((len(rows), self.panel.targets)), steps - origins
        rolled = self.windows.roll(step_of(model, self.inputs), series, origins)
        for distance, values in zip(range(1, distances.max(initial=0) + 1), rolled, strict=False):
            found[distances == distance] = values[distances == distance]
        return found

    def baselines(self, rows: Rows) -> dict[str, Numbers]:
        """The answers that learn nothing, by their titles."""
        series, steps, origins = self._places(rows)
        found = {LAST_VALUE: (last := self._values(series, origins))}
        if (season := self.panel.framing.calendar.season) > 1:
            back = steps + (origins - steps) // season * season
            for earlier in (back - n * season for n in reversed(range(_SEASONS_BACK))):
                entries = self.panel.latest(series, earlier, 0)
                is_there = (entries >= 0) & (self.panel.steps[entries] == earlier)
                last = np.where(is_there[:, None], self._values(series, earlier), last)
            found[LAST_SEASON] = last
        return found

    def variances(self, rows: Rows) -> Numbers | None:
        """What R² measures each row's squared error against, or None if nothing varies.

        It is the error of the series' own mean over these rows, or that of its last value if that
        is smaller. So neither the levels of several series nor a random walk earns any credit.
        """
        (series, _, origins), actual = self._places(rows), self.actual(rows)
        counts = self._sums(series, np.ones_like(actual))
        means = self._sums(series, actual) / counts.clip(min=1)
        about_mean = self._sums(series, np.square(actual - means[series]))
        about_last = self._sums(series, np.square(actual - self._values(series, origins)))
        least = np.where(counts > 2, np.minimum(about_mean, about_last), about_last)
        pooled = (least / self._sizes).sum(axis=0) / max(len(rows), 1)
        return pooled * self._sizes[series] if np.all(pooled > 1e-20) else None

    def scores(self, answers: Numbers, rows: Rows) -> dict[str, float]:
        """R² is NaN where it is undefined."""
        squares, variances = np.square(answers - self.actual(rows)), self.variances(rows)
        r2 = np.nan if variances is None else float(1 - np.mean(squares / variances))
        return {"r2": r2, "rmse": float(np.sqrt(squares.mean()))}

    def _places(self, rows: Rows) -> tuple[Rows, Rows, Rows]:
        """Each row's series, its step, and the last step that its forecast may see."""
        panel, entries = self.panel, self.entries[rows]
        series, steps = panel.series[entries], panel.steps[entries]
        firsts = panel.first_steps[entries] + self.windows.window - 1
        # The trend and the weights have seen every training row, so no forecast predates those.
        fitted = self._last_training_steps[series]
        firsts = np.where(steps > fitted, np.maximum(firsts, fitted), firsts)
        return series, steps, np.maximum(steps - self.horizon, firsts)

    @cached_property
    def _last_training_steps(self) -> Rows:
        panel, entries = self.panel, self.entries[self.parts == TRAIN]
        steps = np.full(len(panel.framing.names), panel.steps.min())
        np.maximum.at(steps, panel.series[entries], panel.steps[entries])
        return steps

    def _values(self, series: Rows, steps: Rows) -> Numbers:
        panel, columns = self.panel, range(self.panel.targets)
        entries = np.column_stack([panel.latest(series, steps, column) for column in columns])
        usual = self.windows.profiles.centre[series, : panel.targets]
        return np.where(entries >= 0, panel.values[entries, columns], usual)

    def _sums(self, series: Rows, values: Numbers) -> Numbers:
        count = len(self.panel.framing.names)
        return np.column_stack([np.bincount(series, column, count) for column in values.T])

    @cached_property
    def _sizes(self) -> Numbers:
        """Each series' mean squared change, by which a large one counts no more than a small."""
        panel = self.panel
        series, values = panel.series[panel.is_known], panel.values[panel.is_known, : panel.targets]
        changes = np.square(np.diff(values, axis=0))[follows := np.diff(series) == 0]
        counts = self._sums(series[1:][follows], np.ones_like(changes)).clip(min=1)
        sizes = self._sums(series[1:][follows], changes) / counts
        return np.where(sizes > 0, sizes, 1.0)
