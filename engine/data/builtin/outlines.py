"""Outlines of five shapes, each at any place, size and slight tilt in a small picture."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from engine.common.numerics import Numbers

SIDE = 20

_STROKE, _RADII, _TILT = 1.2, (3.5, 6.0), 0.12


def _square(x: Numbers, y: Numbers, radius: Numbers) -> Numbers:
    return np.asarray(np.abs(np.maximum(np.abs(x), np.abs(y)) - 0.8 * radius))


def _plus(x: Numbers, y: Numbers, radius: Numbers) -> Numbers:
    near, far = np.minimum(np.abs(x), np.abs(y)), np.maximum(np.abs(x), np.abs(y))
    return np.asarray(np.hypot(near, (far - radius).clip(min=0)))


# Each gives a pixel's distance from its outline, and has an angle by which it is turned.
SHAPES: dict[str, tuple[Callable[[Numbers, Numbers, Numbers], Numbers], float]] = {
    "cross": (_plus, np.pi / 4),
    "diamond": (_square, np.pi / 4),
    "plus": (_plus, 0),
    "ring": (lambda x, y, radius: np.abs(np.hypot(x, y) - radius), 0),
    "square": (_square, 0),
}


def draw(name: str, count: int, random: Generator) -> Numbers:
    """[picture, down, across], with 1 on the stroke."""
    (distance, angle), each = SHAPES[name], (count, 1, 1)
    radius, turn = random.uniform(*_RADII, each), angle + random.uniform(-_TILT, _TILT, each)
    down, across = (
        pixels - random.uniform(radius + 1, SIDE - 2 - radius)
        for pixels in np.indices((SIDE, SIDE))
    )
    x, y = across * np.cos(turn) + down * np.sin(turn), down * np.cos(turn) - across * np.sin(turn)
    return np.asarray((_STROKE - distance(x, y, radius)).clip(0, 1))
