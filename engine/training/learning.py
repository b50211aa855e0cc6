"""The steps that turn some rows into a gradient: forward, the loss's gradient, and backward."""

import math

from engine.kernels import functions as f
from engine.kernels.compiler import Kernel, Step
from engine.kernels.memory import Array, scalars
from engine.kernels.rows import KEY, START, Feed
from engine.kernels.vector import LANES, Floats, Ints, load, mix, sqrt, store, uniform
from engine.network import Network, Passes
from engine.training.run import Setup


@Kernel
def _add_noise(x: Floats, size: int, spread: Floats, cursor: Ints) -> None:
    """Normal numbers by Box and Muller's transform."""
    first, second = (
        mix(mix(cursor[KEY], -2), cursor[START]),
        mix(mix(cursor[KEY], -3), cursor[START]),
    )
    for i in range(0, size, LANES):
        radius = sqrt(f.at_least(-2.0 * f.log(1.0 - uniform(first, i)), 0.0))
        store(x, i, load(x, i) + spread[0] * radius * f.cos(2 * math.pi * uniform(second, i)))


def plan_gradient(
    setup: Setup, network: Network, feed: Feed, gradients: Array, *, is_learning: bool = True
) -> tuple[list[Step], Passes]:
    """Unless it `is_learning`, there is no dropout or noise, and the network stays untouched."""
    objective, noise = setup.objective, setup.experiment.training.input_noise
    passes = network.plan(objective.dataset.x, feed, gradients, is_learning=is_learning)
    (gather, *forward), x, y = passes.forward, passes.tensors[0].values, passes.tensors[-1]
    if noise and is_learning:
        forward.insert(0, _add_noise(x, x.size, scalars(noise), feed.cursor))
    fetch, t, weights = objective.plan_targets(feed)
    loss = objective.form.gradient(y.values, t, weights, y.gradient, *t.shape, feed.cursor)
    return [*fetch, gather, *forward, loss, *passes.backward], passes
