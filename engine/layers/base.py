"""What every kind of layer provides."""

import math
from dataclasses import dataclass, field
from typing import ClassVar

from numpy.random import Generator

from engine.graph import Graph
from engine.kernels.compiler import Step
from engine.kernels.memory import Array, allocate, padded
from engine.kernels.rows import Feed
from engine.settings import Settings

Shape = tuple[int, ...]
LayerWeights = dict[str, Array]  # by PyTorch's names, in PyTorch's shapes


class Tensor:
    """What passes between layers: a row for each feature and a lane for each example."""

    def __init__(self, shape: Shape, lanes: int, *, with_gradient: bool) -> None:
        self.shape, self.size = shape, math.prod(shape)
        # A last feature that is always 1 makes a bias just one more weight.
        self.values_and_one = allocate(self.size + 1, lanes)
        self.values_and_one[-1] = 1
        self.values = self.values_and_one[:-1]
        # Rows of zeros fill the gradient out to whole tiles, so that it can be transposed.
        self.padded_gradient = allocate(padded(self.size) if with_gradient else 0, lanes)
        self.gradient = self.padded_gradient[: self.size]
        self.has_gradient = with_gradient


@dataclass(frozen=True)
class Wiring:
    """What a layer is given to plan its steps with."""

    feed: Feed
    position: int
    weights: Array
    gradients: Array | None  # None when the network only predicts


@dataclass(frozen=True)
class Plan:
    output: Tensor
    forward: list[Step] = field(default_factory=list)
    backward: list[Step] = field(default_factory=list)


class Layer(Settings):
    """A layer's settings and its mathematics. `shape` is always the shape of its input."""

    title: ClassVar[str]
    formula: ClassVar[str]
    help: ClassVar[str]

    kind: str = ""

    def output_shape(self, shape: Shape) -> Shape:
        return shape

    def block_shape(self, shape: Shape) -> tuple[int, int]:
        """The matrix that holds its parameters while it runs. Its rows are whole vectors."""
        return 0, 0

    def named_weights(self, block: Array) -> LayerWeights:
        """Views of the parameters in such a block."""
        return {}

    def penalised(self, block: Array) -> Array:
        """The rows of the block that weight decay and penalties apply to."""
        return block

    def starting_weights(self, shape: Shape, init: str, random: Generator) -> LayerWeights:
        return {}

    def plan(self, x: Tensor, wiring: Wiring) -> Plan:
        """The backward steps find ∂L/∂output in the output's gradient, and leave ∂L/∂x in x's."""
        raise NotImplementedError

    def to_pytorch(self, name: str, shape: Shape) -> tuple[str, list[str]]:
        """The code that makes its module, and the lines that apply the module `name` to x."""
        raise NotImplementedError

    def to_onnx(self, graph: Graph, x: str, weights: LayerWeights) -> str:
        """Add what it does while predicting, and return its output's name."""
        raise NotImplementedError
