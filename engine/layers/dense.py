"""The dense layer, in which every unit sees every input.

Forward:    z = W x + b          y = f(z)
Backward:   δ = ∂L/∂y · f′(z)    ∂L/∂W = δ xᵀ    ∂L/∂b = Σ δ    ∂L/∂x = Wᵀ δ

The parameters are one matrix: Wᵀ with b as its last row. Inputs end in a constant 1, so one
product gives W x + b, and one more gives both gradients.
"""

import math
from typing import Annotated, Literal

import numpy as np
from numpy.random import Generator
from pydantic import Field

from engine.activations import ACTIVATIONS
from engine.errors import InputError
from engine.graph import Graph
from engine.initialisers import INITIALISERS
from engine.kernels.matrices import product, transpose
from engine.kernels.memory import Array, allocate, padded
from engine.kernels.rows import START
from engine.layers.base import Layer, LayerWeights, Plan, Shape, Tensor, Wiring
from engine.settings import one_of

MAX_UNITS = 16_384

ActivationName = Annotated[str, one_of(ACTIVATIONS)]
Weight = Annotated[float, Field(ge=-1e30, le=1e30)]
StartingWeights = Annotated[
    tuple[tuple[Weight, ...], ...] | None,
    Field(description="Starting weights, a row for each unit. Drawn at random if left out."),
]
StartingBiases = Annotated[
    tuple[Weight, ...] | None, Field(description="Starting biases. Zero if left out.")
]


class Dense(Layer):
    title = "Dense"
    formula = "y = f(W x + b)"
    help = "A row of neurons. Each adds up all of its inputs, weighted, and bends the sum."

    kind: Literal["dense"] = "dense"
    units: int = Field(
        8,
        ge=1,
        le=MAX_UNITS,
        title="Neurons",
        description="The width of the layer. More neurons can draw more detail.",
    )
    activation: ActivationName = Field(
        "tanh", title="Activation", description="The function that bends each neuron's sum."
    )
    weights: StartingWeights = None
    biases: StartingBiases = None

    def output_shape(self, shape: Shape) -> Shape:
        return (self.units,)

    def block_shape(self, shape: Shape) -> tuple[int, int]:
        return math.prod(shape) + 1, padded(self.units)

    def named_weights(self, block: Array) -> LayerWeights:
        return {"weight": block[:-1, : self.units].T, "bias": block[-1, : self.units]}

    def penalised(self, block: Array) -> Array:
        return block[:-1]

    def misfit(self, shape: Shape) -> str:
        """What is wrong with the starting values that were given, if anything."""
        inputs = math.prod(shape)
        if self.weights is not None and list(map(len, self.weights)) != [inputs] * self.units:
            return f"weights must be {self.units} rows of {inputs} numbers."
        if self.biases is not None and len(self.biases) != self.units:
            return f"biases must be {self.units} numbers."
        return ""

    def starting_weights(self, shape: Shape, init: str, random: Generator) -> LayerWeights:
        if problem := self.misfit(shape):
            raise InputError(problem)
        initialiser = INITIALISERS[ACTIVATIONS[self.activation].init if init == "auto" else init]
        weights = self.weights or initialiser.draw(random, self.units, math.prod(shape))
        biases = self.biases or np.zeros(self.units)
        return {"weight": np.array(weights, np.float32), "bias": np.array(biases, np.float32)}

    def plan(self, x: Tensor, wiring: Wiring) -> Plan:
        feed, parameters = wiring.feed, wiring.weights[:, : self.units]
        activation, bends = ACTIVATIONS[self.activation], self.activation != "linear"
        y = Tensor((self.units,), feed.lanes, with_gradient=wiring.gradients is not None)
        z = allocate(self.units, feed.lanes) if bends else y.values

        forward = product(z, parameters.T, x.values_and_one)
        if bends:
            forward.append(activation.forward(y.values, z, z.size))
        if wiring.gradients is None:
            return Plan(y, forward)

        delta, delta_rows = y.gradient, allocate(feed.lanes, padded(self.units))
        backward = [activation.backward(delta, z, y.values, z.size)] if bends else []
        if x.has_gradient:
            backward += product(x.gradient, parameters[:-1], delta)
        backward.append(transpose(delta_rows, y.padded_gradient))
        backward += product(
            wiring.gradients,
            x.values_and_one[:, : feed.rows],
            delta_rows[: feed.rows],
            accumulate=feed.cursor[START:],  # Later chunks of a batch add to the first.
        )
        return Plan(y, forward, backward)

    def to_pytorch(self, name: str, shape: Shape) -> tuple[str, list[str]]:
        lines = [f"z = {name}(x)", f"x = {ACTIVATIONS[self.activation].pytorch}"]
        is_linear = self.activation == "linear"
        return f"nn.Linear({math.prod(shape)}, {self.units})", [
            f"x = {name}(x)"
        ] if is_linear else lines

    def to_onnx(self, graph: Graph, x: str, weights: LayerWeights) -> str:
        z = graph.add("Gemm", x, weights["weight"], weights["bias"], transB=1)
        return graph.expression(ACTIVATIONS[self.activation].onnx, z=z)
