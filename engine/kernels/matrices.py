"""Steps that move a matrix's values about, or work on them one by one."""

import numpy as np

from engine.common.shapes import Indices
from engine.kernels.compiler import Kernel, Step
from engine.kernels.memory import Array
from engine.kernels.tiles import transpose_tile
from engine.kernels.vector import LANES, Floats, Ints, load, offset, splat, store


@Kernel
def _transpose(out: Floats, source: Floats, rows: int, columns: int) -> None:
    for row in range(0, rows, LANES):
        for column in range(0, columns, LANES):
            corner = offset(source, row * columns + column)
            transpose_tile(offset(out, column * rows + row), rows, corner, columns)


def transpose(out: Array, source: Array) -> Step:
    """out = sourceᵀ. Both sides are whole vectors long."""
    rows, columns = source.shape
    if out.shape != (columns, rows) or rows % LANES or columns % LANES:
        raise ValueError(f"Cannot transpose {source.shape} into {out.shape}.")
    return _transpose(out, source, rows, columns)


@Kernel
def _multiply_each(out: Floats, a: Floats, b: Floats, size: int) -> None:
    for i in range(0, size, LANES):
        store(out, i, load(a, i) * load(b, i))


def multiply_each(out: Array, a: Array, b: Array) -> Step:
    if not out.shape == a.shape == b.shape:
        raise ValueError(f"Cannot multiply {a.shape} by {b.shape} into {out.shape}.")
    return _multiply_each(out, a, b, out.size)


@Kernel
def _add_each(out: Floats, a: Floats, b: Floats, size: int) -> None:
    for i in range(0, size, LANES):
        store(out, i, load(a, i) + load(b, i))


@Kernel
def _copy_each(out: Floats, source: Floats, size: int) -> None:
    for i in range(0, size, LANES):
        store(out, i, load(source, i))


def sum_each(out: Array, terms: list[Array]) -> list[Step]:
    """out = the sum of one term or more."""
    if any(term.shape != out.shape for term in terms):
        raise ValueError(f"Cannot add {[term.shape for term in terms]} into {out.shape}.")
    first, *others = terms
    steps = [_add_each(out, out if n else first, term, out.size) for n, term in enumerate(others)]
    return steps or [_copy_each(out, first, out.size)]


@Kernel
def _copy_rows(out: Floats, source: Floats, pairs: Ints, count: int, lanes: int) -> None:
    for i in range(count):
        to, start = pairs[2 * i] * lanes, pairs[2 * i + 1] * lanes
        for lane in range(0, lanes, LANES):
            store(out, to + lane, load(source, start + lane))


def copy_rows(out: Array, to: Indices, source: Array, rows: Indices) -> Step:
    """out[to] = source[rows]."""
    if to.max() >= len(out) or rows.max() >= len(source) or out.shape[1] != source.shape[1]:
        raise ValueError(f"Cannot copy these rows of {source.shape} into {out.shape}.")
    return _copy_rows(out, source, pairs(to, rows), to.size, out.shape[1])


@Kernel
def _clear(values: Floats, size: int) -> None:
    for i in range(0, size, LANES):
        store(values, i, splat(0.0))


def clear(values: Array) -> Step:
    if not values.flags.c_contiguous or values.size % LANES:
        raise ValueError(f"Cannot clear {values.shape}, which is not a run of whole vectors.")
    return _clear(values, values.size)


def pairs(first: Indices, second: Indices) -> Indices:
    """Two lists of indices side by side, for a kernel that reads two entries at a time."""
    return np.column_stack([first.ravel(), second.ravel()])
