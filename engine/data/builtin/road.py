"""A simulated road, a camera on a car, and a teacher who steers. Lengths are in metres.

A view is three numbers: how far the car is to the right of the road's middle, how far it is turned
to the right of the road's direction (in radians), and how sharply the road bends to the right.
"""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from engine.common.numerics import Numbers

HEIGHT, WIDTH, DIRECTIONS = 30, 32, 30
HALF_WIDTH = 2.0  # of the road
SHARPEST_TURN = 0.1  # of the car, as a curvature

_SHARPEST_BEND, _LOOK_AHEAD = 0.03, 9.0
_SKY_ROWS, _FOCAL_LENGTH, _CAMERA_HEIGHT = 4, 20.0, 4.5
_STEERINGS = np.linspace(-1, 1, DIRECTIONS)


def random_views(random: Generator, count: int) -> Numbers:
    """Random views, many of them off course, or the network would never learn to recover."""
    return random.uniform(-1, 1, (count, 3)) * (0.9 * HALF_WIDTH, 0.2, _SHARPEST_BEND)


def bend_at(distance: Numbers | float) -> Numbers:
    """The curvature along a road that never quite repeats."""
    return np.asarray(
        _SHARPEST_BEND * (0.6 * np.sin(distance / 23) + 0.4 * np.sin(distance / 13.7))
    )


def _middle(views: Numbers, ahead: Numbers | float) -> Numbers:
    """How far to the car's right the road's middle lies, `ahead` metres in front."""
    offset, heading, bend = views.T[..., None]
    return np.asarray(-offset - heading * ahead + bend * np.square(ahead) / 2)


def photograph(views: Numbers, random: Generator, noise: float) -> NDArray[np.uint8]:
    ahead = _FOCAL_LENGTH * _CAMERA_HEIGHT / (np.arange(HEIGHT - _SKY_ROWS) + 3.0)
    pixel = ahead[:, None] / _FOCAL_LENGTH  # its width on the ground
    across = (np.arange(WIDTH) - (WIDTH - 1) / 2) * pixel
    away = np.abs(across - _middle(views, ahead)[..., None])
    ground = 0.25 + 0.5 * ((HALF_WIDTH - away) / pixel + 0.5).clip(0, 1)
    images = np.pad(ground, ((0, 0), (_SKY_ROWS, 0), (0, 0)), constant_values=0.05)
    images += random.normal(0, noise, images.shape)
    return np.asarray((255 * images.clip(0, 1)).round(), np.uint8)


def good_steering(views: Numbers) -> Numbers:
    """The teacher's steering, from −1 (hard left) to 1: an arc to the road's middle ahead."""
    turn = 2 * _middle(views, _LOOK_AHEAD)[:, 0] / _LOOK_AHEAD**2
    return np.asarray((turn / SHARPEST_TURN).clip(-1, 1))


def hump(steering: Numbers) -> Numbers:
    """One output for each direction, as in ALVINN, with a hill round the right one."""
    return np.asarray(np.exp(-np.square((_STEERINGS - steering[:, None]) / 0.25)))


def read_steering(outputs: Numbers) -> Numbers:
    """The steering that each row of outputs means: the centre of mass of its hill's top half."""
    top = (
        outputs - (outputs.max(axis=1, keepdims=True) + outputs.mean(axis=1, keepdims=True)) / 2
    ).clip(min=1e-12)
    return np.asarray(top @ _STEERINGS / top.sum(axis=1))
