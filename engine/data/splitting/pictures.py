"""Pictures that are nearly identical, such as the frames of a burst or a photo saved twice.

Two are copies if they are far closer to each other than to the pictures that are merely like them.
"""

import functools
import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from engine.common.shapes import Shape
from engine.data.photos import Photo, as_squares
from engine.data.table import Column
from engine.kernels.memory import Array
from engine.kernels.rows import Rows

_SIDE, _LEAF, _TREES, _SKETCH = 16, 400, 4, 24
_NEIGHBOUR = 30  # The distance to this neighbour is what "merely like it" means for a picture.
_SAME = 0.07  # of the usual distance between two pictures
_NEAR, _MOVED = 0.2, 0.45  # of the distance to that neighbour
_GAP = 1.7  # how much further than its own frames the next picture is from a burst
_FEWEST_DISTINCT = 8


def find_near_copies(pixels: Sequence[Column], shape: Shape) -> Rows | None:
    """The first picture that each is a copy of, which may be itself. None if there are none."""
    return _near_copies([column.values for column in pixels], shape)


@functools.lru_cache(maxsize=1)
def find_near_photos(photos: tuple[Photo, ...]) -> Rows | None:
    small = as_squares(photos, _SIDE)
    return _near_copies(list(small.reshape(len(small), -1).T), small.shape[1:])


def _near_copies(pixels: Sequence[NDArray[Any]], shape: Shape) -> Rows | None:
    if (count := len(pixels[0])) <= _FEWEST_DISTINCT:
        return None
    thumbnails, random = _thumbnails(pixels, shape), np.random.default_rng(0)
    x = thumbnails.reshape(count, -1)
    one, other = random.integers(count, size=(2, 1000))
    usual = float(np.median(np.linalg.norm(x[one] - x[other], axis=1)))
    sketch = x @ random.standard_normal((x.shape[1], _SKETCH), np.float32)
    trees = range(_TREES if count > _LEAF else 1)
    leaves = (leaf for _ in trees for leaf in _leaves(sketch, np.arange(count), random))
    alike, found = np.full(count, np.inf), []
    for leaf, squares in _measured(x, leaves):
        neighbour = min(_NEIGHBOUR, len(leaf) // 2)
        nearest = np.sqrt(np.sort(np.partition(squares, neighbour)[:, : neighbour + 1]))
        alike[leaf] = np.minimum(alike[leaf], reach := nearest[:, -1])
        limits = np.square(np.maximum(_MOVED * reach, _SAME * usual))
        i, j = np.divmod(np.flatnonzero(squares <= limits[:, None]), len(leaf))
        i, j = i[i < j], j[i < j]
        before_gap = (nearest[:, :-1] * (nearest[:, 1:] > _GAP * nearest[:, :-1])).max(axis=1)
        distances = np.sqrt(squares[i, j])
        stand_apart = distances <= 1.001 * np.minimum(before_gap[i], before_gap[j])
        found.append((leaf[i], leaf[j], distances, stand_apart))
    one, other, distances, stand_apart = map(np.concatenate, zip(*found, strict=True))
    reach = np.minimum(alike[one], alike[other])
    is_near = (distances <= _SAME * usual) | (distances < _NEAR * reach)
    # Frames that have moved a little are no closer than two neat digits. But they are many.
    moved = np.flatnonzero(stand_apart & ~is_near & (distances < _MOVED * reach))
    if len(np.union1d(one[moved], other[moved])) > 0.4 * count:
        some = moved[:: len(moved) // 500 + 1]
        is_near[moved] = not _is_noise(thumbnails[one[some]] - thumbnails[other[some]])
    # Where small steps link most pictures, only the very same ones can be kept together.
    for is_linked in (is_near, distances <= 0.002 * usual):
        if (
            is_linked.any()
            and (firsts := _firsts(count, one[is_linked], other[is_linked])) is not None
        ):
            return firsts
    return None


def _is_noise(differences: Array) -> bool:
    """Whether neighbouring pixels differ independently, as in one drawing under fresh noise."""
    return bool(np.sum(differences[:, 1:] * differences[:, :-1]) < 0.15 * np.sum(differences**2))


def _thumbnails(pixels: Sequence[NDArray[Any]], shape: Shape) -> Array:
    """Each picture made small, which evens out noise, less its brightness."""
    height, width, channels = shape
    down, across = math.ceil(height / _SIDE), math.ceil(width / _SIDE)
    small = math.ceil(height / down), math.ceil(width / across), channels
    sums = np.zeros((*small, len(pixels[0])), np.float32)
    for (y, x, channel), values in zip(np.ndindex(*shape), pixels, strict=True):
        sums[y // down, x // across, channel] += values
    flat = np.nan_to_num(sums.reshape(math.prod(small), -1), copy=False)
    flat /= np.abs(flat).max() or 1
    flat -= flat.mean(axis=0)
    flat -= flat.mean(axis=1, keepdims=True)  # Distances stay the same, and round better.
    return np.ascontiguousarray(flat.T).reshape(-1, *small)


def _leaves(sketch: Array, rows: Rows, random: np.random.Generator) -> Iterator[Rows]:
    """The leaves of a random projection tree. Close pictures are seldom parted by every tree."""
    if len(rows) <= _LEAF:
        yield rows
        return
    one, other = sketch[random.choice(rows, 2, replace=False)]
    order = rows[np.argsort(sketch[rows] @ (one - other), kind="stable")]
    for half in np.split(order, [round(len(rows) * random.uniform(0.4, 0.6))]):
        yield from _leaves(sketch, half, random)


def _measured(x: Array, leaves: Iterator[Rows]) -> Iterator[tuple[Rows, Array]]:
    with threadpool_limits(1):  # The products are too small to share out.
        for leaf in leaves:
            yield leaf, _squared_distances(x[leaf])


def _squared_distances(x: Array) -> Array:
    lengths = np.einsum("ij,ij->i", x, x)
    squares: Array = (-2 * x) @ x.T
    squares += lengths
    squares += lengths[:, None]
    return np.maximum(squares, 0, out=squares)


def _firsts(count: int, one: Rows, other: Rows) -> Rows | None:
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = coo_array((np.ones(len(one), bool), (one, other)), shape=(count, count))
    distinct, scenes = connected_components(links, directed=False)
    firsts: Rows = np.unique(scenes, return_index=True)[1][scenes]
    is_varied = distinct >= _FEWEST_DISTINCT and np.bincount(scenes).max() <= count / 3
    return firsts if is_varied else None
