"""Turning values into pixels, in the same way for every view."""

import functools

import numpy as np
from numpy.typing import NDArray
from PySide6.QtGui import QColor, QImage

from engine.analysis.slices import Surface, winners_and_leads
from engine.common.numerics import Numbers
from engine.data.dataset import Dataset
from engine.data.split import TRAIN
from engine.heads.gaussians import Gaussians
from engine.kernels.memory import Array
from widgets.toolkit.theme import theme

Pixels = NDArray[np.uint32]

LEVELS = 256
_DENSITY_ROWS = 110


@functools.cache
def _ramp(start: str, end: str, strength: float, levels: int) -> Pixels:
    first, last = (np.array(QColor(colour).getRgb()) for colour in (start, end))
    mixed = np.round(first + np.linspace(0, strength, levels)[:, None] * (last - first))
    red, green, blue, alpha = mixed.astype(np.uint32).T
    pixels: Pixels = alpha << 24 | red << 16 | green << 8 | blue
    return pixels


def signed_pixels(values: Numbers | Array, strength: float = 1.0) -> Pixels:
    """Colour signed values: orange at -1, the card's own colour at 0, and blue at 1."""
    style = theme()
    down, up = (
        _ramp(style.card, end, strength, LEVELS // 2) for end in (style.negative, style.positive)
    )
    levels = ((values.clip(-1, 1) + 1) * (LEVELS / 2 - 0.001)).astype(np.intp)
    return np.asarray(np.concatenate([down[::-1], up])[levels])


def class_pixels(classes: NDArray[np.intp], sureness: Numbers, strength: float = 1.0) -> Pixels:
    """Each class's colour, paler where the network is less sure."""
    style = theme()
    colours = (style.class_colour(number).name() for number in range(int(classes.max()) + 1))
    ramps = np.array([_ramp(style.card, colour, strength, LEVELS) for colour in colours])
    return np.asarray(ramps[classes, (sureness.clip(0, 1) * (LEVELS - 1)).astype(np.intp)])


def shade_pixels(values: Numbers, strength: float = 1.0) -> Pixels:
    """Colour amounts with no sign or class: the card's own colour at 0, and purple at 1."""
    ramp = _ramp(theme().card, theme().accent, strength, LEVELS)
    return np.asarray(ramp[(values.clip(0, 1) * (LEVELS - 1)).astype(np.intp)])


@functools.lru_cache(maxsize=1)
def target_range(dataset: Dataset, target: int) -> tuple[float, float]:
    """The values that get the strongest orange and the strongest blue."""
    values = dataset.table[dataset.targets.names[target]].values[dataset.rows(TRAIN)]
    low, high = np.quantile(values, (0.01, 0.99))
    return (float(low), float(high)) if high > low else (float(low) - 1, float(high) + 1)


def target_pixels(values: Numbers, dataset: Dataset, target: int, strength: float = 1.0) -> Pixels:
    return signed_pixels(np.interp(values, target_range(dataset, target), (-1, 1)), strength)


def answer_pixels(
    surface: Surface, dataset: Dataset, target: int = 0, strength: float | None = None
) -> Pixels:
    """Colour by the likeliest class and its lead over the next, or the predicted value."""
    strength = strength or theme().backdrop
    if not dataset.has_classes:
        return target_pixels(
            surface.answers[..., target], dataset, target, min(1.0, 1.7 * strength)
        )
    if target:
        chances = dataset.targets.chances(surface.answers, target)
        return class_pixels(*winners_and_leads(chances), strength)
    return class_pixels(surface.winners, surface.leads, strength)


def density_pixels(gaussians: Gaussians, target: int, span: tuple[float, float]) -> Pixels:
    """Shade likely values purple. The square root keeps the faint branches in sight."""
    values = np.linspace(*span, 2 * _DENSITY_ROWS + 1)[1::2]
    density = gaussians.density(values, target, least_spread=(span[1] - span[0]) / _DENSITY_ROWS)
    return shade_pixels(np.sqrt(density / (np.quantile(density.max(axis=0), 0.8) + 1e-300)), 0.8)


def image(pixels: Pixels) -> QImage:
    """An image of pixels whose first row is the bottom. A QImage counts rows downwards."""
    rows = np.ascontiguousarray(pixels[::-1])
    return QImage(rows.data, rows.shape[1], rows.shape[0], QImage.Format.Format_RGB32).copy()
