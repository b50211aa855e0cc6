"""Where generated samples are drawn on the plane, and in which colour."""

import numpy as np
from PySide6.QtGui import QColor

from engine.analysis.plane import Plane
from engine.common.numerics import Numbers
from engine.common.shapes import Indices
from engine.kernels.memory import Array
from widgets.charts import colours
from widgets.toolkit.theme import theme

_BINS, _STRENGTH = 40, 0.27


def heaped(plane: Plane, values: Numbers) -> Numbers:
    """With one column, each point gets a height, so that together they fill their histogram."""
    low, high = plane.ranges[0]
    bins = ((values - low) / (high - low) * _BINS).clip(-1, _BINS).astype(int) + 1
    shares = np.bincount(bins)[bins] / len(values)
    return np.column_stack([values, shares * np.random.default_rng(0).random(len(values))])


def placed(plane: Plane, x: Array | Numbers) -> Numbers:
    """The places of encoded rows, as [row, across or up]."""
    return heights(plane, plane.project(x))


def heights(plane: Plane, points: Numbers) -> Numbers:
    """Points of the plane, with a height for each if it has only one axis."""
    return heaped(plane, points[:, 0]) if len(plane.axes) == 1 else points


def coloured(points: Numbers, classes: Indices | None) -> list[tuple[Numbers, QColor]]:
    if classes is None:
        return [(points, QColor(theme().accent))]
    return [(points[classes == n], theme().class_colour(n)) for n in np.unique(classes).tolist()]


def opinion_pixels(opinion: Numbers) -> colours.Pixels:
    """Blue where a discriminator believes in what it sees, and orange where it does not."""
    return colours.signed_pixels(2 * opinion - 1, _STRENGTH)
