"""Random numbers for a chunk. They depend on the cursor alone, so pausing changes nothing."""

import itertools

from engine.kernels import functions as f
from engine.kernels.compiler import Kernel, Step
from engine.kernels.memory import Array
from engine.kernels.rows import KEY, START, Feed
from engine.kernels.vector import LANES, Floats, Ints, load, mix, store, uniform


@Kernel
def _fill_uniform(out: Floats, size: int, stream: int, cursor: Ints) -> None:
    key = mix(mix(cursor[KEY], stream), cursor[START])
    for i in range(0, size, LANES):
        store(out, i, uniform(key, i))


@Kernel
def _fill_normal(out: Floats, size: int, stream: int, cursor: Ints) -> None:
    key = mix(mix(cursor[KEY], stream), cursor[START])
    second_key = mix(key, 1)
    for i in range(0, size, LANES):
        store(out, i, f.normal(uniform(key, i), uniform(second_key, i)))


class Noise:
    """Plans draws for a feed's chunks. Each step that it gives has a stream of its own."""

    def __init__(self, feed: Feed) -> None:
        self._cursor, self._streams = feed.cursor, itertools.count(1000)  # Layers have the first.

    def uniform(self, out: Array) -> Step:
        return _fill_uniform(out, out.size, next(self._streams), self._cursor)

    def normal(self, out: Array) -> Step:
        return _fill_normal(out, out.size, next(self._streams), self._cursor)


@Kernel
def _add_scaled(out: Floats, a: Floats, b: Floats, size: int, factors: Floats) -> None:
    for i in range(0, size, LANES):
        store(out, i, factors[0] * load(a, i) + factors[1] * load(b, i))


def add_scaled(out: Array, a: Array, b: Array, factors: Array) -> Step:
    """out = factors[0] a + factors[1] b."""
    if not out.shape == a.shape == b.shape:
        raise ValueError(f"Cannot add {a.shape} and {b.shape} into {out.shape}.")
    return _add_scaled(out, a, b, out.size, factors)
