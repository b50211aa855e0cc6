"""A graph of layers: their shapes, their limits, and where their parameters lie in memory."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np

from engine.common.errors import InputError
from engine.common.shapes import FLAT, Shape
from engine.kernels.memory import Array
from engine.kernels.rows import MAX_LANES, MAX_LANES_UNCACHED, Feed
from engine.kernels.vector import LANES
from engine.networks.graph import INPUT, Graph, LayerShapeError
from engine.networks.layers.base import Layer, LayerWeights
from engine.networks.tokens import TokenForm

Weights = tuple[LayerWeights, ...]  # an entry for every layer, empty if it has no parameters

MAX_PARAMETERS = 20_000_000
# The values that one row leaves in all the layers. A text may have more, as its chunks are short.
MAX_VALUES, MAX_TEXT_VALUES = 1_000_000, 4_000_000

# Long chunks pay when the weights overflow the cache, unless the values would overflow memory.
_CACHED_WEIGHTS, _FEW_VALUES = 400_000, 32_000

_FLAT_DATA_HINT = (
    " Choose images or a series as the data. For a file, give its rows a shape under Columns, or "
    "with data.shape."
)
_TOO_LATE_HINT = " Put it before the layers that flatten the data, such as Dense."


@dataclass(frozen=True)
class Architecture:
    """The shape of an input row, and the layers in an order in which they can be worked out."""

    input_shape: Shape
    layers: Sequence[Layer]
    is_watched: bool = True  # If not, only the last layer's output and the gradients are right.
    tokens: TokenForm | None = None  # if the rows are symbol numbers, and the input their one-hot

    def __post_init__(self) -> None:
        if self.size > MAX_PARAMETERS:
            raise InputError(
                f"This network needs room for {self.size:,} parameters, and the limit is "
                f"{MAX_PARAMETERS:,}. Make its widest layers narrower."
            )
        if self.values > (limit := MAX_TEXT_VALUES if self.tokens else MAX_VALUES):
            remedy = "shorter rows of text" if self.tokens else "pool earlier"
            raise InputError(
                f"This network works out {self.values:,} values for each row, and the limit is "
                f"{limit:,}. Use fewer filters or neurons, or {remedy}."
            )

    @cached_property
    def graph(self) -> Graph:
        return Graph.of(self.layers)

    @cached_property
    def shapes(self) -> list[Shape]:
        """By depth: the shape of the input, and then of each layer's output."""
        shapes = [self.input_shape]
        for index, (layer, sources) in enumerate(zip(self.layers, self.graph.sources, strict=True)):
            given = [shapes[depth] for depth in sources]
            reason = layer.joining_refusal(given) or self._refusal(layer, layer.joined_shape(given))
            if reason:
                raise LayerShapeError(index, reason)
            shape = layer.output_shape(layer.joined_shape(given))
            shapes.append(shape[:1] if self.takes_last_step(index) else shape)
        return shapes

    @cached_property
    def input_shapes(self) -> list[Shape]:
        """For each layer, the shape of its inputs once they are joined."""
        return [
            layer.joined_shape([self.shapes[depth] for depth in sources])
            for layer, sources in zip(self.layers, self.graph.sources, strict=True)
        ]

    def _refusal(self, layer: Layer, shape: Shape) -> str:
        if not (reason := layer.refusal(shape)) or FLAT in layer.takes or len(shape) > FLAT:
            return reason
        return reason + (_FLAT_DATA_HINT if len(self.input_shape) == FLAT else _TOO_LATE_HINT)

    def takes_last_step(self, index: int) -> bool:
        """Whether the layer is recurrent and passes on only its last step, as none reads more."""
        return self.layers[index].ends_sequence and index + 1 not in self._read_by_position

    @cached_property
    def _read_by_position(self) -> set[int]:
        """The depths whose steps or pixels some later layer needs to tell apart."""
        depths = {len(self.layers)} if self.tokens else set[int]()
        for index, layer in reversed(list(enumerate(self.layers))):
            if not layer.flattens and (layer.needs_positions or index + 1 in depths):
                depths.update(self.graph.sources[index])
        return depths

    @property
    def shortest_path(self) -> int:
        """The fewest layers with units that a gradient must pass on its way back to the input."""
        lengths = [0]
        for layer, sources in zip(self.layers, self.graph.sources, strict=True):
            lengths.append(min(lengths[depth] for depth in sources) + bool(layer.edges))
        return lengths[-1]

    def reads_data(self, index: int) -> bool:
        """Whether the layer's inputs are the data's, one for one, with no units in between."""
        depth, *others = self.graph.sources[index]
        if others or not depth:
            return not others
        is_as_wide = (
            self.shapes[depth] == self.input_shapes[depth - 1] or len(self.shapes[0]) > FLAT
        )
        return not self.layers[depth - 1].edges and is_as_wide and self.reads_data(depth - 1)

    @property
    def reads_one_hot(self) -> bool:
        """Whether some layer needs more of a text than its symbols' numbers."""
        return not all(self.layers[index].looks_up for index in self.graph.readers[0])

    def until(self, depth: int) -> "Architecture":
        """The network whose output is this one's at that depth."""
        return replace(self, layers=self.layers[:depth], is_watched=True)

    def after(self, depth: int) -> "Architecture":
        """The network whose input is this one's output at that depth, which must be a cut."""
        first, layers = self.layers[depth - 1].name if depth else INPUT, []
        for layer in self.layers[depth:]:
            inputs = layer.inputs and tuple(INPUT if n == first else n for n in layer.inputs)
            layers.append(layer.model_copy(update={"inputs": inputs}))
        return Architecture(self.shapes[depth], layers)

    @cached_property
    def values(self) -> int:
        inner = (
            layer.inner_values(x) for layer, x in zip(self.layers, self.input_shapes, strict=True)
        )
        return sum(map(math.prod, self.shapes)) + sum(inner)

    @cached_property
    def work(self) -> int:
        """About how many multiplications one row takes on its way forward."""
        return sum(layer.work(x) for layer, x in zip(self.layers, self.input_shapes, strict=True))

    def feed(self, rows: int = MAX_LANES_UNCACHED) -> Feed:
        """A feed for `rows` rows, in chunks that suit every layer."""
        is_uncached = self.size > _CACHED_WEIGHTS and self.values < _FEW_VALUES
        most = MAX_LANES_UNCACHED if is_uncached else MAX_LANES
        if self.tokens:
            most = 2 * LANES if self.values < _FEW_VALUES else LANES
        return Feed(min(max(rows, 1), most, *(layer.most_lanes for layer in self.layers)))

    @cached_property
    def fused(self) -> "Architecture":
        """A faster equivalent with the same parameters, for when no view looks between layers."""
        layers = list(self.layers)
        for index in filter(self.graph.is_link, range(1, len(layers))):
            layers[index - 1 : index + 1] = layers[index].fused_with(layers[index - 1])
        return replace(self, layers=layers, is_watched=False)

    @cached_property
    def wanted(self) -> list[Shape]:
        """How far along each side the output of each layer matters. Pooling drops remainders."""
        wanted = [shape[1:] for shape in self.shapes]
        for index, layer in reversed(list(enumerate(self.layers))):
            may_skip = self.graph.is_link(index) and not (
                self.is_watched or layer.needs_whole_batch
            )
            if wanted[index + 1] and may_skip:
                last = np.array(wanted[index + 1]) - 1
                wanted[index] = tuple(layer.reach(self.shapes[index], 0 * last, last)[1] + 1)
        return wanted[1:]

    @cached_property
    def block_shapes(self) -> list[tuple[int, int]]:
        return [
            layer.block_shape(x) for layer, x in zip(self.layers, self.input_shapes, strict=True)
        ]

    @property
    def size(self) -> int:
        """The length of the memory that holds all the parameters, padding included."""
        return sum(map(math.prod, self.block_shapes))

    def blocks(self, memory: Array) -> list[Array]:
        shapes = self.block_shapes
        spans = pairwise(accumulate(map(math.prod, shapes), initial=0))
        return [memory[a:b].reshape(shape) for shape, (a, b) in zip(shapes, spans, strict=True)]

    def views(self, memory: Array) -> Weights:
        blocks = zip(self.layers, self.blocks(memory), self.input_shapes, strict=True)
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


def count_values(weights: Weights) -> int:
    return sum(values.size for layer in weights for values in layer.values())
