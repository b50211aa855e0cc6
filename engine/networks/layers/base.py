"""What every kind of layer provides."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Annotated, ClassVar

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from pydantic import Field

from engine.common.numerics import Numbers
from engine.common.onnx_builder import OnnxGraph
from engine.common.settings import Settings
from engine.common.shapes import FLAT, IMAGE, SEQUENCE, Indices, positions
from engine.common.shapes import Shape as Shape
from engine.kernels.compiler import Step
from engine.kernels.memory import Array
from engine.kernels.rows import MAX_LANES_UNCACHED, Feed
from engine.networks.tensor import Tensor
from engine.networks.tokens import TokenForm, Tokens

LayerWeights = dict[str, Array]  # by PyTorch's names, in PyTorch's shapes

RateMultiplier = Annotated[
    float,
    Field(
        ge=0,
        le=1e6,
        title="Rate multiplier",
        description="This layer learns at so many times the learning rate.",
    ),
]
LayerName = Annotated[str, Field(min_length=1, max_length=100)]
Frozen = Annotated[
    bool, Field(title="Frozen", description="A frozen layer keeps its parameters as they are.")
]


@dataclass(frozen=True)
class Start:
    """What a layer is given to draw its starting weights with."""

    shape: Shape
    init: str
    random: Generator
    inputs: Callable[[], Array]  # what reaches the layer, for a sample of the training rows


@dataclass(frozen=True)
class Wiring:
    """What a layer is given to plan its steps with."""

    feed: Feed
    index: int
    output_shape: Shape
    wanted: Shape  # how far along each side of the output the later layers read
    weights: Array
    gradients: Array | None  # None if there is to be no backward pass
    is_learning: bool  # rather than predicting, or measuring gradients
    is_sampling: bool  # All rows pass through one random network, picked by the feed's key.
    is_watched: bool  # by a view, which needs its sums as well as its output
    tokens: Tokens | None  # in a text task

    def with_output(self, shape: Shape) -> "Wiring":
        return replace(self, output_shape=shape)


@dataclass(frozen=True)
class Plan:
    output: Tensor
    forward: list[Step] = field(default_factory=list)
    backward: list[Step] = field(default_factory=list)
    sums: Array | None = None  # the z in y = f(z)
    inner: dict[str, Array] = field(default_factory=dict)  # for the views: [step, unit, lane]
    drawn: LayerWeights = field(default_factory=dict)  # the weights sampled for this batch


@dataclass(frozen=True)
class Trace:
    """The numbers that one row left in a layer, on its way forward and back."""

    weights: LayerWeights
    shape: Shape  # of x
    inputs: list[Array]  # before they are joined into x
    x: Array
    z: Array
    y: Array
    dy: Array  # ∂L/∂y
    dz: Array  # ∂L/∂z, or δ
    inner: dict[str, Array]


class Layer(Settings):
    """A layer's settings and its mathematics. `shape` is always the shape of its input."""

    title: ClassVar[str]
    formula: ClassVar[str]
    help: ClassVar[str]
    needs_whole_batch: ClassVar[bool] = False  # because it mixes all of its rows and positions
    main_setting: ClassVar[str] = ""  # what − and + change on its card: a count or a share
    edges: ClassVar[str] = ""  # its weights from inputs to units, if it has units of its own
    takes: ClassVar[tuple[int, ...]] = (FLAT, SEQUENCE, IMAGE)
    last_weight: ClassVar[str] = "weight"  # Scaling it scales what the layer adds to its bias.
    looks_up: ClassVar[bool] = False  # It reads a text's symbols, and needs no one-hot of them.
    ends_sequence: ClassVar[bool] = False  # It passes on its last step, unless more are wanted.
    ends_network: ClassVar[bool] = False  # The layers after it are a second network.
    joins: ClassVar[bool] = False  # It has several inputs.
    only_bends: ClassVar[bool] = False  # It applies an activation, and does nothing else.
    drops: ClassVar[bool] = False  # It switches values off at random, at its main setting's rate.
    has_filters: ClassVar[bool] = False  # Each unit's `weight` slides over its input.
    is_pictured: ClassVar[bool] = False  # Its output is drawn, even if it has no units of its own.
    is_common: ClassVar[bool] = True  # If not, the palette offers it only when showing all.
    most_lanes: ClassVar[int] = MAX_LANES_UNCACHED  # Fewer keep large outputs in the cache.
    buffers: ClassVar[tuple[str, ...]] = ()  # those of its named weights that are not trained
    spreads: ClassVar[tuple[str, ...]] = ()  # the named weights that hold the others' uncertainty

    kind: str = ""
    name: LayerName | None = Field(None, description="What later layers call it in their inputs.")
    inputs: tuple[LayerName, ...] | None = Field(
        None,
        min_length=1,
        max_length=16,
        description='The earlier layers that it reads, by name, or "input" for the data. If left '
        "out, the layer before.",
    )

    @property
    def pace(self) -> float:
        """The multiple of the learning rate at which it learns."""
        return 0.0 if getattr(self, "frozen", False) else float(getattr(self, "rate_multiplier", 1))

    @property
    def flattens(self) -> bool:
        """Whether it flattens its input."""
        return False

    @property
    def is_affine(self) -> bool:
        """Whether its sums are `weight` times its whole input, plus `bias`."""
        return False

    @property
    def needs_positions(self) -> bool:
        """Whether it tells steps or pixels apart, so that a recurrent layer must give them all."""
        return FLAT not in self.takes

    @property
    def is_random(self) -> bool:
        """Whether the layer draws random numbers, and so works differently for each batch."""
        return False

    @property
    def is_linear(self) -> bool:
        """Whether, in predicting, its output is a weighted sum of its inputs plus a constant."""
        return False

    @property
    def is_plain_dense(self) -> bool:
        """Whether y = f(W x + b) is all that it does, in training as in predicting."""
        return False

    @property
    def mixes_channels(self) -> bool:
        """Whether a channel of its output depends on other channels of its input."""
        return bool(self.edges)

    @property
    def heading(self) -> str:
        """The title of its card."""
        return self.title

    @property
    def caption(self) -> str:
        """What its card says under the title."""
        return f"{getattr(self, self.main_setting):,g}" if self.main_setting else ""

    def tokens_refusal(self, form: TokenForm) -> str:
        """Why it cannot be used where each step predicts the next token, or "" if it can."""
        return ""

    def for_tokens(self, form: TokenForm) -> "Layer":
        """The layer as it works there: with an output at every step, and no sight of later ones."""
        return self

    # A layer's inputs are first joined into one, x. Only a `Join` has more than one.

    def joining_refusal(self, shapes: list[Shape]) -> str:
        """Why the layer cannot take inputs of these shapes together, or "" if it can."""
        if len(shapes) == 1:
            return ""
        return f"{self.title} takes one input. Join several with add or concatenate first."

    def joined_shape(self, shapes: list[Shape]) -> Shape:
        return shapes[0]

    def offset(self, earlier: list[Shape]) -> int:
        """The index in x of an input's first value, given the shapes of the inputs before it."""
        return 0

    def plan_joining(self, inputs: list[Tensor], wiring: Wiring) -> Plan:
        return Plan(inputs[0])

    def join_in_pytorch(self, inputs: list[str]) -> str:
        return inputs[0]

    def join_in_onnx(self, graph: OnnxGraph, inputs: list[str]) -> str:
        return inputs[0]

    def refusal(self, shape: Shape) -> str:
        """Why the layer cannot take this input, or "" if it can."""
        if len(shape) in self.takes:
            return ""
        wanted = "an image or a sequence" if IMAGE in self.takes else "a sequence"
        given = "an image" if len(shape) == IMAGE else "a plain list of numbers"
        return f"{self.title} needs {wanted}, and here it would get {given}."

    def output_shape(self, shape: Shape) -> Shape:
        return shape

    def work(self, shape: Shape) -> int:
        """About how many multiplications one row takes on its way forward."""
        return math.prod(self.block_shape(shape)) * positions(self.output_shape(shape))

    def inner_values(self, shape: Shape) -> int:
        """How many values it keeps for each row, if they are many beside its output."""
        return 0

    def block_shape(self, shape: Shape) -> tuple[int, int]:
        """The shape of the matrix that holds its parameters as it runs. Rows are whole vectors."""
        return 0, 0

    def named_weights(self, block: Array, shape: Shape) -> LayerWeights:
        """Views of the parameters in the layer's block, by PyTorch's names."""
        return {}

    def penalised(self, block: Array) -> Array:
        """The rows of the block that weight decay and penalties apply to."""
        return block[:0]

    def bias_rows(self, block: Array) -> Array:
        return block[:0]

    @property
    def given_weights(self) -> dict[str, object]:
        """The settings, by name, that give the layer's starting weights outright."""
        return {}

    def weights_refusal(self, shape: Shape) -> str:
        """What is wrong with the starting values that were given, if anything."""
        return ""

    def starting_weights(self, start: Start) -> LayerWeights:
        return {}

    def gentle_starts(
        self, drawn: LayerWeights, x: Numbers, shape: Shape, sums: Numbers
    ) -> Iterator[dict[str, Numbers]]:
        """Changes to its drawn weights with which it passes the rows x on, the boldest first.

        They are for adding it to a trained network, in which a later layer made `sums` of x.
        """
        yield {}

    def reach(self, shape: Shape, low: Indices, high: Indices) -> tuple[Indices, Indices]:
        """The box of positions in its input that a box in its output depends on.

        Training works out nothing beyond it, so a layer that mixes positions must override this.
        """
        return low, high

    def window_at(self, x: Array, position: Indices) -> Array:
        """The values of one row x that its filters see from a position of the output."""
        raise NotImplementedError

    def by_unit(self, values: Array, shape: Shape) -> Array:
        """A view of one of its weight arrays as [unit, input channel, the rest]."""
        return values.reshape(len(values), shape[0] if values.ndim > 1 else 1, -1)

    def fused_with(self, previous: "Layer") -> tuple["Layer", "Layer"]:
        """Two layers that give the same output as `previous` and this one, perhaps faster."""
        return previous, self

    def is_flat(self, z: Array, y: Array) -> NDArray[np.bool_]:
        """Where its output hardly changes with its sum, so that little gradient gets through."""
        return np.zeros(y.shape, bool)

    def plan(self, x: Tensor, wiring: Wiring) -> Plan:
        """The layer's steps. The backward ones read the output's gradient and write x's."""
        raise NotImplementedError

    def to_pytorch(self, name: str, shape: Shape) -> tuple[str, list[str]]:
        """The code that makes its module `name`, if it needs one, and the lines that apply it."""
        raise NotImplementedError

    def to_onnx(self, graph: OnnxGraph, x: str, weights: LayerWeights, shape: Shape) -> str:
        """Add the layer's prediction to the ONNX graph, and return its output's name."""
        raise NotImplementedError

    # The walk-through's formulas, in LaTeX, with the trace's numbers in them. `unit` and `index`
    # count all the values of the output and of the input.

    def show_forward(self, trace: Trace, unit: int) -> list[str]:
        raise NotImplementedError

    @property
    def forward_stages(self) -> dict[str, tuple[int, ...]]:
        """If those are many lines: what each stage of them does, and the indices of its lines."""
        return {}

    def show_input_gradient(self, trace: Trace, index: int) -> str:
        """The right-hand side of ∂L/∂x for one input."""
        raise NotImplementedError

    def show_return(self, trace: Trace, earlier: list[Shape], unit: int) -> str:
        """The same for a value of one of its inputs, given the shapes of the inputs before that."""
        return self.show_input_gradient(trace, self.offset(earlier) + unit)

    def show_weight_gradient(
        self, trace: Trace, name: str, index: tuple[int, ...]
    ) -> tuple[str, str]:
        """One parameter's symbol, and the right-hand side of its gradient."""
        raise NotImplementedError
