"""Forecasts along a series: one step ahead, and rolled forward on their own answers."""

from dataclasses import dataclass

import numpy as np

from engine.common.numerics import Numbers
from engine.data.dataset import Dataset
from engine.data.split import TEST, TRAIN, VALIDATION
from engine.kernels.rows import Rows
from engine.models.predictor import Predictor

_MOST_SHOWN, _MOST_ROLLED, _MULTIPLICATIONS = 360, 120, 2e8


def _roll(model: Predictor, window: Numbers, steps: int) -> Numbers:
    """From one row of raw inputs, the targets of so many steps, each fed back as an input.

    Any other series stays at its last value.
    """
    inputs, answers = model.signature.inputs, model.answerer()
    past, found = window.reshape(inputs.shape or ()), []
    for _ in range(steps):
        found.append(answers(inputs.encode(past.reshape(1, -1)))[0])
        past = np.vstack([past[1:], [*found[-1], *past[-1, len(found[-1]) :]]])
    return np.array(found).reshape(steps, len(model.signature.targets.names))


@dataclass(frozen=True)
class Forecast:
    rows: Rows  # the latest that may be seen
    answers: Numbers  # each from the true values before it
    rolled_from: int  # a row
    rolled: Numbers


def forecast(model: Predictor, dataset: Dataset, *, show_test: bool) -> Forecast:
    """The rolled forecast starts where the training rows end."""
    start = min(len(dataset.rows(TRAIN)), len(dataset.parts) - 1)
    end = int(np.sum(dataset.parts <= (TEST if show_test else VALIDATION)))
    count = min(max(int(_MULTIPLICATIONS / model.work), 100), _MOST_SHOWN)
    end = min(end, start + count // 2)
    rows = np.arange(max(end - count, 0), end)
    steps = min(max(end - start, len(rows) // 5, 1), count // 3, _MOST_ROLLED)
    window = dataset.raw_inputs(np.array([start]))
    return Forecast(rows, model.answers(dataset.x[rows]), start, _roll(model, window, steps))
