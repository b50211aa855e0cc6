"""The dense layer, in which every unit sees every input.

Forward:    z = W x + b          y = f(z)
Backward:   δ = ∂L/∂y · f′(z)    ∂L/∂W = δ xᵀ    ∂L/∂b = Σ δ    ∂L/∂x = Wᵀ δ

The parameters are one matrix: Wᵀ with b as its last row. Inputs end in a constant 1, so one
product gives W x + b, and one more gives both gradients.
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
from engine.kernels.compiler import Step
from engine.kernels.matrices import multiply_each, transpose
from engine.kernels.memory import Array, allocate, padded
from engine.kernels.products import dots, product
from engine.kernels.rows import START, Feed
from engine.networks.activations import ACTIVATIONS
from engine.networks.layers.activated import (
    ActivatedLayer,
    ActivationName,
    plan_activation,
    pytorch_lines,
    show_neuron,
)
from engine.networks.layers.base import (
    Frozen,
    LayerWeights,
    Plan,
    RateMultiplier,
    Shape,
    Start,
    Tensor,
    Trace,
    Wiring,
)
from engine.networks.layers.sampled_weights import Drawn, with_connections_dropped

MAX_UNITS = 16_384
_FEW_UNITS = 4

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
    flattens = is_affine = True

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
        return not (self.is_random or self.silenced)

    def output_shape(self, shape: Shape) -> Shape:
        return (self.units,)

    def block_shape(self, shape: Shape) -> tuple[int, int]:
        return math.prod(shape) + 1, padded(self.units)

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
        inputs = math.prod(shape)
        if self.weights is not None and list(map(len, self.weights)) != [inputs] * self.units:
            return f"weights must be {self.units} rows of {inputs} numbers."
        if self.biases is not None and len(self.biases) != self.units:
            return f"biases must be {self.units} numbers."
        return ""

    def starting_weights(self, start: Start) -> LayerWeights:
        if refusal := self.weights_refusal(start.shape):
            raise InputError(refusal)
        weights = self.weights or self.initialiser(start.init).draw(
            start.random, self.units, math.prod(start.shape)
        )
        biases = self.biases or np.zeros(self.units)
        return {"weight": np.array(weights, np.float32), "bias": np.array(biases, np.float32)}

    def gentle_starts(
        self, drawn: LayerWeights, x: Numbers, shape: Shape, sums: Numbers
    ) -> Iterator[dict[str, Numbers]]:
        """The first units carry the directions of x that matter most to the sums.

        A low gain keeps them on the straight part of a sigmoid, and a lift on that of a ReLU.
        """
        if self.weights or self.biases:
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
        feed, parameters = wiring.feed, used.weights[:, : self.units]
        rectify = self.activation == "relu" and not wiring.is_watched  # free in the product
        activated = plan_activation(self.activation, (self.units,), wiring, is_applied=rectify)
        y, z, delta = activated.output, activated.sums, activated.output.gradient
        assert z is not None

        weigh = product(z, parameters.T, x.values_and_one, rectify=rectify)
        forward = [*used.forward, *weigh, *activated.forward]
        backward = []
        if self.silenced:
            mask = allocate(*z.shape)
            mask[...] = self._heard[:, None]
            forward.append(multiply_each(y.values, y.values, mask))
            backward += [multiply_each(delta, delta, mask)] if y.has_gradient else []
        if used.gradients is None:
            return Plan(y, forward, sums=z)

        backward += activated.backward
        if x.has_gradient:
            backward += product(x.gradient, parameters[:-1], delta)
        backward += _plan_weight_gradient(used.gradients, x, y, feed)
        drawn = Dense.named_weights(self, used.weights, x.shape) if used.forward else {}
        return Plan(y, forward, [*backward, *used.backward], z, drawn=drawn)

    def to_pytorch(self, name: str, shape: Shape) -> tuple[str, list[str]]:
        kept = f"F.dropout({name}.weight, {self.drop_connect}, self.training)"
        call = f"F.linear(x, {kept}, {name}.bias)" if self.drop_connect else f"{name}(x)"
        lines = pytorch_lines(self.activation, call)
        if self.silenced:
            lines.append(f"x = x * torch.tensor({self._heard.tolist()})  # silenced neurons")
        return f"nn.Linear({math.prod(shape)}, {self.units})", lines

    def to_onnx(self, graph: OnnxGraph, x: str, weights: LayerWeights, shape: Shape) -> str:
        z = graph.add("Gemm", x, weights["weight"], weights["bias"], transB=1)
        y = graph.expression(ACTIVATIONS[self.activation].onnx, z=z)
        return graph.add("Mul", y, self._heard) if self.silenced else y

    def show_forward(self, trace: Trace, unit: int) -> list[str]:
        if unit in self.silenced:
            return [r"y = 0 \quad \text{(silenced)}"]
        return show_neuron(self.activation, trace, unit, trace.x, unit)

    def show_input_gradient(self, trace: Trace, index: int) -> str:
        return rf"\sum w \delta = {latex.dot(trace.weights['weight'][:, index], trace.dz)}"

    def show_weight_gradient(
        self, trace: Trace, name: str, index: tuple[int, ...]
    ) -> tuple[str, str]:
        if name == "bias":
            return "b", r"\delta"
        working = latex.product(trace.dz[index[0]], trace.x[index[1]])
        if self.drop_connect:
            mask = bool(trace.weights["weight"][index]) / (1 - self.drop_connect)
            return "w", rf"\delta \cdot x \cdot m = {working} \cdot {latex.value(mask)}"
        return "w", rf"\delta \cdot x = {working}"

    @property
    def _heard(self) -> Array:
        return np.array([unit not in self.silenced for unit in range(self.units)], np.float32)


def _plan_weight_gradient(gradients: Array, x: Tensor, y: Tensor, feed: Feed) -> list[Step]:
    is_later_chunk = feed.cursor[START:]  # Later chunks add to the first one's gradients.
    if y.size <= _FEW_UNITS:
        return [dots(gradients, x.values_and_one, y.gradient, is_later_chunk)]
    delta_rows, rows = allocate(feed.lanes, padded(y.size)), feed.rows
    return [
        transpose(delta_rows, y.padded_gradient),
        *product(gradients, x.values_and_one[:, :rows], delta_rows[:rows], is_later_chunk),
    ]
