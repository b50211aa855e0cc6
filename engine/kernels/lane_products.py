"""Products of matrices that differ from lane to lane, as attention's do.

Each entry is a vector, so a matrix is any view [row, column, lane].
"""

import functools
import itertools
from typing import Literal

import numpy as np

from engine.common.shapes import Indices
from engine.kernels.compiler import Kernel, Step, kernel_variant
from engine.kernels.memory import Array
from engine.kernels.target import HAS_WIDE_REGISTERS
from engine.kernels.tiles import lane_tile
from engine.kernels.vector import LANES, Floats, Ints, offset

SIDE = 4 if HAS_WIDE_REGISTERS else 2  # of a tile, which must fit the registers

# Work that can be left out: all of `out` above its diagonal, or the zeros of a triangular `a`.
Triangle = Literal["", "lower out", "lower a", "upper a"]


def _lane_kernel(height: int, width: int) -> Kernel:
    multiply_tile = lane_tile(height, width)

    @kernel_variant(f"{height}x{width}")
    def multiply(
        out: Floats,
        out_down: int,
        out_along: int,
        a: Floats,
        a_down: int,
        a_along: int,
        b: Floats,
        b_down: int,
        b_along: int,
        bands: Ints,
        count: int,
        lanes: int,
    ) -> None:
        for lane in range(0, lanes, LANES):
            for n in range(count):
                band = offset(bands, 4 * n)
                top, columns, first, depth = band[0], band[1], band[2], band[3]
                for column in range(0, columns, width):
                    left = min(column, columns - width)
                    multiply_tile(
                        offset(out, top * out_down + left * out_along + lane),
                        out_down,
                        out_along,
                        offset(a, top * a_down + first * a_along + lane),
                        a_down,
                        a_along,
                        offset(b, first * b_down + left * b_along + lane),
                        b_down,
                        b_along,
                        depth,
                    )

    return multiply


_PRODUCTS = {tile: _lane_kernel(*tile) for tile in itertools.product((SIDE, 1), repeat=2)}


def lane_product(out: Array, a: Array, b: Array, triangle: Triangle = "") -> Step:
    """out = a b in each lane. A triangle is overstepped by fewer than SIDE entries."""
    (rows, depth, lanes), columns = a.shape, b.shape[1]
    if out.shape != (rows, columns, lanes) or b.shape != (depth, columns, lanes):
        raise ValueError(f"Cannot multiply {a.shape} by {b.shape} into {out.shape}.")
    height, width = (SIDE if side >= SIDE else 1 for side in (rows, columns))
    bands = _bands(rows, columns, depth, height, triangle)
    matrices = (
        argument
        for each in (out, a, b)
        for argument in (each, *(stride // each.itemsize for stride in each.strides[:2]))
    )
    return _PRODUCTS[height, width](*matrices, bands, len(bands), lanes)


@functools.lru_cache(256)
def _bands(rows: int, columns: int, depth: int, height: int, triangle: Triangle) -> Indices:
    """For each band of rows: its top, its number of columns, its first term and how many it has.

    Where tiles do not fit evenly, the last overlaps the one before, and does some work again.
    """
    tops = np.minimum(np.arange(0, rows, height), rows - height)
    firsts = tops if triangle == "upper a" else 0
    ends = tops + height if triangle == "lower a" else depth
    widths = tops + height if triangle == "lower out" else columns
    return np.column_stack(np.broadcast_arrays(tops, widths, firsts, ends - firsts))
