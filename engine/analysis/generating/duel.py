"""A GAN's two sides: how the generator bends its noise, and where the discriminator pushes."""

from dataclasses import dataclass

import numpy as np

from engine.analysis.generating.halves import grid_lines, grid_points, lifted, with_class
from engine.analysis.plane import Plane
from engine.common.numerics import Numbers
from engine.generative.method import halves
from engine.kernels.matrices import sum_each
from engine.kernels.memory import Array, allocate
from engine.kernels.program import Program
from engine.models.generator import Generator
from engine.networks.probe import Probe, outputs

_SAMPLES, _RESOLUTION, _MOST_CLASSES = 128, 72, 8


@dataclass(frozen=True, eq=False)
class Duel:
    bent: Array  # [row, column, value] for pictures, or else [line of a grid, point, value]
    samples: Array
    beliefs: Numbers  # for each sample, the discriminator's probability that it is real
    pushes: Numbers  # for each sample, the way in which the generator's loss falls fastest
    opinion: Numbers | None


class DiscriminatorMap:
    """The discriminator's probability that each point of the plane is real, as [up, across]."""

    def __init__(self, generator: Generator, plane: Plane, chosen: int | None = None) -> None:
        """With no class `chosen`, a point is as real as it is for any class."""
        every = range(min(max(len(generator.space.classes), 1), _MOST_CLASSES))
        classes, grid = every if chosen is None else [chosen], plane.grid(_RESOLUTION)
        x = np.vstack([with_class(generator, grid, each) for each in classes])
        self.probe = Probe(halves(generator.network)[1], x)

    def __call__(self) -> Numbers:
        return _chances(self.probe.outputs().reshape(-1, _RESOLUTION, _RESOLUTION).max(axis=0))


def duel(generator: Generator, plane: Plane, chosen: int) -> Duel:
    (maker, judge), space = halves(generator.network), generator.space
    points = grid_points() if space.is_picture else grid_lines()
    noise = lifted(points.reshape(-1, 2), generator.noise_width)
    bent = outputs(maker, with_class(generator, noise, chosen)).reshape(*points.shape[:2], -1)
    samples = outputs(maker, with_class(generator, generator.seeds(_SAMPLES).noise, chosen))

    feed, x = judge.architecture.feed(), with_class(generator, samples, chosen)
    passes = judge.plan(x, feed, allocate(len(judge.memory)), is_learning=False, to_input=True)
    (inputs, *_, y), ones = passes.tensors, allocate(1, feed.lanes)
    kept, ones[...] = allocate(1 + space.width, -(-len(x) // feed.lanes) * feed.lanes), 1
    steps = [*passes.forward, *sum_each(y.gradient, [ones]), *passes.backward]
    steps += [
        feed.collect(kept[:1], y.values),
        feed.collect(kept[1:], inputs.gradient[: space.width]),
    ]
    Program([feed.over(np.arange(len(x)), steps)]).run()
    found = np.nan_to_num(kept[:, : len(x)]).astype(float)
    beliefs = _chances(found[0])
    opinion = DiscriminatorMap(generator, plane, chosen)() if space.width == 2 else None
    return Duel(bent, samples, beliefs, ((1 - beliefs) * found[1:]).T, opinion)


def _chances(logits: Array | Numbers) -> Numbers:
    return np.asarray(0.5 + 0.5 * np.tanh(logits / 2), float)
