"""The dense layer, in which every unit sees every input.

Forward:    z = W x + b          y = f(z)
Backward:   δ = ∂L/∂y · f′(z)    ∂L/∂W = δ xᵀ    ∂L/∂b = Σ δ    ∂L/∂x = Wᵀ δ

The parameters are one matrix, as `affine` has them. To work on each step, the layer treats the
steps of a row as more rows.
"""

import itertools
import math
from collections.abc import Iterator
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from engine.common import latex
from engine.common.errors import InputError
from engine.common.numerics import Numbers, fit_linear
from engine.common.onnx_builder import OnnxGraph
from engine.common.shapes import FLAT, positions
from engine.kernels.matrices import multiply_each
from engine.kernels.memory import Array, allocate, padded
from engine.networks.activations import ACTIVATIONS
from engine.networks.initialisers import small_start
from engine.networks.layers import affine
from engine.networks.layers.activated import (
    ActivatedLayer,
    ActivationName,
    plan_activation,
    pytorch_lines,
    show_neuron,
)
from engine.networks.layers.base import (
    Frozen,
    Layer,
    LayerWeights,
    Plan,
    RateMultiplier,
    Shape,
    Start,
    Trace,
    Wiring,
)
from engine.networks.layers.sampled_weights import Drawn, with_connections_dropped
from engine.networks.tensor import Tensor
from engine.networks.tokens import TokenForm

MAX_UNITS = 16_384

Units = Annotated[
    int,
    Field(
        ge=1,
        le=MAX_UNITS,
        title="Neurons",
        description="The width of the layer. More neurons can draw more detail.",
    ),
]
Weight = Annotated[float, Field(ge=-1e30, le=1e30)]
StartingWeights = Annotated[
    tuple[tuple[Weight, ...], ...] | None,
    Field(description="Starting weights, a row for each unit. Drawn at random if left out."),
]
StartingBiases = Annotated[
    tuple[Weight, ...] | None, Field(description="Starting biases. Zero if left out.")
]


class Dense(ActivatedLayer):
    title = "Dense"
    formula = "y = f(W x + b)"
    help = "A row of neurons. Each adds up all of its inputs, weighted, and bends the sum."
    main_setting, edges = "units", "weight"

    kind: Literal["dense"] = "dense"
    units: Units = 8
    activation: ActivationName = Field(
        "tanh", description="The function that bends each neuron's sum."
    )
    drop_connect: float = Field(
        0.0,
        ge=0,
        lt=1,
        title="DropConnect",
        description="The share of its weights that is switched off for each batch. 0 is off.",
    )
    each_step: bool = Field(
        False,
        title="Each step",
        description="Whether it works on each step or pixel by itself, with the same weights, "
        "rather than on all at once. In a text task it always does.",
    )
    rate_multiplier: RateMultiplier = 1.0
    frozen: Frozen = False
    silenced: tuple[Annotated[int, Field(ge=0)], ...] = Field(
        (), description="Neurons whose output is held at zero, counted from 0."
    )
    weights: StartingWeights = None
    biases: StartingBiases = None

    @property
    def is_random(self) -> bool:
        return self.drop_connect > 0

    @property
    def is_plain_dense(self) -> bool:
        return not (self.is_random or self.silenced or self.each_step)

    @property
    def flattens(self) -> bool:
        return not self.each_step

    @property
    def is_affine(self) -> bool:
        return not self.each_step

    @property
    def needs_positions(self) -> bool:
        return self.each_step

    def for_tokens(self, form: TokenForm) -> Layer:
        return self.changed(each_step=True)

    def output_shape(self, shape: Shape) -> Shape:
        return (self.units, *shape[1:]) if self.each_step else (self.units,)

    def block_shape(self, shape: Shape) -> tuple[int, int]:
        return self._inputs(shape) + 1, padded(self.units)

    def named_weights(self, block: Array, shape: Shape) -> LayerWeights:
        return {"weight": block[:-1, : self.units].T, "bias": block[-1, : self.units]}

    def penalised(self, block: Array) -> Array:
        return block[:-1]

    def bias_rows(self, block: Array) -> Array:
        return block[-1:]

    @property
    def given_weights(self) -> dict[str, object]:
        return {"weights": self.weights, "biases": self.biases}

    def weights_refusal(self, shape: Shape) -> str:
        inputs = self._inputs(shape)
        if self.weights is not None and list(map(len, self.weights)) != [inputs] * self.units:
            return f"weights must be {self.units} rows of {inputs} numbers."
        if self.biases is not None and len(self.biases) != self.units:
            return f"biases must be {self.units} numbers."
        return ""

    def starting_weights(self, start: Start) -> LayerWeights:
        if refusal := self.weights_refusal(start.shape):
            raise InputError(refusal)
        is_small = self.each_step and start.init == "auto"
        draw = small_start if is_small else self.initialiser(start.init).draw
        weights = self.weights or draw(start.random, self.units, self._inputs(start.shape))
        biases = self.biases or np.zeros(self.units)
        return {"weight": np.array(weights, np.float32), "bias": np.array(biases, np.float32)}

    def gentle_starts(
        self, drawn: LayerWeights, x: Numbers, shape: Shape, sums: Numbers
    ) -> Iterator[dict[str, Numbers]]:
        """The first units carry the directions of x that matter most to the sums.

        A low gain keeps them on the straight part of a sigmoid, and a lift on that of a ReLU.
        """
        if self.weights or self.biases or self.each_step:
            yield {}
            return
        centre, mapping = x.mean(axis=0), fit_linear(x, sums)[0]
        _, sizes, axes = np.linalg.svd((x - centre) @ mapping.T, full_matrices=False)
        count = min(self.units, int((sizes > 1e-3 * sizes[0]).sum()))
        directions = axes[:count] @ mapping * math.sqrt(len(x)) / sizes[:count, None]
        for gain, lift in itertools.product((1, 0.5, 0.25, 0.125), (0, 3)):
            weight, bias = drawn["weight"].astype(float), drawn["bias"].astype(float)
            weight[:count], bias[:count] = gain * directions, gain * (lift - directions @ centre)
            yield {"weight": weight, "bias": bias}

    def weights_for(self, x: Tensor, wiring: Wiring) -> Drawn:
        return Drawn(wiring.weights, wiring.gradients)

    def plan(self, x: Tensor, wiring: Wiring) -> Plan:
        used = self.weights_for(x, wiring)
        if self.drop_connect and (wiring.is_learning or wiring.is_sampling):
            used = with_connections_dropped(used, self.drop_connect, wiring)
        rectify = self.activation == "relu" and not wiring.is_watched  # free in the product
        activated = plan_activation(
            self.activation, wiring.output_shape, wiring, is_applied=rectify
        )
        y, z, delta = activated.output, activated.sums, activated.output.gradient
        assert z is not None

        inputs, outputs = (t.each_position() if self.each_step else t for t in (x, y))
        weigh = affine.plan_sums(z.reshape(self.units, -1), used.weights, inputs, rectify=rectify)
        forward = [*used.forward, *weigh, *activated.forward]
        backward = []
        if self.silenced:
            mask = allocate(*z.shape)
            mask.reshape(self.units, -1)[...] = self._heard[:, None]
            forward.append(multiply_each(y.values, y.values, mask))
            backward += [multiply_each(delta, delta, mask)] if y.has_gradient else []
        if used.gradients is None:
            return Plan(y, forward, sums=z)

        backward += activated.backward
        if self.frozen and not (wiring.is_watched or used.backward):  # None would be read.
            backward += affine.plan_input_gradient(used.weights, inputs, outputs)
        else:
            backward += affine.plan_gradients(
                used.gradients, used.weights, inputs, outputs, wiring.feed
            )
        drawn = Dense.named_weights(self, used.weights, x.shape) if used.forward else {}
        return Plan(y, forward, [*backward, *used.backward], z, drawn=drawn)

    def to_pytorch(self, name: str, shape: Shape) -> tuple[str, list[str]]:
        kept = f"F.dropout({name}.weight, {self.drop_connect}, self.training)"
        has_positions = len(self.output_shape(shape)) > FLAT
        x, back = ("x.movedim(1, -1)", ".movedim(-1, 1)") if has_positions else ("x", "")
        call = f"F.linear({x}, {kept}, {name}.bias)" if self.drop_connect else f"{name}({x})"
        lines = pytorch_lines(self.activation, call + back)
        if self.silenced:
            heard = self._by_channel(self._heard, shape).tolist()
            lines.append(f"x = x * torch.tensor({heard})  # silenced neurons")
        return f"nn.Linear({self._inputs(shape)}, {self.units})", lines

    def to_onnx(self, graph: OnnxGraph, x: str, weights: LayerWeights, shape: Shape) -> str:
        if len(self.output_shape(shape)) > FLAT:
            z = graph.add("Conv", x, self._by_channel(weights["weight"], shape), weights["bias"])
        else:
            z = graph.add("Gemm", x, weights["weight"], weights["bias"], transB=1)
        y = graph.expression(ACTIVATIONS[self.activation].onnx, z=z)
        return graph.add("Mul", y, self._by_channel(self._heard, shape)) if self.silenced else y

    def show_forward(self, trace: Trace, unit: int) -> list[str]:
        row, step = divmod(unit, positions(self.output_shape(trace.shape)))
        if row in self.silenced:
            return [r"y = 0 \quad \text{(silenced)}"]
        return show_neuron(self.activation, trace, unit, self._columns(trace)[0][:, step], row)

    def show_input_gradient(self, trace: Trace, index: int) -> str:
        delta = self._columns(trace)[1]
        source, step = divmod(index, delta.shape[1])
        return rf"\sum w \delta = {latex.dot(trace.weights['weight'][:, source], delta[:, step])}"

    def show_weight_gradient(
        self, trace: Trace, name: str, index: tuple[int, ...]
    ) -> tuple[str, str]:
        x, delta = self._columns(trace)
        total = r"\sum " if x.shape[1] > 1 else ""
        if name == "bias":
            return "b", rf"{total}\delta"
        working = latex.dot(delta[index[0]], x[index[1]])
        if self.drop_connect:
            mask = bool(trace.weights["weight"][index]) / (1 - self.drop_connect)
            working = f"({working})" if total else working
            return "w", rf"{total}\delta \cdot x \cdot m = {working} \cdot {latex.value(mask)}"
        return "w", rf"{total}\delta \cdot x = {working}"

    def _inputs(self, shape: Shape) -> int:
        return shape[0] if self.each_step else math.prod(shape)

    def _columns(self, trace: Trace) -> tuple[Array, Array]:
        """x and δ, with a column for each step that the layer works on."""
        return trace.x.reshape(self._inputs(trace.shape), -1), trace.dz.reshape(self.units, -1)

    def _by_channel(self, values: Array, shape: Shape) -> Array:
        """The values with an axis of length one for each side of the output."""
        return values.reshape(*values.shape, *(1 for _ in self.output_shape(shape)[1:]))

    @property
    def _heard(self) -> Array:
        return np.array([unit not in self.silenced for unit in range(self.units)], np.float32)
