"""A stack of layers with its parameters in one block of memory."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np

from engine.common.errors import InputError
from engine.common.shapes import FLAT, Shape
from engine.kernels.compiler import Step
from engine.kernels.memory import Array, allocate
from engine.kernels.rows import MAX_LANES, MAX_LANES_UNCACHED, Feed
from engine.networks.layers.base import Layer, LayerWeights, Plan, Tensor, Wiring

Weights = tuple[LayerWeights, ...]  # an entry for every layer, empty if it has no parameters

MAX_PARAMETERS = 20_000_000
MAX_VALUES = 1_000_000  # that one row leaves in all the layers

# Long chunks pay when the weights overflow the cache, unless the values would overflow memory.
_CACHED_WEIGHTS, _FEW_VALUES = 400_000, 32_000

_FLAT_DATA_HINT = (
    " Choose images or a series as the data. For a file, give its rows a shape under Columns, or "
    "with data.shape."
)


class ShapeError(InputError):
    """The error raised when a layer cannot take the shape that reaches it."""


@dataclass(frozen=True)
class Architecture:
    """The shape of an input row and every layer after it, the output layer included."""

    input_shape: Shape
    layers: Sequence[Layer]
    is_watched: bool = True  # If not, only the last layer's output and the gradients are right.

    def __post_init__(self) -> None:
        if self.size > MAX_PARAMETERS:
            raise InputError(
                f"This network needs room for {self.size:,} parameters, and the limit is "
                f"{MAX_PARAMETERS:,}. Make its widest layers narrower."
            )
        if self.values > MAX_VALUES:
            raise InputError(
                f"This network works out {self.values:,} values for each row, and the limit is "
                f"{MAX_VALUES:,}. Use fewer filters or neurons, or pool earlier."
            )

    @cached_property
    def shapes(self) -> list[Shape]:
        """The shape of each layer's input, then of the network's output."""
        shapes = [self.input_shape]
        for index, layer in enumerate(self.layers):
            if reason := layer.refusal(shapes[-1]):
                hint = _FLAT_DATA_HINT if len(self.input_shape) == FLAT else ""
                is_late = len(shapes[-1]) == FLAT < len(self.input_shape)
                hint = (
                    " Put it before the layers that flatten the data, such as Dense."
                    if is_late
                    else hint
                )
                hint = "" if FLAT in layer.takes else hint
                raise ShapeError(f"Layer {index + 1}: {reason}{hint}")
            shape = layer.output_shape(shapes[-1])
            shapes.append(shape[:1] if self.takes_last_step(index) else shape)
        return shapes

    def takes_last_step(self, index: int) -> bool:
        """Whether the layer is recurrent and passes on only its last step, as none reads more."""
        readers = (
            each for each in self.layers[index + 1 :] if each.flattens or FLAT not in each.takes
        )
        return self.layers[index].ends_sequence and next((each.flattens for each in readers), True)

    @cached_property
    def values(self) -> int:
        inner = (layer.inner_values(x) for layer, x in zip(self.layers, self.shapes, strict=False))
        return sum(map(math.prod, self.shapes)) + sum(inner)

    @cached_property
    def work(self) -> int:
        """About how many multiplications one row takes on its way forward."""
        return sum(layer.work(x) for layer, x in zip(self.layers, self.shapes, strict=False))

    def feed(self, rows: int = MAX_LANES_UNCACHED) -> Feed:
        """A feed for `rows` rows, in chunks that suit every layer."""
        is_uncached = self.size > _CACHED_WEIGHTS and self.values < _FEW_VALUES
        most = MAX_LANES_UNCACHED if is_uncached else MAX_LANES
        return Feed(min(max(rows, 1), most, *(layer.most_lanes for layer in self.layers)))

    @cached_property
    def fused(self) -> "Architecture":
        """A faster equivalent with the same parameters, for when no view looks between layers."""
        layers = list(self.layers)
        for index in range(1, len(layers)):
            layers[index - 1 : index + 1] = layers[index].fused_with(layers[index - 1])
        return Architecture(self.input_shape, layers, is_watched=False)

    @cached_property
    def wanted(self) -> list[Shape]:
        """How far along each side the output of each layer matters. Pooling drops remainders."""
        wanted = [shape[1:] for shape in self.shapes]
        for index, layer in reversed(list(enumerate(self.layers))):
            if wanted[index + 1] and not (self.is_watched or layer.needs_whole_batch):
                last = np.array(wanted[index + 1]) - 1
                wanted[index] = tuple(layer.reach(self.shapes[index], 0 * last, last)[1] + 1)
        return wanted[1:]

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
        """For each layer, the shapes of its trainable parameters by name."""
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

    def fused(self) -> "Network":
        """The network with its layers fused for speed. It shares these weights."""
        return Network(self.architecture.fused, self.memory)

    def load(self, weights: Weights) -> None:
        self.architecture.write(self.memory, weights)

    def plan(
        self,
        x: Array,
        feed: Feed,
        gradients: Array | None = None,
        *,
        is_learning: bool = True,
        to_input: bool = False,
        is_sampling: bool = False,
    ) -> Passes:
        """The forward steps for the feed's rows of `x`, and backward ones if given `gradients`."""
        architecture = self.architecture
        tensor = Tensor(architecture.input_shape, feed.lanes, with_gradient=to_input)
        passes = Passes([tensor], [feed.gather(tensor.values, x)], [], [])
        weights = architecture.blocks(self.memory)
        gradient_blocks = (
            [None] * len(weights) if gradients is None else architecture.blocks(gradients)
        )
        for index, layer in enumerate(architecture.layers):
            wiring = Wiring(
                feed,
                index,
                architecture.shapes[index + 1],
                architecture.wanted[index],
                weights[index],
                gradient_blocks[index],
                is_learning=is_learning and gradients is not None,
                is_sampling=is_sampling,
                is_watched=architecture.is_watched,
            )
            plan = layer.plan(passes.tensors[-1], wiring)
            passes.plans.append(plan)
            passes.tensors.append(plan.output)
            passes.forward.extend(plan.forward)
            passes.backward[:0] = plan.backward
        return passes


def count_values(weights: Weights) -> int:
    return sum(values.size for layer in weights for values in layer.values())
