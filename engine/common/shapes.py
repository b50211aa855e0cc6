"""The shape of one row's values, in PyTorch's order.

It is (features,) for a table, (channels, steps) for a sequence and (channels, height, width) for an
image. Files, presets and the window put the channels last, as people do.
"""

import math

import numpy as np
from numpy.typing import NDArray

Shape = tuple[int, ...]
Indices = NDArray[np.int64]

FLAT, SEQUENCE, IMAGE = 1, 2, 3  # the lengths of shapes


def channels_first(shape: Shape) -> Shape:
    return (*shape[-1:], *shape[:-1])


def channels_last(shape: Shape) -> Shape:
    return (*shape[1:], *shape[:1])


def describe(shape: Shape) -> str:
    return "×".join(map(str, channels_last(shape)))


def positions(shape: Shape) -> int:
    """How many values each channel has."""
    return math.prod(shape[1:])


def numbered(shape: Shape) -> Indices:
    """Each value's index in memory. Slices of this plan the kernels that take index lists."""
    return np.arange(math.prod(shape), dtype=np.int64).reshape(shape)


def file_order(shape: Shape) -> Indices:
    """For each value, its index in a row that has the channels last."""
    return np.moveaxis(numbered(channels_last(shape)), -1, 0).ravel()


def shapes_for(count: int) -> list[Shape]:
    """The likely image and sequence shapes for `count` values, with the channels last."""
    images = [
        (height, count // channels // height, channels)
        for channels in (1, 3)
        for height in range(4, math.isqrt(2 * count // channels) + 1)
        if count % (height * channels) == 0 and 4 <= count // channels // height <= 2 * height
    ]
    sequences = [(count // n, n) for n in range(1, 7) if count % n == 0 and count // n >= 8]
    return [*images, *sequences]
