"""Steps that multiply and transpose matrices of any size."""

import functools
import itertools
from collections import Counter

import numpy as np
from numpy.typing import NDArray

from engine.kernels.compiler import Kernel, Step, kernel_variant
from engine.kernels.memory import Array
from engine.kernels.target import HAS_WIDE_REGISTERS
from engine.kernels.tiles import product_tile, transpose_tile
from engine.kernels.vector import LANES, Floats, Ints, load, offset, store
from engine.shapes import Places

# The heights of tile, largest first, for each width in vectors. A tile must fit the registers.
_TILE_HEIGHTS = (
    {4: (6, 4, 1), 2: (8, 4, 1), 1: (9, 8, 7, 6, 5, 4, 3, 2, 1)}
    if HAS_WIDE_REGISTERS
    else {1: (6, 5, 4, 3, 2, 1)}
)
# This many rows of the right-hand matrix stay in the first-level cache while tiles pass over them.
_PANEL_DEPTH = 128
NEVER, ALWAYS = np.zeros(1, np.int64), np.ones(1, np.int64)


def _product_kernel(height: int, vectors: int) -> Kernel:
    multiply_tile = product_tile(height, vectors)
    width = vectors * LANES

    @kernel_variant(f"{height}x{vectors}")
    def multiply(
        out: Floats,
        a: Floats,
        b: Floats,
        rows: int,
        columns: int,
        depth: int,
        a_row_stride: int,
        a_column_stride: int,
        stride: int,
        accumulate: Ints,
    ) -> None:
        column = 0
        while column < columns:
            done = 0
            while done < depth:
                row = 0
                while row < rows:
                    multiply_tile(
                        offset(out, row * stride + column),
                        offset(a, row * a_row_stride + done * a_column_stride),
                        offset(b, done * stride + column),
                        min(_PANEL_DEPTH, depth - done),
                        a_row_stride,
                        a_column_stride,
                        stride,
                        done + accumulate[0] > 0,
                    )
                    row += height
                done += _PANEL_DEPTH
            column += width

    return multiply


_PRODUCTS = {
    (height, vectors): _product_kernel(height, vectors)
    for vectors, heights in _TILE_HEIGHTS.items()
    for height in heights
}


def product(out: Array, a: Array, b: Array, accumulate: NDArray[np.int64] = NEVER) -> list[Step]:
    """out = a b, or out += a b whenever `accumulate[0]` is positive.

    `a` may be any view, such as a transpose. The rows of `out` and `b` are whole vectors.
    """
    (height, depth), width = a.shape, b.shape[1]
    if out.shape != (height, width) or len(b) != depth or width % LANES:
        raise ValueError(f"Cannot multiply {a.shape} by {b.shape} into {out.shape}.")
    if not (out.flags.c_contiguous and b.flags.c_contiguous):
        raise ValueError("Only the left-hand matrix may be strided.")
    a_strides = [stride // a.itemsize for stride in a.strides]
    return [
        _PRODUCTS[tile_height, vectors](
            out[top:, LANES * left :],
            a[top:],
            b[:, LANES * left :],
            rows,
            LANES * columns,
            depth,
            *a_strides,
            width,
            accumulate,
        )
        for vectors, left, columns in cover(width // LANES, tuple(_TILE_HEIGHTS))
        for tile_height, top, rows in cover(height, _TILE_HEIGHTS[vectors])
    ]


@functools.lru_cache(1024)
def cover(length: int, sizes: tuple[int, ...]) -> tuple[tuple[int, int, int], ...]:
    """Cover a length with few tiles: (tile size, start, length covered). Sizes are largest first.

    A small tile waits for its own sums, so the last ones are made even: 4 + 4 rather than 6 + 2.
    """
    tiles = Counter({sizes[0]: max(length // sizes[0] - 1, 0)})
    rest = length - sizes[0] * tiles.total()
    for count in range(rest + 1):
        endings = itertools.combinations_with_replacement(sizes, count)
        if fitting := [ending for ending in endings if sum(ending) == rest]:
            tiles.update(fitting[-1])
            break
    lengths = {size: size * count for size, count in tiles.items() if count}
    starts = itertools.accumulate(lengths.values(), initial=0)
    return tuple(zip(lengths, starts, lengths.values(), strict=False))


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
def _copy_rows(out: Floats, source: Floats, pairs: Ints, count: int, lanes: int) -> None:
    for i in range(count):
        to, start = pairs[2 * i] * lanes, pairs[2 * i + 1] * lanes
        for lane in range(0, lanes, LANES):
            store(out, to + lane, load(source, start + lane))


def copy_rows(out: Array, to: Places, source: Array, rows: Places) -> Step:
    """out[to] = source[rows]."""
    if to.max() >= len(out) or rows.max() >= len(source) or out.shape[1] != source.shape[1]:
        raise ValueError(f"Cannot copy these rows of {source.shape} into {out.shape}.")
    return _copy_rows(out, source, pairs(to, rows), to.size, out.shape[1])


def pairs(first: Places, second: Places) -> Places:
    """A list that a kernel reads two entries at a time."""
    return np.column_stack([first.ravel(), second.ravel()])
