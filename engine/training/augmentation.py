"""Random changes to the inputs of training rows, drawn anew for every batch."""

import math
from collections.abc import Iterator

from engine.common.shapes import IMAGE
from engine.experiments.training import Training
from engine.kernels import functions as f
from engine.kernels.compiler import Kernel, Step, inline
from engine.kernels.memory import allocate, scalars
from engine.kernels.rows import KEY, START, Feed
from engine.kernels.vector import (
    LANES,
    Floats,
    Ints,
    Vector,
    lane_numbers,
    load,
    load_each,
    mix,
    offset,
    store,
    uniform,
    where,
)
from engine.networks.tensor import Tensor


@inline
def _key(cursor: Ints, purpose: int) -> int:
    """A random key with a negative stream, as layers use their own indices as theirs."""
    key: int = mix(mix(cursor[KEY], -purpose), cursor[START])
    return key


@Kernel
def _add_noise(x: Floats, size: int, spread: Floats, cursor: Ints) -> None:
    first, second = _key(cursor, 2), _key(cursor, 3)
    for i in range(0, size, LANES):
        store(x, i, load(x, i) + spread[0] * f.normal(uniform(first, i), uniform(second, i)))


@inline
def _between(position: Vector, side: int) -> tuple[Vector, Vector, Vector]:
    """The pixels on both sides of a place, held inside the image, and the second one's share."""
    position = where(position > 0.0, where(position < side - 1, position, side - 1), 0.0)
    low = f.at_least(f.nearest_whole(position - 0.5), 0.0)
    return low, where(low < side - 1, low + 1.0, low), position - low


@Kernel
def _move(
    x: Floats,
    old: Floats,
    channels: int,
    height: int,
    width: int,
    lanes: int,
    limits: Floats,
    cursor: Ints,
) -> None:
    """Turn each image about its middle and shift it. Pixels at the edge fill what is uncovered."""
    plane, middle_y, middle_x = height * width * lanes, (height - 1) / 2, (width - 1) / 2
    for i in range(0, channels * plane, LANES):
        store(old, i, load(x, i))
    for lane in range(0, lanes, LANES):
        down = middle_y + limits[0] * (2.0 * uniform(_key(cursor, 4), lane) - 1.0)
        right = middle_x + limits[0] * (2.0 * uniform(_key(cursor, 5), lane) - 1.0)
        angle = limits[1] * (2.0 * uniform(_key(cursor, 6), lane) - 1.0)
        cos, sin, own = f.cos(angle), f.sin(angle), lane_numbers(0)
        for pixel in range(height * width):
            v, u = pixel // width - middle_y, pixel % width - middle_x
            top, bottom, lower = _between(down + cos * v - sin * u, height)
            left, far, further = _between(right + sin * v + cos * u, width)
            top, bottom = top * (width * lanes) + own, bottom * (width * lanes) + own
            for channel in range(channels):
                image = offset(old, channel * plane + lane)
                a, b = load_each(image, top + left * lanes), load_each(image, top + far * lanes)
                c = load_each(image, bottom + left * lanes)
                d = load_each(image, bottom + far * lanes)
                above, below = a + further * (b - a), c + further * (d - c)
                store(x, channel * plane + pixel * lanes + lane, above + lower * (below - above))


def plan_augmentation(training: Training, x: Tensor, feed: Feed) -> Iterator[Step]:
    if len(x.shape) == IMAGE and (training.shift or training.rotation):
        limits = scalars(training.shift, math.radians(training.rotation))
        yield _move(x.values, allocate(*x.values.shape), *x.shape, feed.lanes, limits, feed.cursor)
    if training.input_noise:
        yield _add_noise(x.values, x.values.size, scalars(training.input_noise), feed.cursor)
