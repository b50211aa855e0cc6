"""Products with a window that slides. Index lists say where it reaches, so one kernel serves
sequences and images, every size and stride, and both directions."""

import numpy as np

from engine.common.shapes import Indices
from engine.kernels.compiler import Kernel, Step, kernel_variant
from engine.kernels.matrices import pairs
from engine.kernels.memory import Array, allocate
from engine.kernels.products import cover
from engine.kernels.rows import START
from engine.kernels.target import HAS_WIDE_REGISTERS
from engine.kernels.tiles import NATIVE_LANES, dots_tile, window_tile
from engine.kernels.vector import LANES, Floats, Ints, lane_sum, load, offset, splat

# A tile must fit the registers.
_HEIGHTS, _VECTORS = ((8, 4, 1), 3) if HAS_WIDE_REGISTERS else ((6, 5, 4, 3, 2, 1), 1)
_TAPS, _FILTERS = (3, 8) if HAS_WIDE_REGISTERS else (3, 4)


def _slide_kernel(height: int) -> Kernel:
    multiply_tile = window_tile(height, _VECTORS)

    @kernel_variant(str(height))
    def slide(
        out: Floats,
        out_stride: int,
        a: Floats,
        a_stride: int,
        b: Floats,
        bias: Floats,
        rows: int,
        terms: Ints,
        depth: int,
        columns: Ints,
        count: int,
    ) -> None:
        for column in range(0, count, _VECTORS):
            row = 0
            while row < rows:
                corner, factors = offset(out, row * out_stride), offset(a, row * a_stride)
                some = offset(columns, 2 * column)
                multiply_tile(
                    corner, out_stride, factors, a_stride, b, offset(bias, row), terms, depth, some
                )
                row += height

    return slide


_SLIDES = {height: _slide_kernel(height) for height in _HEIGHTS}


def slide(
    out: Array,
    spots: Indices,
    weights: Array,
    picks: Indices,
    x: Array,
    taps: Indices,
    corners: Indices,
    bias: Array,
) -> list[Step]:
    """out[r, spots[j]] = bias[r] + Σₖ weights[r, picks[k]] · x[taps[k] + corners[j]].

    `out` is [channel, position, lane] and `x` is [value, lane]. `picks` counts floats in memory.
    """
    lanes, stride = x.shape[1], weights.strides[0] // weights.itemsize
    if spots.max() >= out.shape[1] or taps.max(initial=0) + corners.max() >= len(x):
        raise ValueError(f"This window reaches beyond {x.shape} or {out.shape}.")
    columns = _filled(_columns(spots, corners, lanes), _VECTORS)
    terms = pairs(picks, taps * lanes)
    return [
        _SLIDES[height](
            out[top:],
            out[0].size,
            weights[top:],
            stride,
            x,
            bias[top:],
            rows,
            terms,
            len(terms),
            columns,
            len(columns),
        )
        for height, top, rows in cover(len(out), _HEIGHTS)
    ]


_dots = dots_tile(_TAPS, _FILTERS, NATIVE_LANES)


@Kernel
def _correlate(
    gradients: Floats,
    stride: int,
    tile: Floats,
    x: Floats,
    taps: Ints,
    tap_count: int,
    delta: Floats,
    planes: Ints,
    filters: int,
    columns: Ints,
    count: int,
    cursor: Ints,
) -> None:
    for first in range(0, filters, _FILTERS):
        for tap in range(0, tap_count, _TAPS):
            _dots(tile, x, offset(taps, tap), delta, offset(planes, first), columns, count)
            for k in range(min(_TAPS, tap_count - tap)):
                for f in range(min(_FILTERS, filters - first)):
                    index = (tap + k) * stride + first + f
                    gradients[index] = tile[f * _TAPS + k] + (
                        gradients[index] if cursor[START] else 0
                    )


@Kernel
def _sum_planes(gradients: Floats, delta: Floats, filters: int, size: int, cursor: Ints) -> None:
    for f in range(filters):
        even, odd = splat(0.0), splat(0.0)  # Taking turns, neither waits for its last addition.
        for i in range(f * size, (f + 1) * size, LANES):
            even, odd = odd + load(delta, i), even
        gradients[f] = lane_sum(even + odd) + (gradients[f] if cursor[START] else 0)


def correlate(
    gradients: Array,
    delta: Array,
    spots: Indices,
    x: Array,
    taps: Indices,
    corners: Indices,
    cursor: Indices,
) -> list[Step]:
    """gradients[k, f] = Σⱼ x[taps[k] + corners[j]] · delta[f, spots[j]], and a last row of Σ delta.

    The sums also run over the lanes, and over the chunks of a batch.
    """
    (filters, positions, lanes), plane = delta.shape, delta[0].size
    if (
        len(gradients) != taps.size + 1
        or spots.max() >= positions
        or taps.max() + corners.max() >= len(x)
    ):
        raise ValueError(f"Cannot correlate {x.shape} and {delta.shape} into {gradients.shape}.")
    columns = _columns(spots, corners, lanes, NATIVE_LANES)
    return [
        _correlate(
            gradients,
            gradients.shape[1],
            allocate(_TAPS * _FILTERS),
            x,
            _filled(taps.ravel() * lanes, _TAPS),
            taps.size,
            delta,
            _filled(plane * np.arange(filters), _FILTERS),
            filters,
            columns,
            len(columns),
            cursor,
        ),
        _sum_planes(gradients[-1], delta, filters, plane, cursor),
    ]


def _columns(spots: Indices, corners: Indices, lanes: int, width: int = LANES) -> Indices:
    """For each vector of the output, where it lies and where its window begins."""
    starts = np.arange(0, lanes, width)
    return pairs(*(indices.reshape(-1, 1) * lanes + starts for indices in (spots, corners)))


def _filled(indices: Indices, multiple: int) -> Indices:
    """The indices padded to whole tiles by repeating the last, which only does its work again."""
    return np.concatenate([indices, indices[[-1] * (-len(indices) % multiple)]])
