"""Where a window goes as it slides along a sequence or over an image."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.common.shapes import Indices, Shape, numbered

_MOST_CUTS = 5  # Each band is a step to plan, so a large window's edges are not cut.


@dataclass(frozen=True)
class Sliding:
    """A sliding window's geometry. Indices count the values of the input in its frame of zeros."""

    shape: Shape
    size: int
    stride: int
    margins: tuple[int, int] = (0, 0)  # before and after, along every axis
    wanted: Shape = ()  # the steps along each axis, if fewer are needed than fit

    @property
    def framed(self) -> Shape:
        return self.shape[0], *(side + sum(self.margins) for side in self.shape[1:])

    @property
    def window(self) -> Shape:
        return self.shape[0], *(self.size for _ in self.shape[1:])

    @property
    def steps(self) -> Shape:
        """How many windows lie along each axis. What is left over at the end is not visited."""
        fitting = ((side - self.size) // self.stride + 1 for side in self.framed[1:])
        return self.wanted or tuple(fitting)

    @property
    def inside(self) -> Indices:
        """The indices of the input's own values within the frame."""
        before = self.margins[0]
        return numbered(self.framed)[:, *(slice(before, before + n) for n in self.shape[1:])]

    @property
    def taps(self) -> Indices:
        """The indices of the values in the first window."""
        return numbered(self.framed)[tuple(map(slice, self.window))]

    @property
    def corners(self) -> Indices:
        """How far each window is from the first."""
        return numbered(self.framed[1:])[
            tuple(slice(0, n * self.stride, self.stride) for n in self.steps)
        ]

    def bands(self, axis: int) -> Iterator[tuple[Indices, Indices]]:
        """Positions along an axis of the input, with the indices in the window that meet them.

        A stride gives each phase its own share of the window, and the edges meet less of it.
        """
        side, before = self.shape[1 + axis], self.margins[0]
        for start in range(min(self.stride, side)):
            positions = np.arange(start, side, self.stride)
            taps = np.arange((start + before) % self.stride, self.size, self.stride)
            steps = (positions[:, None] + before - taps) // self.stride
            meets = (steps >= 0) & (steps < self.steps[axis])
            cuts = 1 + np.flatnonzero((meets[1:] != meets[:-1]).any(axis=1))
            for band in np.split(
                np.arange(len(positions)), cuts if len(cuts) <= _MOST_CUTS else ()
            ):
                yield positions[band], taps[meets[band].any(axis=0)]

    def windows(self, values: NDArray[Any]) -> NDArray[Any]:
        """One row's values as [window, index in the window]."""
        framed = np.pad(values.reshape(self.shape), [(0, 0), *(self.margins for _ in self.steps)])
        return np.asarray(framed.ravel()[self.corners.reshape(-1, 1) + self.taps.ravel()])

    def reach(self, low: Indices, high: Indices) -> tuple[Indices, Indices]:
        """The box of the input that a box of the output sees. The high corners are included."""
        before = self.margins[0]
        last = np.minimum(high * self.stride - before + self.size, self.shape[1:]) - 1
        return np.maximum(low * self.stride - before, 0), last


def too_large(sliding: Sliding, remedy: str) -> str:
    if min(sliding.steps) > 0:
        return ""
    sides = "×".join(map(str, sliding.shape[1:]))
    return f"A window of size {sliding.size} does not fit in an input of size {sides}. {remedy}"
