"""Forecasts along a series: one step ahead, and rolled forward on their own answers."""

from dataclasses import dataclass

import numpy as np

from engine.common.numerics import Numbers
from engine.data.encoding import InputEncoding
from engine.data.split import TEST, TRAIN, VALIDATION
from engine.heads.head import Head
from engine.heads.objective import Objective
from engine.kernels.rows import Rows
from engine.networks.network import Network
from engine.networks.probe import Probe, outputs

_MOST_SHOWN, _MOST_ROLLED, _MULTIPLICATIONS = 360, 120, 2e8


class RollingForecaster:
    """Feeds a network its own forecasts. Any other series stays at its last value."""

    def __init__(self, network: Network, head: Head, inputs: InputEncoding) -> None:
        self._head, self._inputs = head, inputs
        self._x = np.zeros((1, len(inputs.names)), np.float32)
        self._probe = Probe(network, self._x)

    def roll(self, window: Numbers, steps: int) -> Numbers:
        """From one row of raw inputs, the targets of so many steps."""
        past, found = window.reshape(self._inputs.shape or ()), []
        for _ in range(steps):
            self._x[...] = self._inputs.encode(past.reshape(1, -1))
            found.append(self._head.answers(self._probe.outputs())[0])
            past = np.vstack([past[1:], [*found[-1], *past[-1, len(found[-1]) :]]])
        return np.array(found).reshape(steps, len(self._head.encoding.names))


@dataclass(frozen=True)
class Forecast:
    rows: Rows  # the latest that may be seen
    answers: Numbers  # each from the true values before it
    rolled_from: int  # a row
    rolled: Numbers


def forecast(network: Network, objective: Objective, *, show_test: bool) -> Forecast:
    """The rolled forecast starts where the training rows end."""
    dataset, work = objective.dataset, network.architecture.work
    start = min(len(dataset.rows(TRAIN)), len(dataset.parts) - 1)
    end = int(np.sum(dataset.parts <= (TEST if show_test else VALIDATION)))
    count = min(max(int(_MULTIPLICATIONS / work), 100), _MOST_SHOWN)
    end = min(end, start + count // 2)
    rows = np.arange(max(end - count, 0), end)
    steps = min(max(end - start, len(rows) // 5, 1), count // 3, _MOST_ROLLED)
    window = dataset.raw_inputs(np.array([start]))
    answers = objective.head.answers(outputs(network, dataset.x[rows]))
    return Forecast(
        rows,
        answers,
        start,
        RollingForecaster(network, objective.head, dataset.inputs).roll(window, steps),
    )
