"""A stack of layers with its parameters in one block of memory."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np

from engine.errors import InputError
from engine.kernels.compiler import Step
from engine.kernels.memory import Array, allocate
from engine.kernels.rows import Feed
from engine.layers.base import Layer, LayerWeights, Plan, Shape, Tensor, Wiring

Weights = tuple[LayerWeights, ...]  # an entry for every layer, empty if it has no parameters

MAX_PARAMETERS = 20_000_000


@dataclass(frozen=True)
class Architecture:
    """The shape of an input row and every layer after it, the output layer included."""

    input_shape: Shape
    layers: Sequence[Layer]

    def __post_init__(self) -> None:
        if self.size > MAX_PARAMETERS:
            raise InputError(
                f"This network needs room for {self.size:,} parameters, and the limit is "
                f"{MAX_PARAMETERS:,}. Make its widest layers narrower."
            )

    @cached_property
    def shapes(self) -> list[Shape]:
        """The input of each layer, then the network's output."""
        shapes = [self.input_shape]
        for layer in self.layers:
            shapes.append(layer.output_shape(shapes[-1]))
        return shapes

    @cached_property
    def block_shapes(self) -> list[tuple[int, int]]:
        return [layer.block_shape(x) for layer, x in zip(self.layers, self.shapes, strict=False)]

    @property
    def size(self) -> int:
        """The length of the memory that holds all the parameters, padding included."""
        return sum(map(math.prod, self.block_shapes))

    def blocks(self, memory: Array) -> list[Array]:
        shapes = self.block_shapes
        spans = pairwise(accumulate(map(math.prod, shapes), initial=0))
        return [memory[a:b].reshape(shape) for shape, (a, b) in zip(shapes, spans, strict=True)]

    def views(self, memory: Array) -> Weights:
        blocks = zip(self.layers, self.blocks(memory), self.shapes, strict=False)
        return tuple(layer.named_weights(block, shape) for layer, block, shape in blocks)

    def read(self, memory: Array) -> Weights:
        """A read-only copy of the parameters in `memory`."""
        copy = memory.copy()
        copy.flags.writeable = False
        return self.views(copy)

    def write(self, memory: Array, weights: Weights) -> None:
        for views, values in zip(self.views(memory), weights, strict=True):
            for name, view in views.items():
                view[...] = values[name]

    @property
    def needs_whole_batch(self) -> bool:
        return any(layer.needs_whole_batch for layer in self.layers)

    @cached_property
    def parameter_shapes(self) -> list[dict[str, Shape]]:
        """For each layer, of all that it can train."""
        views = zip(self.layers, self.views(np.empty(self.size, np.float32)), strict=True)
        return [
            {n: v.shape for n, v in named.items() if n not in layer.buffers}
            for layer, named in views
        ]

    @property
    def parameters(self) -> int:
        return sum(math.prod(shape) for layer in self.parameter_shapes for shape in layer.values())


@dataclass(frozen=True)
class Passes:
    """The steps that take one chunk of rows through the network, and back."""

    tensors: list[Tensor]  # the input, then each layer's output
    forward: list[Step]
    backward: list[Step]
    plans: list[Plan]  # the same, layer by layer


class Network:
    """An architecture with memory for its weights."""

    def __init__(self, architecture: Architecture, memory: Array | None = None) -> None:
        self.architecture = architecture
        self.memory = allocate(architecture.size) if memory is None else memory

    def load(self, weights: Weights) -> None:
        self.architecture.write(self.memory, weights)

    def plan(
        self, x: Array, feed: Feed, gradients: Array | None = None, *, is_learning: bool = True
    ) -> Passes:
        """Steps for the rows of `x` that the feed picks: and back too if `gradients` is given."""
        architecture = self.architecture
        tensor = Tensor(architecture.input_shape, feed.lanes, with_gradient=False)
        passes = Passes([tensor], [feed.gather(tensor.values, x)], [], [])
        weights = architecture.blocks(self.memory)
        slopes = [None] * len(weights) if gradients is None else architecture.blocks(gradients)
        for position, layer in enumerate(architecture.layers):
            wiring = Wiring(
                feed,
                position,
                weights[position],
                slopes[position],
                is_learning and gradients is not None,
            )
            plan = layer.plan(passes.tensors[-1], wiring)
            passes.plans.append(plan)
            passes.tensors.append(plan.output)
            passes.forward.extend(plan.forward)
            passes.backward[:0] = plan.backward
        return passes


def count_values(weights: Weights) -> int:
    return sum(values.size for layer in weights for values in layer.values())
