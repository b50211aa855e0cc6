"""A recurrent layer step by step: its state and gates, and how far back its gradient reaches."""

import functools
from dataclasses import dataclass, replace

import numpy as np

from engine.common.numerics import Numbers
from engine.kernels.memory import Array, allocate
from engine.kernels.program import Program
from engine.kernels.rows import Feed
from engine.networks.layers import LAYERS
from engine.networks.network import Network
from engine.training.learning import plan_gradient
from engine.training.run import Run
from engine.training.setup import Setup

_ROWS = 16


@dataclass(frozen=True)
class ThroughTime:
    states: dict[str, Array]  # for the example, [unit, step]
    reach: Numbers  # the size of ∂L/∂h, by steps back from the last, as a share of its largest
    untrained: dict[str, Numbers]  # the same for each kind of layer in its place, by title


def through_time(setup: Setup, network: Network, index: int, example: Array) -> ThroughTime:
    feed = Feed(1)
    passes = network.plan(example[None].copy(), feed)
    Program([feed.over(np.arange(1), passes.forward)]).run()
    states = {
        name: np.nan_to_num(values[..., 0].T)
        for name, values in passes.plans[index].inner.items()
        if values.size
    }
    if setup.dataset.problem.text:  # Every step has a loss, so no gradient has to reach back.
        return ThroughTime(states, np.zeros(0), {})
    return ThroughTime(states, _reach(setup, network, index), _untrained_reaches(setup, index))


@functools.lru_cache(maxsize=1)
def _untrained_reaches(setup: Setup, index: int) -> dict[str, Numbers]:
    layers, untrained = list(setup.experiment.unrolled.layers), {}
    for kind in (kind for kind in LAYERS.values() if kind.ends_sequence):
        layers[index] = kind.parse(layers[index].model_dump(include={"units", "name", "inputs"}))
        other = replace(setup, experiment=setup.experiment.changed(layers=layers))
        untrained[kind.title] = _reach(other, Run.start(other).network(), index)
    return untrained


def _reach(setup: Setup, network: Network, index: int) -> Numbers:
    rows = setup.training_sample[:: len(setup.training_sample) // _ROWS + 1]
    feed, gradients = Feed(len(rows)), allocate(network.architecture.size)
    steps, passes = plan_gradient(setup, network, feed, gradients, is_learning=False)
    Program([feed.over(rows, steps)]).run()
    by_step = np.nan_to_num(passes.plans[index].inner["gradient"]).astype(float)
    sizes = np.sqrt(np.square(by_step).sum(axis=(1, 2)))[::-1]
    return np.asarray(sizes / (sizes.max() or 1))
