"""Diffusion at every step: the data melting into noise, and samples coming back out of it."""

from dataclasses import dataclass

import numpy as np

from engine.analysis.generating.halves import rows_of_class, with_class
from engine.analysis.plane import Plane
from engine.common.numerics import Numbers
from engine.data.split import TRAIN
from engine.generative.diffusion import Diffusion
from engine.kernels.memory import Array, allocate
from engine.kernels.program import Program
from engine.kernels.rows import MAX_LANES, Feed
from engine.models.generator import Generator
from engine.networks.probe import Runner

NOISE_REACH = 3.0  # standard deviations

_POINTS, _PICTURES, _ARROWS = 8 * MAX_LANES, 3, 15


@dataclass(frozen=True, eq=False)
class Denoising:
    """Arrays are [time, row, value], from the noise to the data, and scaled as the data is."""

    times: Numbers
    melting: Numbers  # real rows
    trails: Numbers  # samples
    guesses: Numbers  # of pictures: the clean row that the network expects, at each step
    field: tuple[Numbers, Numbers] | None  # of points: places, and where a step takes each one


def denoising(generator: Generator, plane: Plane, chosen: int) -> Denoising:
    method, dataset, is_picture = generator.method, plane.dataset, generator.space.is_picture
    assert isinstance(method, Diffusion)
    count, (time, a, s, _, _) = (
        _PICTURES if is_picture else _POINTS,
        method.coefficients(method.shares),
    )
    x = dataset.x[np.resize(rows_of_class(generator, dataset, TRAIN, chosen), count)]
    noise = np.random.default_rng(0).normal(size=x.shape)
    melting = a[:, None, None] * x + s[:, None, None] * noise
    trails, runner = _trails(generator, method, count, chosen), Runner(generator.network)

    def combined(factors: Numbers, at: Numbers) -> Numbers:
        """For each step, a mix of some places and of what the network gives there."""
        return np.array(
            [
                own * x
                + given * runner.outputs(with_class(generator, np.c_[x, 0 * x[:, 0] + t], chosen))
                for t, (own, given), x in zip(time, factors, at, strict=False)
            ]
        )

    times = method.times(method.shares)
    if is_picture:
        guesses = combined(method.estimates(method.shares[:-1])[:, 0], trails)
        return Denoising(times, melting, trails, np.concatenate([guesses, trails[-1:]]), None)
    field = None
    if generator.space.width == 2:
        ticks = np.linspace(-NOISE_REACH, NOISE_REACH, _ARROWS + 2)[1:-1]
        places = np.stack(np.meshgrid(ticks, ticks), axis=-1).reshape(-1, 2)
        field = places, combined(method.strides()[:, 1:3], np.array([places] * method.steps))
    return Denoising(times, melting, trails, trails[:0], field)


def _trails(generator: Generator, method: Diffusion, count: int, chosen: int) -> Numbers:
    fetch, source = generator.plan_source(
        generator.seeds(count, 0, chosen), feed := Feed(MAX_LANES)
    )
    stages, x = method.plan_steps(generator.network, source)
    kept: Array = allocate(len(stages), len(x), -(-count // feed.lanes) * feed.lanes)
    for stage, out in zip(stages, kept, strict=True):
        fetch += [*stage, feed.collect(out, x)]
    Program([feed.over(np.arange(count), fetch)]).run()
    return np.nan_to_num(kept[..., :count].swapaxes(1, 2)).astype(float)
