"""Running one of a generator's networks by itself, for rows of one class."""

import numpy as np

from engine.common.numerics import Numbers
from engine.data.dataset import Dataset
from engine.kernels.memory import Array
from engine.kernels.rows import Rows
from engine.models.generator import Generator

CODE_REACH = 2.5  # standard deviations, to the edge of a plane of codes or of noise

_GRID_LINES, _LINE_POINTS, _TILES = 13, 160, 9


def with_class(generator: Generator, x: Array | Numbers, chosen: int) -> Array:
    """The rows as a network takes them, with the class at the end."""
    return np.hstack([x, generator.one_hot(np.full(len(x), chosen))], dtype=np.float32)


def rows_of_class(generator: Generator, dataset: Dataset, part: int, chosen: int) -> Rows:
    """In a fixed random order. All of the part's, if it has none of the class."""
    rows = np.random.default_rng(0).permutation(dataset.whole_rows(part))
    own = rows[dataset.sample_classes[rows] == chosen]
    return own if generator.space.classes and len(own) else rows


def lifted(points: Numbers, width: int, axes: tuple[int, ...] = (0, 1)) -> Array:
    """Codes that are at these points along two axes, and at zero along the rest."""
    codes = np.zeros((len(points), width), np.float32)
    codes[:, list(axes[:width])] = points[:, :width]
    return codes


def grid_lines() -> Numbers:
    """[line, point, across or up]: a square grid over the plane of codes."""
    places, along = (np.linspace(-CODE_REACH, CODE_REACH, n) for n in (_GRID_LINES, _LINE_POINTS))
    level = np.stack(np.broadcast_arrays(along, places[:, None]), axis=-1)
    return np.concatenate([level, level[..., ::-1]])


def grid_points(side: int = _TILES) -> Numbers:
    """[row, column, across or up]: points all over the plane of codes, from the top left."""
    places = np.linspace(-CODE_REACH, CODE_REACH, side)
    return np.stack(np.meshgrid(places, -places), axis=-1)
