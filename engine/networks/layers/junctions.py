"""The layers at which one network ends and the next begins: a VAE's code, and a GAN's sample.

Two networks are written as one list of layers, so they are drawn, edited and saved as one. A
junction is the first network's output layer. The method runs the two apart, and passes the
second what the junction stands for, and then the class.
"""

from typing import Literal, Self

import numpy as np
from pydantic import Field, PrivateAttr

from engine.common.shapes import Shape
from engine.kernels.matrices import sum_each
from engine.kernels.memory import Array
from engine.networks.layers.activated import ActivationName
from engine.networks.layers.base import Layer, LayerWeights, Plan, Start, Wiring
from engine.networks.layers.dense import Dense
from engine.networks.tensor import Tensor


class Junction(Layer):
    edges, ends_network = "weight", True

    _data_width: int = PrivateAttr(1)
    _classes: int = PrivateAttr(0)

    def for_data(self, width: int, classes: int) -> Self:
        layer = self.model_copy()
        layer._data_width, layer._classes = width, classes
        return layer

    @property
    def width(self) -> int:
        """How many values it hands on, beside the class."""
        return self._data_width

    @property
    def dense(self) -> Dense:
        """The layer as the first network runs it."""
        return Dense(units=self.width, activation="linear", inputs=self.inputs)

    @property
    def flattens(self) -> bool:
        return True

    def output_shape(self, shape: Shape) -> Shape:
        return (self.width + self._classes,)

    def block_shape(self, shape: Shape) -> tuple[int, int]:
        return self.dense.block_shape(shape)

    def named_weights(self, block: Array, shape: Shape) -> LayerWeights:
        return self.dense.named_weights(block, shape)

    def penalised(self, block: Array) -> Array:
        return block[:-1]

    def bias_rows(self, block: Array) -> Array:
        return block[-1:]

    def starting_weights(self, start: Start) -> LayerWeights:
        return self.dense.starting_weights(start)

    def plan(self, x: Tensor, wiring: Wiring) -> Plan:
        """Forward only, with no noise and no class: enough to see what reaches later layers."""
        dense, y = self.dense, Tensor(wiring.output_shape, x.lanes, with_gradient=False)
        own = dense.plan(x, wiring.with_output((dense.units,)))
        copy = sum_each(y.values[: self.width], [own.output.values[: self.width]])
        return Plan(y, [*own.forward, *copy])


class Sample(Junction):
    title = "Sample"
    formula = "x = f(W h + b)"
    help = "Ends a GAN's generator with a made-up row. The layers after it are the discriminator."

    kind: Literal["sample"] = "sample"
    activation: ActivationName = Field(
        "linear", description="Tanh keeps a picture's pixels between black and white."
    )

    @property
    def dense(self) -> Dense:
        return super().dense.changed(activation=self.activation)

    @property
    def is_affine(self) -> bool:
        return True


class Code(Junction):
    title = "Code"
    formula = "z = μ + σ ε"
    help = "Ends a VAE's encoder with a Gaussian for each row. The layers after it are the decoder."
    main_setting = "units"

    kind: Literal["code"] = "code"
    units: int = Field(
        2, ge=1, le=256, title="Size", description="How many numbers each row's code has."
    )

    @property
    def width(self) -> int:
        return self.units

    @property
    def dense(self) -> Dense:
        """Its outputs are the means, and then the logs of the spreads."""
        return Dense(units=2 * self.units, activation="linear", inputs=self.inputs)

    def named_weights(self, block: Array, shape: Shape) -> LayerWeights:
        return self._halved(self.dense.named_weights(block, shape))

    def starting_weights(self, start: Start) -> LayerWeights:
        return self._halved(self.dense.starting_weights(start))

    @staticmethod
    def _halved(weights: LayerWeights) -> LayerWeights:
        halves = {name: np.split(values, 2) for name, values in weights.items()}
        spreads = {f"log_spread_{name}": half for name, (_, half) in halves.items()}
        return spreads | {name: half for name, (half, _) in halves.items()}


JUNCTIONS: dict[str, type[Junction]] = {"code": Code, "sample": Sample}
