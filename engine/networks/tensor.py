"""The values that pass between layers, and their gradients, as the kernels lay them out."""

import copy
import math

from engine.common.shapes import Shape, positions
from engine.kernels.memory import Array, allocate, padded


class Tensor:
    """What passes between layers: a row for each feature and a lane for each example."""

    def __init__(self, shape: Shape, lanes: int, *, with_gradient: bool) -> None:
        # A last channel that is always 1 makes a bias just one more weight.
        values = allocate(shape[0] + 1, positions(shape) * lanes)
        values[-1] = 1
        # Channels of zeros fill the gradient out to whole tiles, so that it can be transposed.
        gradient = allocate(padded(shape[0]) if with_gradient else 0, values.shape[1])
        self._view(values, gradient, shape, lanes)

    def _view(self, values: Array, gradient: Array, shape: Shape, lanes: int) -> None:
        self._channels = values
        self.shape, self.size, self.lanes = shape, math.prod(shape), lanes
        self.values_and_one = values.reshape(-1, lanes)[: self.size + 1]
        self.values = self.values_and_one[:-1]
        self.padded_gradient = gradient.reshape(-1, lanes)
        self.gradient = self.padded_gradient[: self.size]
        self.has_gradient = gradient.size > 0

    def each_position(self) -> "Tensor":
        """The same memory as a flat tensor, with a lane for each position of each example."""
        view = copy.copy(self)
        view._view(self._channels, self.padded_gradient, self.shape[:1], self._channels.shape[1])
        return view

    def with_gradient_in(self, padded_gradient: Array) -> "Tensor":
        view = copy.copy(self)
        view._view(self._channels, padded_gradient, self.shape, self.lanes)
        return view

    def fork(self) -> "Tensor":
        """The same values with a gradient of their own, for one of several readers."""
        return self.with_gradient_in(allocate(*self.padded_gradient.shape))


def by_channel(values: Array, shape: Shape) -> Array:
    """A view of a tensor's values or gradient as [channel, position, lane]."""
    return values.reshape(shape[0], positions(shape), values.shape[-1])
