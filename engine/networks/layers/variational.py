"""A dense layer with a Gaussian for each weight, which `training.variational` swaps in.

Its block has the means as a dense layer has, then the logs of their spreads in the same form, and
then a row for the noise.
"""

import math
from typing import Self

import numpy as np

from engine.kernels.memory import Array, padded
from engine.networks.layers.base import Layer, LayerWeights, Shape, Start, Wiring
from engine.networks.layers.dense import Dense
from engine.networks.layers.sampled_weights import Drawn, from_gaussians
from engine.networks.tensor import Tensor

_FIRST_LOG_SPREAD, _FIRST_NOISE = -5.0, 1e-3


class VariationalDense(Dense):
    spreads = ("weight_log_spread", "bias_log_spread")
    buffers = ("noise",)

    has_noise: bool = (
        False  # It is the output under a squared loss, and keeps the error's variance.
    )

    @classmethod
    def of(cls, layer: Layer, *, has_noise: bool) -> Self:
        return cls(**dict(layer), has_noise=has_noise)

    @property
    def is_random(self) -> bool:
        return True

    def block_shape(self, shape: Shape) -> tuple[int, int]:
        return 2 * (math.prod(shape) + 1) + 1, padded(self.units)

    def named_weights(self, block: Array, shape: Shape) -> LayerWeights:
        means, logs = (Dense.named_weights(self, half, shape) for half in self.halves(block))
        noise = {"noise": block[-1, :1]} if self.has_noise else {}
        spreads = {f"{name}_log_spread": values for name, values in logs.items()}
        return {"weight": means["weight"], **noise, **spreads, "bias": means["bias"]}

    @staticmethod
    def halves(block: Array) -> list[Array]:
        return np.split(block[:-1], 2)

    def penalised(self, block: Array) -> Array:
        return self.halves(block)[0][:-1]

    def bias_rows(self, block: Array) -> Array:
        return self.halves(block)[0][-1:]

    def starting_weights(self, start: Start) -> LayerWeights:
        means = super().starting_weights(start)
        logs = {f"{n}_log_spread": np.full_like(v, _FIRST_LOG_SPREAD) for n, v in means.items()}
        noise = {"noise": np.array([_FIRST_NOISE], np.float32)} if self.has_noise else {}
        return {"weight": means["weight"], **noise, **logs, "bias": means["bias"]}

    def weights_for(self, x: Tensor, wiring: Wiring) -> Drawn:
        if wiring.is_learning or wiring.is_sampling:
            return from_gaussians(x.size + 1, wiring)
        gradients = None if wiring.gradients is None else wiring.gradients[: x.size + 1]
        return Drawn(wiring.weights[: x.size + 1], gradients)
