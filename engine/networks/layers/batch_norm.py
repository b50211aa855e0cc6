"""Batch normalisation, with PyTorch's constants.

Forward:    x̂ = (x − μ) / √(σ² + ε)    z = γ x̂ + β    y = f(z)
Backward:   ∂L/∂γ = Σ δ x̂    ∂L/∂β = Σ δ    ∂L/∂x = γ / √(σ² + ε) · (δ − mean δ − x̂ mean(δ x̂))

While learning, μ and σ² are the batch's. Otherwise they are running averages, which do not depend
on x, so the two means drop out of ∂L/∂x. All the positions of a channel share its statistics.
"""

import math
from collections.abc import Iterator
from typing import Literal

import numpy as np

from engine.common import latex
from engine.common.numerics import Numbers
from engine.common.onnx_builder import OnnxGraph
from engine.common.shapes import positions
from engine.kernels.compiler import Kernel
from engine.kernels.memory import Array, allocate, scalars
from engine.kernels.rows import COUNT, START, real_lanes
from engine.kernels.vector import LANES, Floats, Ints, lane_sum, load, offset, splat, store
from engine.networks.activations import ACTIVATIONS
from engine.networks.layers.activated import plan_activation, pytorch_lines
from engine.networks.layers.base import LayerWeights, Plan, Shape, Trace, Wiring
from engine.networks.layers.normalising import BETA, EPSILON, GAMMA, NormalisingLayer
from engine.networks.tensor import Tensor
from engine.networks.tokens import TokenForm

MOMENTUM = 0.1

MEAN, VARIANCE = 2, 3  # the rows of the block after γ and β


@Kernel
def normalise(
    z: Floats,
    x_hat: Floats,
    scales: Floats,
    x: Floats,
    block: Floats,
    stride: int,
    channels: int,
    positions: int,
    lanes: int,
    from_batch: int,
    momentum: Floats,
    cursor: Ints,
) -> None:
    count, size = cursor[COUNT] * positions, positions * lanes
    for channel in range(channels):
        own, first = offset(block, channel), channel * size
        mean, variance = own[MEAN * stride], own[VARIANCE * stride]
        if from_batch:
            sums = squares = splat(0.0)
            for i in range(0, size, LANES):
                sums += real_lanes(load(x, first + i), i % lanes, cursor)
            batch_mean = lane_sum(sums) / count
            for i in range(0, size, LANES):
                spread = real_lanes(load(x, first + i) - batch_mean, i % lanes, cursor)
                squares += spread * spread
            unbiased = lane_sum(squares) / max(count - 1, 1)
            own[MEAN * stride] = mean + momentum[0] * (batch_mean - mean)
            own[VARIANCE * stride] = variance + momentum[0] * (unbiased - variance)
            mean, variance = batch_mean, lane_sum(squares) / count
        scales[channel] = 1 / math.sqrt(variance + EPSILON)
        for i in range(first, first + size, LANES):
            standard = (load(x, i) - mean) * scales[channel]
            store(x_hat, i, standard)
            store(z, i, own[GAMMA * stride] * standard + own[BETA * stride])


@Kernel
def normalise_backward(
    dx: Floats,
    gradients: Floats,
    delta: Floats,
    x_hat: Floats,
    scales: Floats,
    block: Floats,
    stride: int,
    channels: int,
    positions: int,
    lanes: int,
    from_batch: int,
    cursor: Ints,
) -> None:
    share, size = from_batch / (cursor[COUNT] * positions), positions * lanes
    for channel in range(channels):
        own, first = offset(gradients, channel), channel * size
        plain = weighted = splat(0.0)
        for i in range(first, first + size, LANES):
            plain += load(delta, i)
            weighted += load(delta, i) * load(x_hat, i)
        beta_gradient, gamma_gradient = lane_sum(plain), lane_sum(weighted)
        own[GAMMA * stride] = gamma_gradient + (own[GAMMA * stride] if cursor[START] else 0)
        own[BETA * stride] = beta_gradient + (own[BETA * stride] if cursor[START] else 0)
        gain = block[GAMMA * stride + channel] * scales[channel]
        for i in range(first, first + size, LANES):
            shared = (beta_gradient + load(x_hat, i) * gamma_gradient) * share
            store(dx, i, real_lanes(gain * (load(delta, i) - shared), i % lanes, cursor))


class BatchNorm(NormalisingLayer):
    title = "Batch norm"
    formula = "y = f(γ (x − μ) / σ + β)"
    help = "Gives each value mean 0 and spread 1 over the batch, which helps deep networks learn."
    needs_whole_batch = True
    rows = NormalisingLayer.rows | {"running_mean": 0, "running_var": 1}
    buffers = tuple(rows)[MEAN:]

    kind: Literal["batch_norm"] = "batch_norm"

    def tokens_refusal(self, form: TokenForm) -> str:
        return "would see later steps in its means. Layer norm does not"

    def gentle_starts(
        self, drawn: LayerWeights, x: Numbers, shape: Shape, sums: Numbers
    ) -> Iterator[dict[str, Numbers]]:
        """γ and β undo the normalising."""
        channels = x.reshape(len(x), shape[0], -1)
        mean, variance = channels.mean(axis=(0, 2)), channels.var(axis=(0, 2))
        yield dict(zip(self.rows, (np.sqrt(variance + EPSILON), mean, mean, variance), strict=True))

    def plan(self, x: Tensor, wiring: Wiring) -> Plan:
        feed, block = wiring.feed, wiring.weights
        activated = plan_activation(self.activation, x.shape, wiring)
        x_hat, scales = allocate(x.size, feed.lanes), allocate(x.shape[0])
        # One row alone, as in the walk-through, has no spread.
        from_batch = wiring.is_learning and feed.rows > 1
        sizes = block.shape[1], x.shape[0], positions(x.shape), feed.lanes, from_batch
        momentum = scalars(0 if self.frozen else MOMENTUM)
        forward = normalise(
            activated.sums, x_hat, scales, x.values, block, *sizes, momentum, feed.cursor
        )
        backward = list(activated.backward)
        if wiring.gradients is not None:
            dx = x.gradient if x.has_gradient else allocate(*x_hat.shape)
            delta = activated.output.gradient
            backward.append(
                normalise_backward(
                    dx, wiring.gradients, delta, x_hat, scales, block, *sizes, feed.cursor
                )
            )
        return Plan(activated.output, [forward, *activated.forward], backward, activated.sums)

    def to_pytorch(self, name: str, shape: Shape) -> tuple[str, list[str]]:
        momentum = ", momentum=0" if self.frozen else ""
        module = f"nn.BatchNorm{max(len(shape) - 1, 1)}d({shape[0]}{momentum})"
        return module, pytorch_lines(self.activation, f"{name}(x)")

    def to_onnx(self, graph: OnnxGraph, x: str, weights: LayerWeights, shape: Shape) -> str:
        z = graph.add("BatchNormalization", x, *weights.values(), epsilon=EPSILON)
        return graph.expression(ACTIVATIONS[self.activation].onnx, z=z)

    def moments(self, trace: Trace) -> tuple[Array, Array]:
        return trace.weights["running_mean"][:, None], trace.weights["running_var"][:, None]

    def show_input_gradient(self, trace: Trace, index: int) -> str:
        channel, spread = index // positions(trace.shape), self.standardised(trace)[2][index]
        working = latex.product(trace.dz[index], trace.weights["weight"][channel])
        return rf"\delta \gamma / \sigma = {working} / {latex.factor(spread)}"
