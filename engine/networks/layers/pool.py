"""Pooling: each channel is cut into windows, and each window becomes one value.

Max:        y = the largest x in the window. The gradient goes to the first x that has that value.
Average:    y = the mean of the window. The gradient is shared equally.
"""

from typing import TYPE_CHECKING, ClassVar, Literal

import numpy as np
from pydantic import Field

from engine.common import latex
from engine.common.onnx_builder import OnnxGraph
from engine.common.shapes import IMAGE, SEQUENCE, Indices, Shape, positions
from engine.kernels.compiler import Kernel
from engine.kernels.memory import Array, scalars
from engine.kernels.vector import LANES, Floats, Ints, larger, load, splat, store, where
from engine.networks.layers.base import Layer, LayerWeights, Plan, Trace, Wiring
from engine.networks.layers.conv import Conv
from engine.networks.layers.sliding import Sliding, too_large
from engine.networks.tensor import Tensor
from engine.networks.tokens import TokenForm


@Kernel
def largest(
    y: Floats, x: Floats, corners: Ints, count: int, taps: Ints, size: int, floor: Floats
) -> None:
    lowest = splat(floor[0])
    for j in range(count):
        best = lowest
        for k in range(size):
            best = larger(best, load(x, corners[j] + taps[k]))
        store(y, j * LANES, best)


@Kernel
def largest_backward(
    dx: Floats,
    dy: Floats,
    y: Floats,
    x: Floats,
    corners: Ints,
    count: int,
    taps: Ints,
    size: int,
    floor: Floats,
) -> None:
    lowest = splat(floor[0])
    for j in range(count):
        best = load(y, j * LANES)
        unclaimed = where(best > lowest, load(dy, j * LANES), 0.0)
        for k in range(size):
            claimed = where(load(x, corners[j] + taps[k]) < best, 0.0, unclaimed)
            store(dx, corners[j] + taps[k], claimed)
            unclaimed -= claimed


@Kernel
def add_up(
    y: Floats, x: Floats, corners: Ints, count: int, taps: Ints, size: int, divisor: int
) -> None:
    share = 1.0 / splat(divisor)
    for j in range(count):
        total = splat(0.0)
        for k in range(size):
            total += load(x, corners[j] + taps[k])
        store(y, j * LANES, total * share)


@Kernel
def spread_out(
    x: Floats, y: Floats, corners: Ints, count: int, taps: Ints, size: int, divisor: int
) -> None:
    share = 1.0 / splat(divisor)
    for j in range(count):
        for k in range(size):
            store(x, corners[j] + taps[k], load(y, j * LANES) * share)


def window_arguments(
    shape: Shape, lanes: int, corners: Indices, taps: Indices
) -> tuple[Indices, int, Indices, int]:
    """One channel's windows as the kernels take them: for every channel, and counted in floats."""
    rows = np.add.outer(positions(shape) * np.arange(shape[0]), corners)
    starts = np.add.outer(lanes * rows, np.arange(0, lanes, LANES))
    return starts, starts.size, lanes * taps.ravel(), taps.size


class PoolingLayer(Layer):
    """A layer that turns each window of a channel into one value."""

    takes, is_pictured = (SEQUENCE, IMAGE), True
    region: ClassVar[str] = "window"  # what the walk-through calls one
    floor: ClassVar[float] = -np.inf  # of a maximum

    if TYPE_CHECKING:  # Each kind declares it, with its own default and in its own order.
        mode: Literal["max", "average"]

    @property
    def is_linear(self) -> bool:
        return self.mode == "average"

    def tokens_refusal(self, form: TokenForm) -> str:
        return "would merge steps, and so see ahead"

    def windows(self, shape: Shape) -> tuple[Indices, Indices]:
        """Within a channel: how far each window is from the first, and the first one's indices."""
        raise NotImplementedError

    def window(self, values: Array, shape: Shape, unit: int) -> Array:
        """Those of one row's values that are pooled into `unit`."""
        corners, taps = self.windows(shape)
        channel, p = divmod(unit, corners.size)
        return np.asarray(values[channel * positions(shape) + corners.ravel()[p] + taps.ravel()])

    def plan(self, x: Tensor, wiring: Wiring) -> Plan:
        y = Tensor(wiring.output_shape, wiring.feed.lanes, with_gradient=x.has_gradient)
        windows = window_arguments(x.shape, x.lanes, *self.windows(x.shape))
        if self.mode == "max":
            shared = y.values, x.values, *windows, scalars(self.floor)
            back = [largest_backward(x.gradient, y.gradient, *shared)] if x.has_gradient else []
            return Plan(y, [largest(*shared)], back)
        size = windows[-1]
        back = [spread_out(x.gradient, y.gradient, *windows, size)] if x.has_gradient else []
        return Plan(y, [add_up(y.values, x.values, *windows, size)], back)

    def show_forward(self, trace: Trace, unit: int) -> list[str]:
        values = self.window(trace.x, trace.shape, unit)
        listed = ", ".join(map(latex.factor, values[:4])) + (r", \ldots" if len(values) > 4 else "")
        return [rf"y = \mathrm{{{self.mode}}}({listed}) = {latex.value(trace.y[unit])}"]

    def show_input_gradient(self, trace: Trace, index: int) -> str:
        share = (
            f"if x is its {self.region}'s largest, else 0"
            if self.mode == "max"
            else f"shared over its {self.region}"
        )
        return rf"{latex.partial('y')}_{{next}} \text{{ {share}}}"


class Pool(PoolingLayer):
    title = "Pool"
    formula = "y = max or mean of each window"
    help = "Shrinks each map, so that later layers see more of it and small shifts matter less."
    main_setting = "size"

    kind: Literal["pool"] = "pool"
    size: int = Field(
        2,
        ge=1,
        le=1024,
        title="Size",
        description="A window's length, or its height and width. A remainder at the end is "
        "dropped.",
    )
    mode: Literal["max", "average"] = Field(
        "max", title="Mode", description="Whether a window gives its largest value or its mean."
    )

    def sliding(self, shape: Shape) -> Sliding:
        return Sliding(shape, self.size, stride=self.size)

    def refusal(self, shape: Shape) -> str:
        return super().refusal(shape) or too_large(self.sliding(shape), "Lower its size.")

    def output_shape(self, shape: Shape) -> Shape:
        return shape[0], *self.sliding(shape).steps

    def reach(self, shape: Shape, low: Indices, high: Indices) -> tuple[Indices, Indices]:
        return self.sliding(shape).reach(low, high)

    def fused_with(self, previous: Layer) -> tuple[Layer, Layer]:
        if self.mode == "max" and isinstance(previous, Conv) and previous.activation == "relu":
            return previous.model_copy(update={"activation": "linear"}), _Rectifying(**dict(self))
        return previous, self

    def windows(self, shape: Shape) -> tuple[Indices, Indices]:
        sliding = self.sliding(shape)
        return sliding.corners, sliding.taps[0]

    def to_pytorch(self, name: str, shape: Shape) -> tuple[str, list[str]]:
        kind = "Max" if self.mode == "max" else "Avg"
        return f"nn.{kind}Pool{len(shape) - 1}d({self.size})", [f"x = {name}(x)"]

    def to_onnx(self, graph: OnnxGraph, x: str, weights: LayerWeights, shape: Shape) -> str:
        sides = [self.size] * (len(shape) - 1)
        return graph.add(f"{self.mode.capitalize()}Pool", x, kernel_shape=sides, strides=sides)


class _Rectifying(Pool):
    """The largest of some ReLUs is the ReLU of the largest, which is far less work."""

    floor = 0.0
