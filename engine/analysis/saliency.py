"""Which inputs an answer hangs on, and the smallest change to them that flips it."""

import functools
from dataclasses import dataclass

import numpy as np

from engine.common.numerics import Numbers
from engine.data.dataset import Dataset
from engine.heads.objective import Objective
from engine.kernels.memory import Array, allocate
from engine.kernels.program import Program
from engine.kernels.rows import Feed
from engine.networks.network import Network

# How far each input may move, as a share of the data's range. Each has a lane of its own.
BUDGETS = np.array([0, 0.5, 1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40]) / 100

_STEPS = 12


@dataclass(frozen=True)
class Attack:
    saliency: Array  # the gradient of the winning class's lead over the next
    changed: Array  # the encoded example within each budget
    answers: Numbers

    @property
    def first_flip(self) -> int | None:
        winners = self.answers.argmax(axis=1)
        return int(np.argmax(winners != winners[0])) or None


@functools.lru_cache(maxsize=1)
def encoded_range(dataset: Dataset) -> tuple[Array, Array]:
    """The lowest and highest training value of each input's channel."""
    x = dataset.training_inputs()
    channels = x.reshape(len(x), dataset.shape[0], -1)
    low, high = (
        each(axis=(0, 2)).repeat(channels.shape[2]) for each in (channels.min, channels.max)
    )
    return low, high


def attack(network: Network, objective: Objective, example: Array) -> Attack:
    """Fool the network by signed gradient steps, within the budget and the data's range."""
    x, feed = np.tile(example, (len(BUDGETS), 1)), Feed(len(BUDGETS))
    passes = network.plan(
        x, feed, allocate(network.architecture.size), is_learning=False, to_input=True
    )
    forward, backward = (
        Program([feed.over(np.arange(len(x)), steps)])
        for steps in (passes.forward, passes.backward)
    )
    inputs, y, lanes = passes.tensors[0], passes.tensors[-1], np.arange(len(x))
    low, high = encoded_range(objective.dataset)
    room = BUDGETS[:, None] * (high - low)
    floor = np.maximum(example - room, np.minimum(low, example))
    ceiling = np.minimum(example + room, np.maximum(high, example))
    forward.run()
    winner, gradients = int(objective.head.answers(y.values.T)[0].argmax()), []
    for _ in range(_STEPS):
        y.gradient[...] = 0 if len(y.values) > 1 else 2 * winner - 1
        if len(y.values) > 1:
            rivals = np.where(np.arange(len(y.values))[:, None] == winner, -np.inf, y.values)
            y.gradient[winner], y.gradient[rivals.argmax(axis=0), lanes] = 1, -1
        backward.run()
        gradients.append(np.nan_to_num(inputs.gradient.T))
        x[...] = (x - 2.5 / _STEPS * room * np.sign(gradients[-1])).clip(floor, ceiling)
        forward.run()
    return Attack(gradients[0][0], x, objective.head.answers(y.values.T))
