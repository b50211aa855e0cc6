"""Turning strokes of the mouse into an image that is placed, sized and inked like the data."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.common.numerics import Numbers
from engine.data.dataset import Dataset
from engine.kernels.memory import Array

_FINE_PIXELS, _MOST_POINTS = 64, 400
_MOST_STRETCH = 1.25  # across, so that a 1 stays thin


@dataclass(frozen=True)
class _Hand:
    """How the training images are written. Pairs are (down, across), in pixels."""

    paper: float
    ink: float
    centre: Numbers
    spread: Numbers
    thickness: float


@functools.lru_cache(maxsize=1)
def _hand_of(dataset: Dataset) -> _Hand:
    images = dataset.inputs.decode(dataset.training_inputs()).mean(axis=1)
    low, paper, high = np.quantile(images, (0.005, 0.5, 0.995))
    paper, ink = (low, high) if high - paper >= paper - low else (high, low)
    inked = ((images - paper) / (ink - paper or 1)).clip(0, 1)
    weights = inked.mean(axis=0).ravel() + 1e-12
    positions = np.indices(images.shape[1:]).reshape(2, -1).T
    centre = np.average(positions, axis=0, weights=weights)
    spread = np.sqrt(np.average(np.square(positions - centre), axis=0, weights=weights))
    # A stroke's area is its thickness times half its outline.
    framed = np.pad(inked, ((0, 0), (1, 1), (1, 1)))
    outline = np.hypot(np.diff(framed, axis=1)[:, :, 1:], np.diff(framed, axis=2)[:, 1:]).sum()
    return _Hand(paper, ink, centre, spread, max(2 * inked.sum() / (outline or 1), 1.0))


def drawn_example(dataset: Dataset, strokes: Sequence[Numbers]) -> Array:
    """A drawing as encoded inputs. A stroke is points (down, across), on any scale."""
    hand, (channels, *sides) = _hand_of(dataset), dataset.shape
    points = _evenly_spaced(strokes)
    points -= points.mean(axis=0)
    wanted = np.sqrt((hand.spread**2 - hand.thickness**2 / 12).clip(min=0.1))
    # Each scale gives the data's spread, unless the strokes would then leave the image.
    room = (np.array(sides) - hand.thickness).clip(min=0.1)
    scales = np.minimum(
        wanted / points.std(axis=0).clip(min=1e-9), room / np.ptp(points, axis=0).clip(min=1e-9)
    )
    points *= np.minimum(scales, (2 * scales[1], _MOST_STRETCH * scales[0])).clip(max=1e6)
    margin = (hand.thickness - 1) / 2
    points += np.minimum(
        np.maximum(hand.centre, margin - points.min(axis=0)), room + margin - points.max(axis=0)
    )
    fine = -(-_FINE_PIXELS // max(sides))
    down, across = (
        np.square((np.arange(side * fine)[:, None] + 0.5) / fine - 0.5 - points[:, axis])
        for axis, side in enumerate(sides)
    )
    is_inked = (down[:, None] + across).min(axis=2) < (hand.thickness / 2) ** 2
    shares = is_inked.reshape(sides[0], fine, sides[1], fine).mean(axis=(1, 3))
    raw = hand.paper + (hand.ink - hand.paper) * shares
    return np.asarray(dataset.inputs.encode(raw.repeat(channels).reshape(1, -1))[0])


def _evenly_spaced(strokes: Sequence[Numbers]) -> Numbers:
    lengths = [np.append(0, np.cumsum(np.hypot(*np.diff(each, axis=0).T))) for each in strokes]
    step = sum(along[-1] for along in lengths) / _MOST_POINTS or 1.0
    return np.vstack(
        [
            np.column_stack(
                [np.interp(np.arange(0, along[-1] + step, step), along, each) for each in stroke.T]
            )
            for stroke, along in zip(strokes, lengths, strict=True)
        ]
    )
