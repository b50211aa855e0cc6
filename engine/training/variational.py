"""Variational inference: the loss of drawn weights, plus their divergence from the prior.

For the prior N(0, s²), a weight's divergence is KL = log(s / σ) + (σ² + μ²) / 2s² − ½. It is added
with the factor τ that turns the total negative log-likelihood into the mean loss: 1 / N for N rows,
and for a squared loss also times the noise's variance.
"""

from collections.abc import Iterator

from engine.common.shapes import Indices
from engine.kernels import functions as f
from engine.kernels.compiler import Kernel, Step
from engine.kernels.memory import Array, scalars
from engine.kernels.rows import COUNT, Feed, real_lanes
from engine.kernels.vector import (
    LANES,
    Floats,
    Ints,
    lane_numbers,
    lane_sum,
    load,
    splat,
    store,
    where,
)
from engine.networks.layers.variational import VariationalDense
from engine.networks.network import Network
from engine.training.setup import Setup

_NOISE_PACE = 0.002


@Kernel
def _track_noise(
    noise: Floats, y: Floats, t: Floats, outputs: int, lanes: int, cursor: Ints
) -> None:
    """A running mean of the drawn networks' squared error, which is the likeliest variance."""
    squares = splat(0.0)
    for k in range(outputs):
        for lane in range(0, lanes, LANES):
            error = load(y, k * lanes + lane) - load(t, k * lanes + lane)
            squares += real_lanes(error * error, lane, cursor)
    noise[0] += _NOISE_PACE * (lane_sum(squares) / (outputs * cursor[COUNT]) - noise[0])


def plan_noise_estimate(network: Network, y: Array, t: Array, feed: Feed) -> list[Step]:
    noise = network.architecture.views(network.memory)[-1].get("noise")
    return [] if noise is None else [_track_noise(noise, y, t, *y.shape, feed.cursor)]


@Kernel
def _pull_to_prior(
    gradients: Floats,
    own: Floats,
    size: int,
    width: int,
    units: int,
    factors: Floats,
    noise: Floats,
    step: Ints,
) -> None:
    """Add τ μ / s² to the means' gradient, and τ (σ² / s² − 1) to that of their log spreads."""
    warmth = min((step[0] + 1) / factors[2], 1.0) ** 2
    tau, precision = warmth * factors[0] * noise[0], factors[1]
    for i in range(0, size, LANES):
        share = where(lane_numbers(i % width) < units, tau, 0.0)
        store(gradients, i, load(gradients, i) + share * precision * f.flush(load(own, i), 1e-20))
        variance = f.exp(2.0 * load(own, size + i))
        store(gradients, size + i, load(gradients, size + i) + share * (precision * variance - 1.0))


def plan_prior(setup: Setup, weights: Array, gradients: Array, step: Indices) -> Iterator[Step]:
    architecture = setup.architecture
    training = setup.experiment.training
    noise = architecture.views(weights)[-1].get("noise", scalars(1))
    share = setup.head.loss_factor
    factors = scalars(share / setup.training_rows, training.prior_spread**-2, training.warm_up)
    blocks = architecture.blocks(weights), architecture.blocks(gradients)
    layers = zip(architecture.layers, architecture.shapes[1:], *blocks, strict=True)
    for layer, shape, block, gradient_blocks in layers:
        if layer.spreads:
            means = VariationalDense.halves(block)[0]
            yield _pull_to_prior(
                gradient_blocks,
                block,
                means.size,
                means.shape[1],
                shape[0],
                factors,
                noise,
                step,
            )
