"""One series to draw: its values, its forecasts at the horizon, and a first look at its future."""

from dataclasses import dataclass
from itertools import islice

import numpy as np

from engine.common.numerics import Numbers
from engine.data.dataset import Dataset
from engine.data.series.backtest import step_of
from engine.data.split import TEST
from engine.kernels.rows import Rows
from engine.models.predictor import Predictor

_USUAL_STEPS, _MULTIPLICATIONS, _FEWEST_ROWS = 120, 4e8, 30


@dataclass(frozen=True, eq=False)
class Trace:
    series: int
    rows: Rows  # the latest of the series that may be seen
    answers: Numbers  # each from the values a horizon before it
    future: Numbers  # [step after the end, target], by the weights as they are


def steps_shown(horizon: int) -> int:
    return max(_USUAL_STEPS, 3 * horizon)


def trace(model: Predictor, dataset: Dataset, series: int, *, show_test: bool) -> Trace:
    backtest, answers = dataset.backtest, model.answerer()
    panel, horizon = backtest.panel, backtest.horizon
    series = series if series < len(panel.framing.names) else 0
    work = horizon * (model.work + backtest.work)
    count = min(steps_shown(horizon), max(int(_MULTIPLICATIONS / work), _FEWEST_ROWS))
    own = np.flatnonzero(panel.series[backtest.entries] == series)
    is_test = dataset.parts[own] == TEST
    rows = np.concatenate([own[~is_test][-count:], own[is_test & show_test][-count:]])
    found = backtest.answers(answers, rows)
    end = panel.entries_of(series)[-1:]
    rolled = backtest.windows.roll(
        step_of(answers, dataset.inputs), panel.series[end], panel.steps[end]
    )
    future = list(islice(rolled, horizon * len(end)))
    return Trace(series, rows, found, np.reshape(future, (-1, panel.targets)))
