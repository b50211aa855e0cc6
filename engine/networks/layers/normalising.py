"""What batch norm and layer norm share: z = γ x̂ + β, with a γ and a β for each channel."""

from typing import ClassVar

import numpy as np
from pydantic import Field

from engine.common import latex
from engine.common.shapes import positions
from engine.kernels.memory import Array, padded
from engine.networks.layers.activated import ActivatedLayer, ActivationName, show_activation
from engine.networks.layers.base import Frozen, LayerWeights, RateMultiplier, Shape, Start, Trace

EPSILON = 1e-5

GAMMA, BETA = range(2)  # the first rows of the block


class NormalisingLayer(ActivatedLayer):
    rows: ClassVar[dict[str, float]] = {"weight": 1, "bias": 0}  # with their starting values

    activation: ActivationName = Field(
        "linear", description="Bends the values once they are normalised."
    )
    rate_multiplier: RateMultiplier = 1.0
    frozen: Frozen = False

    def block_shape(self, shape: Shape) -> tuple[int, int]:
        return len(self.rows), padded(shape[0])

    def named_weights(self, block: Array, shape: Shape) -> LayerWeights:
        return dict(zip(self.rows, block[:, : shape[0]], strict=True))

    def bias_rows(self, block: Array) -> Array:
        return block[BETA : BETA + 1]

    def starting_weights(self, start: Start) -> LayerWeights:
        return {name: np.full(start.shape[0], v, np.float32) for name, v in self.rows.items()}

    def moments(self, trace: Trace) -> tuple[Array, Array]:
        """μ and σ² for a trace, in shapes that broadcast to [channel, position]."""
        raise NotImplementedError

    def standardised(self, trace: Trace) -> tuple[Array, Array, Array]:
        """x̂, μ and σ for each of a trace's values."""
        x, (mean, variance) = trace.x.reshape(trace.shape[0], -1), self.moments(trace)
        spread = np.sqrt(np.maximum(variance, 0) + EPSILON)
        x_hat, mean, spread = np.broadcast_arrays((x - mean) / spread, mean, spread)
        return x_hat.ravel(), mean.ravel(), spread.ravel()

    def show_forward(self, trace: Trace, unit: int) -> list[str]:
        channel = unit // positions(trace.shape)
        gamma, beta = (latex.factor(trace.weights[name][channel]) for name in ("weight", "bias"))
        x, mean, spread = (
            latex.factor(each[unit]) for each in (trace.x, *self.standardised(trace)[1:])
        )
        working = rf"{gamma} \cdot ({x} - {mean}) / {spread} + {beta}"
        z = rf"z = \gamma (x - \mu) / \sigma + \beta = {working} = {latex.value(trace.z[unit])}"
        return [z, show_activation(self.activation, trace, unit)]

    def show_weight_gradient(
        self, trace: Trace, name: str, index: tuple[int, ...]
    ) -> tuple[str, str]:
        x_hat, delta = (
            each.reshape(trace.shape[0], -1)[index]
            for each in (self.standardised(trace)[0], trace.dz)
        )
        total = r"\sum " if len(delta) > 1 else ""
        if name == "bias":
            return r"\beta", rf"{total}\delta"
        return r"\gamma", rf"{total}\delta \cdot (x - \mu) / \sigma = {latex.dot(delta, x_hat)}"
