"""Layer normalisation, with PyTorch's constants.

Forward:    x̂ = (x − μ) / √(σ² + ε)    z = γ x̂ + β    y = f(z)
Backward:   ∂L/∂γ = Σ δ x̂    ∂L/∂β = Σ δ    g = γ δ
            ∂L/∂x = (g − mean g − x̂ mean(g x̂)) / √(σ² + ε)

μ, σ² and the means are over one row's features, or over the channels of one step or pixel. So rows
and positions never mix, and learning and predicting are alike.
"""

from typing import Literal

import numpy as np

from engine.common import latex
from engine.common.onnx_builder import OnnxGraph
from engine.common.shapes import FLAT, channels_first, channels_last, positions
from engine.kernels.compiler import Kernel
from engine.kernels.memory import Array, allocate
from engine.kernels.rows import START
from engine.kernels.vector import LANES, Floats, Ints, lane_sum, load, offset, splat, sqrt, store
from engine.networks.activations import ACTIVATIONS
from engine.networks.layers.activated import plan_activation, pytorch_lines
from engine.networks.layers.base import LayerWeights, Plan, Shape, Trace, Wiring
from engine.networks.layers.normalising import BETA, EPSILON, GAMMA, NormalisingLayer
from engine.networks.tensor import Tensor

# In the kernels, `size` is the length of one channel: its positions times the lanes.


@Kernel
def normalise_rows(
    z: Floats,
    x_hat: Floats,
    scales: Floats,
    x: Floats,
    block: Floats,
    stride: int,
    channels: int,
    size: int,
) -> None:
    share = 1.0 / splat(channels)
    for i in range(0, size, LANES):
        # Measuring from the first channel keeps the digits of values that lie close together.
        origin = load(x, i)
        sums = squares = splat(0.0)
        for channel in range(channels):
            sums += load(x, channel * size + i) - origin
        mean = sums * share
        for channel in range(channels):
            spread = load(x, channel * size + i) - origin - mean
            squares += spread * spread
        scale = 1.0 / sqrt(squares * share + EPSILON)
        store(scales, i, scale)
        for channel in range(channels):
            own, at = offset(block, channel), channel * size + i
            standard = (load(x, at) - origin - mean) * scale
            store(x_hat, at, standard)
            store(z, at, own[GAMMA * stride] * standard + own[BETA * stride])


@Kernel
def gain_gradients(
    gradients: Floats,
    delta: Floats,
    x_hat: Floats,
    stride: int,
    channels: int,
    size: int,
    cursor: Ints,
) -> None:
    for channel in range(channels):
        own, plain, weighted = offset(gradients, channel), splat(0.0), splat(0.0)
        for i in range(channel * size, (channel + 1) * size, LANES):
            plain += load(delta, i)
            weighted += load(delta, i) * load(x_hat, i)
        own[GAMMA * stride] = lane_sum(weighted) + (own[GAMMA * stride] if cursor[START] else 0)
        own[BETA * stride] = lane_sum(plain) + (own[BETA * stride] if cursor[START] else 0)


@Kernel
def normalise_rows_backward(
    dx: Floats,
    delta: Floats,
    x_hat: Floats,
    scales: Floats,
    gamma: Floats,
    channels: int,
    size: int,
) -> None:
    share = 1.0 / splat(channels)
    for i in range(0, size, LANES):
        plain = weighted = splat(0.0)
        for channel in range(channels):
            g = gamma[channel] * load(delta, channel * size + i)
            plain += g
            weighted += g * load(x_hat, channel * size + i)
        for channel in range(channels):
            at = channel * size + i
            shared = (plain + load(x_hat, at) * weighted) * share
            store(dx, at, (gamma[channel] * load(delta, at) - shared) * load(scales, i))


class LayerNorm(NormalisingLayer):
    title = "Layer norm"
    formula = "y = f(γ (x − μ) / σ + β)"
    help = "Gives each row, pixel or step mean 0 and spread 1 across its values, in any batch."
    is_pictured, is_common = True, False

    kind: Literal["layer_norm"] = "layer_norm"

    @property
    def is_linear(self) -> bool:
        return False

    @property
    def mixes_channels(self) -> bool:
        return True

    def refusal(self, shape: Shape) -> str:
        if shape[0] > 1:
            return ""
        what = "values" if len(shape) == FLAT else "channels"
        return (
            f"{self.title} needs at least two {what} to compare, and here it would get one. Put it "
            "after a wider layer."
        )

    def plan(self, x: Tensor, wiring: Wiring) -> Plan:
        feed, block = wiring.feed, wiring.weights
        activated = plan_activation(self.activation, x.shape, wiring)
        x_hat, scales = allocate(x.size, feed.lanes), allocate(positions(x.shape), feed.lanes)
        stride, sizes, delta = block.shape[1], (x.shape[0], scales.size), activated.output.gradient
        forward = normalise_rows(activated.sums, x_hat, scales, x.values, block, stride, *sizes)
        backward = list(activated.backward)
        if wiring.gradients is not None:
            backward.append(
                gain_gradients(wiring.gradients, delta, x_hat, stride, *sizes, feed.cursor)
            )
            if x.has_gradient:
                backward.append(
                    normalise_rows_backward(x.gradient, delta, x_hat, scales, block[GAMMA], *sizes)
                )
        return Plan(activated.output, [forward, *activated.forward], backward, activated.sums)

    def to_pytorch(self, name: str, shape: Shape) -> tuple[str, list[str]]:
        call = f"{name}(x)" if len(shape) == FLAT else f"{name}(x.movedim(1, -1)).movedim(-1, 1)"
        return f"nn.LayerNorm({shape[0]})", pytorch_lines(self.activation, call)

    def to_onnx(self, graph: OnnxGraph, x: str, weights: LayerWeights, shape: Shape) -> str:
        axes = tuple(range(1, len(shape) + 1))
        x = graph.add("Transpose", x, perm=[0, *channels_last(axes)])
        z = graph.add("LayerNormalization", x, *weights.values(), epsilon=EPSILON)
        z = graph.add("Transpose", z, perm=[0, *channels_first(axes)])
        return graph.expression(ACTIVATIONS[self.activation].onnx, z=z)

    def moments(self, trace: Trace) -> tuple[Array, Array]:
        x = trace.x.reshape(trace.shape[0], -1)
        return x.mean(axis=0), x.var(axis=0)

    def show_input_gradient(self, trace: Trace, index: int) -> str:
        (channel, p), (x_hat, _, spread) = (
            divmod(index, positions(trace.shape)),
            self.standardised(trace),
        )
        x_hat, delta = (each.reshape(trace.shape[0], -1)[:, p] for each in (x_hat, trace.dz))
        g = trace.weights["weight"] * delta
        own, mean = latex.factor(g[channel]), latex.factor(g.mean())
        along = latex.product(x_hat[channel], np.mean(g * x_hat))
        return (
            r"(\gamma \delta - \overline{\gamma \delta}"
            r" - \hat{x} \cdot \overline{\gamma \delta \hat{x}}) / \sigma"
            f" = ({own} - {mean} - {along}) / {latex.factor(spread[index])}"
        )
