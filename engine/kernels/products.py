"""Steps that multiply matrices of any size."""

import functools
import itertools
from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.kernels import packing
from engine.kernels.compiler import Kernel, Step, kernel_variant
from engine.kernels.memory import Array
from engine.kernels.team import in_any_order
from engine.kernels.tiles import TILE_HEIGHTS, dots_row, product_tile
from engine.kernels.vector import LANES, Floats, Ints, offset

# This much of the right-hand matrix stays in the first-level cache while tiles pass over it.
_PANEL_DEPTH, _PANEL_WIDTH = 96, 64
_FEW_TILES_HIGH = 2 * TILE_HEIGHTS[1][0]
FEW_ROWS = 8  # the most that `dots` takes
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
        b_stride: int,
        stride: int,
        rectify: int,
        accumulate: Ints,
    ) -> None:
        left = 0
        while left < columns:
            done, right = 0, min(left + _PANEL_WIDTH, columns)
            while done < depth:
                row, column = 0, left
                while row < rows:
                    multiply_tile(
                        offset(out, row * stride + column),
                        offset(a, row * a_row_stride + done * a_column_stride),
                        offset(b, done * b_stride + column),
                        min(_PANEL_DEPTH, depth - done),
                        a_row_stride,
                        a_column_stride,
                        b_stride,
                        stride,
                        done + accumulate[0] > 0,
                        rectify > 0 and done + _PANEL_DEPTH >= depth,
                    )
                    column += width
                    if column >= right:
                        row, column = row + height, left
                done += _PANEL_DEPTH
            left = right

    return multiply


def _lone_tile_kernel(height: int) -> Kernel:
    """A product of one tile, for which setting up loops would take as long as the work.

    It ignores `rows` and `columns`, which it takes so that `_step` can call any product's kernel.
    """
    multiply_tile = product_tile(height, 1)

    @kernel_variant(str(height))
    def multiply_once(
        out: Floats,
        a: Floats,
        b: Floats,
        rows: int,
        columns: int,
        depth: int,
        a_row_stride: int,
        a_column_stride: int,
        b_stride: int,
        stride: int,
        rectify: int,
        accumulate: Ints,
    ) -> None:
        strides = a_row_stride, a_column_stride, b_stride, stride
        multiply_tile(out, a, b, depth, *strides, accumulate[0] > 0, rectify > 0)

    return multiply_once


_LONE_TILES = {height: _lone_tile_kernel(height) for height in TILE_HEIGHTS[1]}
_PRODUCTS = {
    (height, vectors): _product_kernel(height, vectors)
    for vectors, heights in TILE_HEIGHTS.items()
    for height in heights
}


def product(
    out: Array, a: Array, b: Array, accumulate: NDArray[np.int64] = NEVER, *, rectify: bool = False
) -> list[Step]:
    """out = a b, or out += a b whenever `accumulate[0]` is positive. `rectify` ends with a ReLU.

    `a` may be any view, such as a transpose. The rows of `out` and `b` are whole vectors.
    """
    (height, depth), width = a.shape, b.shape[1]
    if out.shape != (height, width) or len(b) != depth or width % LANES:
        raise ValueError(f"Cannot multiply {a.shape} by {b.shape} into {out.shape}.")
    if not out.strides[1] == b.strides[1] == b.itemsize:
        raise ValueError("Only the left-hand matrix may have gaps within its rows.")
    if width == LANES and height <= _FEW_TILES_HIGH:
        return [
            _step(_LONE_TILES[size], rectify, out[top:][:size], a[top:][:size], b, accumulate)
            for size, start, rows in cover(height, TILE_HEIGHTS[1])
            for top in range(start, start + rows, size)
        ]
    steps = []
    for vectors, left, columns in cover(width // LANES, tuple(TILE_HEIGHTS)):
        these = slice(LANES * left, LANES * (left + columns))
        for tile_height, top, rows in cover(height, TILE_HEIGHTS[vectors]):
            part = out[top : top + rows, these], a[top : top + rows], b[:, these], accumulate
            if (tile_height, vectors) == packing.TILE and packing.pays(height, depth, width):
                steps += in_any_order(
                    [_step(packing.multiply, rectify, *band) for band in packing.bands(*part)]
                )
            else:
                steps.append(_step(_PRODUCTS[tile_height, vectors], rectify, *part))
    return steps


def _step(
    kernel: Kernel, rectify: bool, out: Array, a: Array, b: Array, *rest: NDArray[Any]
) -> Step:
    strides = (each // a.itemsize for each in (*a.strides, b.strides[0], out.strides[0]))
    return kernel(out, a, b, *out.shape, len(b), *strides, rectify, *rest)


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


def _dots_kernel(count: int) -> Kernel:
    multiply_row = dots_row(count)

    @kernel_variant(str(count))
    def multiply_rows(
        out: Floats, stride: int, a: Floats, rows: int, b: Floats, lanes: int, accumulate: Ints
    ) -> None:
        adding = accumulate[0] > 0
        for row in range(rows):
            multiply_row(offset(out, row * stride), offset(a, row * lanes), b, lanes, adding)

    return multiply_rows


_DOTS = {count: _dots_kernel(count) for count in (1, 4, FEW_ROWS)}


def dots(out: Array, a: Array, b: Array, rows: int, accumulate: NDArray[np.int64]) -> Step:
    """out (+)= a bᵀ, where `b` has a few `rows` and then zeros. That saves transposing `b`."""
    count = min(each for each in _DOTS if each >= rows)
    if out.shape != (len(a), LANES) or len(b) < count or a.shape[1] != b.shape[1]:
        raise ValueError(f"Cannot multiply {a.shape} by {b.shape} into {out.shape}.")
    stride = out.strides[0] // out.itemsize
    return _DOTS[count](out, stride, a, len(a), b, b.shape[1], accumulate)
