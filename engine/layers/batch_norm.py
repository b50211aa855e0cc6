"""Batch normalisation, with PyTorch's constants.

Forward:    x̂ = (x − μ) / √(σ² + ε)    z = γ x̂ + β    y = f(z)
Backward:   ∂L/∂γ = Σ δ x̂    ∂L/∂β = Σ δ    ∂L/∂x = γ / √(σ² + ε) · (δ − mean δ − x̂ mean(δ x̂))

While learning, μ and σ² are the batch's. Otherwise they are running averages, which do not depend
on x, so the two means drop out of ∂L/∂x.
"""

import math
from typing import Literal

import numpy as np
from pydantic import Field

from engine import latex
from engine.activations import ACTIVATIONS
from engine.graph import Graph
from engine.kernels.compiler import Kernel
from engine.kernels.memory import Array, allocate, padded, scalars
from engine.kernels.rows import COUNT, START, real_lanes
from engine.kernels.vector import LANES, Floats, Ints, lane_sum, load, offset, splat, store
from engine.layers.base import (
    Frozen,
    Layer,
    LayerWeights,
    Plan,
    RateMultiplier,
    Shape,
    Start,
    Tensor,
    Trace,
    Wiring,
)
from engine.layers.bending import ActivationName, plan_activation, pytorch_lines, show_activation

EPSILON, MOMENTUM = 1e-5, 0.1

_ROWS = ("weight", "bias", "running_mean", "running_var")
GAMMA, BETA, MEAN, VARIANCE = range(4)


@Kernel
def normalise(
    z: Floats,
    x_hat: Floats,
    scales: Floats,
    x: Floats,
    block: Floats,
    stride: int,
    features: int,
    lanes: int,
    from_batch: int,
    momentum: Floats,
    cursor: Ints,
) -> None:
    count = cursor[COUNT]
    for feature in range(features):
        own, first = offset(block, feature), feature * lanes
        mean, variance = own[MEAN * stride], own[VARIANCE * stride]
        if from_batch:
            sums = squares = splat(0.0)
            for lane in range(0, lanes, LANES):
                sums += real_lanes(load(x, first + lane), lane, cursor)
            batch_mean = lane_sum(sums) / count
            for lane in range(0, lanes, LANES):
                spread = real_lanes(load(x, first + lane) - batch_mean, lane, cursor)
                squares += spread * spread
            unbiased = lane_sum(squares) / max(count - 1, 1)
            own[MEAN * stride] = mean + momentum[0] * (batch_mean - mean)
            own[VARIANCE * stride] = variance + momentum[0] * (unbiased - variance)
            mean, variance = batch_mean, lane_sum(squares) / count
        scales[feature] = 1 / math.sqrt(variance + EPSILON)
        for lane in range(0, lanes, LANES):
            standard = (load(x, first + lane) - mean) * scales[feature]
            store(x_hat, first + lane, standard)
            store(z, first + lane, own[GAMMA * stride] * standard + own[BETA * stride])


@Kernel
def normalise_backward(
    dx: Floats,
    slopes: Floats,
    delta: Floats,
    x_hat: Floats,
    scales: Floats,
    block: Floats,
    stride: int,
    features: int,
    lanes: int,
    from_batch: int,
    cursor: Ints,
) -> None:
    share = from_batch / cursor[COUNT]
    for feature in range(features):
        own, first = offset(slopes, feature), feature * lanes
        plain = weighted = splat(0.0)
        for lane in range(0, lanes, LANES):
            plain += load(delta, first + lane)
            weighted += load(delta, first + lane) * load(x_hat, first + lane)
        beta_slope, gamma_slope = lane_sum(plain), lane_sum(weighted)
        own[GAMMA * stride] = gamma_slope + (own[GAMMA * stride] if cursor[START] else 0)
        own[BETA * stride] = beta_slope + (own[BETA * stride] if cursor[START] else 0)
        gain = block[GAMMA * stride + feature] * scales[feature]
        for lane in range(0, lanes, LANES):
            shared = (beta_slope + load(x_hat, first + lane) * gamma_slope) * share
            store(
                dx,
                first + lane,
                real_lanes(gain * (load(delta, first + lane) - shared), lane, cursor),
            )


class BatchNorm(Layer):
    title = "Batch norm"
    formula = "y = f(γ (x − μ) / σ + β)"
    help = "Gives each value mean 0 and spread 1 over the batch, which helps deep networks learn."
    needs_whole_batch = True
    buffers = _ROWS[MEAN:]

    kind: Literal["batch_norm"] = "batch_norm"
    activation: ActivationName = Field(
        "linear", description="Bends the values once they are normalised."
    )
    rate_multiplier: RateMultiplier = 1.0
    frozen: Frozen = False

    def block_shape(self, shape: Shape) -> tuple[int, int]:
        return len(_ROWS), padded(math.prod(shape))

    def named_weights(self, block: Array, shape: Shape) -> LayerWeights:
        return dict(zip(_ROWS, block[:, : math.prod(shape)], strict=True))

    def bias_rows(self, block: Array) -> Array:
        return block[BETA : BETA + 1]

    def starting_weights(self, start: Start) -> LayerWeights:
        size = math.prod(start.shape)
        return {
            name: np.full(size, v, np.float32) for name, v in zip(_ROWS, (1, 0, 0, 1), strict=True)
        }

    def plan(self, x: Tensor, wiring: Wiring) -> Plan:
        feed, block = wiring.feed, wiring.weights
        bend = plan_activation(self.activation, x.shape, wiring)
        x_hat, scales = allocate(x.size, feed.lanes), allocate(x.size)
        # One row alone, as in the walk-through, has no spread.
        sizes = block.shape[1], x.size, feed.lanes, wiring.is_learning and feed.rows > 1
        momentum = scalars(0 if self.frozen else MOMENTUM)
        forward = normalise(
            bend.sums, x_hat, scales, x.values, block, *sizes, momentum, feed.cursor
        )
        backward = list(bend.backward)
        if wiring.gradients is not None:
            dx, delta = (
                x.gradient if x.has_gradient else allocate(*x_hat.shape),
                bend.output.gradient,
            )
            backward.append(
                normalise_backward(
                    dx, wiring.gradients, delta, x_hat, scales, block, *sizes, feed.cursor
                )
            )
        return Plan(bend.output, [forward, *bend.forward], backward, bend.sums)

    def to_pytorch(self, name: str, shape: Shape) -> tuple[str, list[str]]:
        still = ", momentum=0" if self.frozen else ""
        return f"nn.BatchNorm1d({math.prod(shape)}{still})", pytorch_lines(
            self.activation, f"{name}(x)"
        )

    def to_onnx(self, graph: Graph, x: str, weights: LayerWeights) -> str:
        z = graph.add("BatchNormalization", x, *weights.values(), epsilon=EPSILON)
        return graph.expression(ACTIVATIONS[self.activation].onnx, z=z)

    def show_forward(self, trace: Trace, unit: int) -> list[str]:
        gamma, beta, mean, _ = (latex.factor(values[unit]) for values in trace.weights.values())
        x, spread = latex.factor(trace.x[unit]), latex.factor(_spread(trace, unit))
        working = rf"{gamma} \cdot ({x} - {mean}) / {spread} + {beta}"
        z = rf"z = \gamma (x - \mu) / \sigma + \beta = {working} = {latex.value(trace.z[unit])}"
        return [z, show_activation(self.activation, trace, unit)]

    def show_input_gradient(self, trace: Trace, place: int) -> str:
        working = latex.product(trace.dz[place], trace.weights["weight"][place])
        return rf"\delta \gamma / \sigma = {working} / {latex.factor(_spread(trace, place))}"

    def show_weight_gradient(
        self, trace: Trace, name: str, index: tuple[int, ...]
    ) -> tuple[str, str]:
        if name == "bias":
            return r"\beta", r"\delta"
        x_hat = (trace.x[index] - trace.weights["running_mean"][index]) / _spread(trace, index[0])
        return (
            r"\gamma",
            rf"\delta \cdot (x - \mu) / \sigma = {latex.product(trace.dz[index], x_hat)}",
        )


def _spread(trace: Trace, unit: int) -> float:
    return math.sqrt(max(trace.weights["running_var"][unit], 0) + EPSILON)
