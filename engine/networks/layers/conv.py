"""Convolution: each filter slides along a sequence or over an image, with the same weights.

Forward:    z[f, p] = Σ w[f, c, k] x[c, p·s + k] + b[f]    y = f(z)
Backward:   ∂L/∂w[f, c, k] = Σₚ δ[f, p] x[c, p·s + k]      ∂L/∂b[f] = Σₚ δ[f, p]
            ∂L/∂x[c, q] = Σ w[f, c, k] δ[f, p], over every p and k with p·s + k = q

Here p is a position, k an index in the window, c an input channel and s the stride. The parameters
are one matrix, with a column for each filter and b as its last row.
"""

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

import numpy as np
from pydantic import Field

from engine.common import latex
from engine.common.numerics import Numbers
from engine.common.onnx_builder import OnnxGraph
from engine.common.shapes import IMAGE, SEQUENCE, Indices, Shape, numbered
from engine.kernels.compiler import Step
from engine.kernels.matrices import copy_rows
from engine.kernels.memory import Array, allocate, padded
from engine.kernels.vector import LANES
from engine.kernels.windows import correlate, slide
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
    Layer,
    LayerWeights,
    Plan,
    RateMultiplier,
    Start,
    Trace,
    Wiring,
)
from engine.networks.layers.sliding import Sliding, too_large
from engine.networks.tensor import Tensor, by_channel
from engine.networks.tokens import TokenForm


class Conv(ActivatedLayer):
    title = "Conv"
    formula = "y = f(w ∗ x + b)"
    help = "Convolution. Small filters slide over an image or a sequence and find local patterns."
    main_setting, edges = "filters", "weight"
    has_filters = True
    takes, most_lanes = (SEQUENCE, IMAGE), LANES

    kind: Literal["conv"] = "conv"
    filters: int = Field(
        8, ge=1, le=1024, title="Filters", description="Each finds one pattern, and gives one map."
    )
    activation: ActivationName = Field("relu", description="The function that bends each sum.")
    size: int = Field(
        3, ge=1, le=128, title="Size", description="A filter's length, or its height and width."
    )
    stride: int = Field(
        1, ge=1, le=32, title="Stride", description="How far a filter moves at each step."
    )
    padding: Literal["same", "valid"] = Field(
        "same",
        title="Padding",
        description="Same adds zeros round the input, so that a stride of 1 keeps its size. Valid "
        "keeps the filter inside it.",
    )
    rate_multiplier: RateMultiplier = 1.0
    frozen: Frozen = False

    def sliding(self, shape: Shape) -> Sliding:
        margins = ((self.size - 1) // 2, self.size // 2) if self.padding == "same" else (0, 0)
        return Sliding(shape, self.size, self.stride, margins)

    def tokens_refusal(self, form: TokenForm) -> str:
        return "would skip steps, unless its stride is 1" if self.stride > 1 else ""

    def for_tokens(self, form: TokenForm) -> Layer:
        return CausalConv(**dict(self))

    def refusal(self, shape: Shape) -> str:
        return super().refusal(shape) or too_large(
            self.sliding(shape), "Lower its size, or pad it."
        )

    def output_shape(self, shape: Shape) -> Shape:
        return self.filters, *self.sliding(shape).steps

    def inner_values(self, shape: Shape) -> int:
        return math.prod(self.sliding(shape).framed)

    def block_shape(self, shape: Shape) -> tuple[int, int]:
        return shape[0] * self.size ** len(shape[1:]) + 1, padded(self.filters)

    def named_weights(self, block: Array, shape: Shape) -> LayerWeights:
        weight = block[:-1, : self.filters].T.reshape(self.filters, *self.sliding(shape).window)
        return {"weight": weight, "bias": block[-1, : self.filters]}

    def penalised(self, block: Array) -> Array:
        return block[:-1]

    def bias_rows(self, block: Array) -> Array:
        return block[-1:]

    def starting_weights(self, start: Start) -> LayerWeights:
        inputs, window = self.block_shape(start.shape)[0] - 1, self.sliding(start.shape).window
        drawn = self.initialiser(start.init).draw(start.random, self.filters, inputs)
        weight = drawn.astype(np.float32).reshape(self.filters, *window)
        return {"weight": weight, "bias": np.zeros(self.filters, np.float32)}

    def reach(self, shape: Shape, low: Indices, high: Indices) -> tuple[Indices, Indices]:
        return self.sliding(shape).reach(low, high)

    def gentle_starts(
        self, drawn: LayerWeights, x: Numbers, shape: Shape, sums: Numbers
    ) -> Iterator[dict[str, Numbers]]:
        """The first filters each copy one channel."""
        weight = drawn["weight"].astype(float)
        for channel in range(min(self.filters, shape[0])):
            weight[channel] = 0
            weight[channel, channel][((self.size - 1) // 2,) * len(shape[1:])] = 1
        yield {"weight": weight}

    def window_at(self, x: Array, position: Indices) -> Array:
        index = np.ravel_multi_index(tuple(position), self.output_shape(x.shape)[1:])
        return np.asarray(self.sliding(x.shape).windows(x)[index])

    def plan(self, x: Tensor, wiring: Wiring) -> Plan:
        block, shape = wiring.weights, wiring.output_shape
        sliding = replace(self.sliding(x.shape), wanted=wiring.wanted)
        spots = numbered(shape[1:])[tuple(map(slice, sliding.steps))]
        activated = plan_activation(self.activation, shape, wiring)
        assert activated.sums is not None
        framed, forward = with_frame(x.values, sliding)
        z, taps, corners = by_channel(activated.sums, shape), sliding.taps, sliding.corners
        picks = block.shape[1] * np.arange(taps.size)
        forward += slide(z, spots, block.T, picks, framed, taps, corners, block[-1])
        backward = list(activated.backward)
        if wiring.gradients is not None:
            delta = by_channel(activated.output.gradient, shape)
            backward += correlate(
                wiring.gradients, delta, spots, framed, taps, corners, wiring.feed.cursor
            )
            if x.has_gradient:
                backward += self._plan_input_gradient(x, activated.output, block, sliding)
        return Plan(activated.output, forward + activated.forward, backward, activated.sums)

    def _plan_input_gradient(
        self, x: Tensor, y: Tensor, block: Array, sliding: Sliding
    ) -> Iterator[Step]:
        """The steps for ∂L/∂x: the filters slide back over δ, one band of positions q at a time."""
        stride = self.stride
        reach, before = (self.size - 1) // stride, sliding.margins[0]
        around = Sliding(y.shape, 1, 1, (reach, reach + (stride > 1)))
        delta, copying = with_frame(y.gradient, around)
        yield from copying
        weights, dx = block[:-1].reshape(x.shape[0], -1), by_channel(x.gradient, x.shape)
        picks = numbered((*sliding.window[1:], block.shape[1]))[..., : self.filters]
        indices, spots = np.moveaxis(numbered(around.framed), 0, -1), numbered(x.shape[1:])
        no_bias = allocate(len(dx))
        for bands in itertools.product(*map(sliding.bands, range(len(sliding.steps)))):
            qs, ks = zip(*bands, strict=True)
            corners = indices[np.ix_(*((q + before) // stride for q in qs))][..., 0]
            taps = indices[np.ix_(*(reach - k // stride for k in ks))]
            these, met = spots[np.ix_(*qs)], picks[np.ix_(*ks)]
            yield from slide(dx, these, weights, met, delta, taps, corners, no_bias)

    def to_pytorch(self, name: str, shape: Shape) -> tuple[str, list[str]]:
        axes, (before, after) = len(shape) - 1, self.sliding(shape).margins
        padding = before if before == after else 0
        x = "x" if before == after else f"F.pad(x, {(before, after) * axes})"
        sizes = f"{shape[0]}, {self.filters}, {self.size}, stride={self.stride}, padding={padding}"
        return f"nn.Conv{axes}d({sizes})", pytorch_lines(self.activation, f"{name}({x})")

    def to_onnx(self, graph: OnnxGraph, x: str, weights: LayerWeights, shape: Shape) -> str:
        axes = len(shape) - 1
        pads = np.repeat(self.sliding(shape).margins, axes).tolist()
        z = graph.add("Conv", x, *weights.values(), pads=pads, strides=[self.stride] * axes)
        return graph.expression(ACTIVATIONS[self.activation].onnx, z=z)

    def show_forward(self, trace: Trace, unit: int) -> list[str]:
        windows = self.sliding(trace.shape).windows(trace.x)
        f, p = divmod(unit, len(windows))
        return show_neuron(self.activation, trace, unit, windows[p], f)

    def show_input_gradient(self, trace: Trace, index: int) -> str:
        p, k = np.nonzero(self.sliding(trace.shape).windows(np.arange(len(trace.x)) == index))
        w, delta = (each.reshape(self.filters, -1) for each in (trace.weights["weight"], trace.dz))
        return (
            rf"\sum w \delta = {latex.dot(w[:, k], delta[:, p])}"
            if len(p)
            else r"\text{no window reaches it}"
        )

    def show_weight_gradient(
        self, trace: Trace, name: str, index: tuple[int, ...]
    ) -> tuple[str, str]:
        if name == "bias":
            return "b", r"\sum_p \delta_p"
        sliding, delta = self.sliding(trace.shape), trace.dz.reshape(self.filters, -1)[index[0]]
        x = sliding.windows(trace.x)[:, np.ravel_multi_index(index[1:], sliding.window)]
        return "w", rf"\sum_p \delta_p x_p = {latex.dot(delta, x)}"


class CausalConv(Conv):
    """A convolution in a text task. Its window ends at the step that it answers for."""

    def sliding(self, shape: Shape) -> Sliding:
        return Sliding(shape, self.size, self.stride, (self.size - 1, 0))


def with_frame(values: Array, sliding: Sliding) -> tuple[Array, list[Step]]:
    """The values with zeros round them, and the step that puts them there."""
    if not any(sliding.margins):
        return values, []
    framed = allocate(math.prod(sliding.framed), values.shape[1])
    return framed, [copy_rows(framed, sliding.inside, values, numbered(sliding.shape))]
