"""Products of large matrices, blocked as by Goto and van de Geijn.

Each block is first copied into the order in which tiles read it. Otherwise the long rows would
fight over the same few cache sets.
"""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.kernels.compiler import Kernel, inline
from engine.kernels.memory import Array, allocate
from engine.kernels.team import MOST_PARTS
from engine.kernels.tiles import TILE_HEIGHTS, copier, product_tile
from engine.kernels.vector import LANES, Floats, Ints, load, offset, prefetch, store

_VECTORS = max(TILE_HEIGHTS)
_TALL, _WIDE = TILE_HEIGHTS[_VECTORS][0], _VECTORS * LANES
TILE = _TALL, _VECTORS
_BLOCK_ROWS, _BLOCK_DEPTH, _BLOCK_COLUMNS = 16 * _TALL, 256, 256
_PITCH = _BLOCK_DEPTH + LANES  # Rows a power of two apart would share cache sets.
_LINES_A_TILE = _TALL * _BLOCK_DEPTH // LANES * _WIDE // _BLOCK_COLUMNS
_LONG, _SHORT = 384, 64

_multiply_largest_tile, _copy_tile_column = product_tile(*TILE), copier(_TALL)


def pays(height: int, depth: int, width: int) -> bool:
    return min(height, max(depth, width)) >= _LONG and min(depth, width) >= _SHORT


def bands(
    out: Array, a: Array, b: Array, accumulate: NDArray[np.int64]
) -> Iterator[tuple[Any, ...]]:
    """Split a product into bands of rows, one for each core, with buffers to pack blocks in."""
    count = min(MOST_PARTS, max(len(a) // _LONG, 1))
    edges = [len(a) // _TALL * band // count * _TALL for band in range(count + 1)]
    for top, end in itertools.pairwise(edges):
        left, right = allocate(_BLOCK_ROWS, _PITCH), allocate(_BLOCK_DEPTH, _BLOCK_COLUMNS)
        yield out[top:end], a[top:end], b, accumulate, left, right


@inline
def _pack_left(
    out: Floats, a: Floats, rows: int, depth: int, row_stride: int, column_stride: int
) -> tuple[int, int]:
    """Pack a block, with row r's tile at `r * _PITCH`. Returns a tile's row and column strides."""
    if row_stride == 1:
        for first in range(0, depth, 8):  # Eight rows of the matrix's memory are read side by side.
            for row in range(0, rows, _TALL):
                for k in range(first, min(first + 8, depth)):
                    source = offset(a, row + k * column_stride)
                    _copy_tile_column(offset(out, row * _PITCH + k * _TALL), source)
        return 1, _TALL
    in_vectors = depth - depth % LANES if column_stride == 1 else 0
    for row in range(rows):
        for k in range(0, in_vectors, LANES):
            store(out, row * _PITCH + k, load(a, row * row_stride + k))
        for k in range(in_vectors, depth):
            out[row * _PITCH + k] = a[row * row_stride + k * column_stride]
    return _PITCH, 1


@inline
def _pack_right(out: Floats, b: Floats, depth: int, columns: int, stride: int) -> None:
    for k in range(depth):
        for column in range(0, columns, _WIDE):
            for lane in range(0, _WIDE, LANES):
                store(out, column * depth + k * _WIDE + lane, load(b, k * stride + column + lane))


@inline
def _fetch_ahead(block: Floats, tile: int, row_stride: int, column_stride: int) -> None:
    """Prefetch one tile's share of the next block, so that packing it will not wait for memory."""
    for line in range(tile * _LINES_A_TILE, (tile + 1) * _LINES_A_TILE):
        if row_stride == 1:
            k, part = divmod(line, _BLOCK_ROWS // LANES)
            prefetch(offset(block, k * column_stride + part * LANES))
        else:
            row, part = divmod(line, _BLOCK_DEPTH // LANES)
            prefetch(offset(block, row * row_stride + part * LANES))


@Kernel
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
    left: Floats,
    right: Floats,
) -> None:
    for start in range(0, columns, _BLOCK_COLUMNS):
        width = min(_BLOCK_COLUMNS, columns - start)
        for done in range(0, depth, _BLOCK_DEPTH):
            deep = min(_BLOCK_DEPTH, depth - done)
            _pack_right(right, offset(b, done * b_stride + start), deep, width, b_stride)
            for top in range(0, rows, _BLOCK_ROWS):
                height = min(_BLOCK_ROWS, rows - top)
                block = offset(a, top * a_row_stride + done * a_column_stride)
                down, along = _pack_left(left, block, height, deep, a_row_stride, a_column_stride)
                following, tile = offset(block, height * a_row_stride), 0
                if top + height == rows:
                    following = offset(a, (done + deep) * a_column_stride)
                for column in range(0, width, _WIDE):
                    for row in range(0, height, _TALL):
                        _fetch_ahead(following, tile, a_row_stride, a_column_stride)
                        tile += 1
                        _multiply_largest_tile(
                            offset(out, (top + row) * stride + start + column),
                            offset(left, row * _PITCH),
                            offset(right, column * deep),
                            deep,
                            down,
                            along,
                            _WIDE,
                            stride,
                            done + accumulate[0] > 0,
                            rectify > 0 and done + deep == depth,
                        )
