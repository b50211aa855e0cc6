"""Upsampling by the nearest neighbour: each value is repeated s times along every axis.

Forward:    y[c, p] = x[c, ⌊p / s⌋]
Backward:   ∂L/∂x[c, q] = Σ ∂L/∂y[c, p], over every p with ⌊p / s⌋ = q

It is pooling by sums with the two passes swapped, so it uses the same kernels.
"""

from typing import Literal

from pydantic import Field

from engine.common import latex
from engine.common.onnx_builder import OnnxGraph
from engine.common.shapes import IMAGE, SEQUENCE, Indices, Shape
from engine.kernels.vector import LANES
from engine.networks.layers.base import Layer, LayerWeights, Plan, Trace, Wiring
from engine.networks.layers.pool import Pool, add_up, spread_out, window_arguments
from engine.networks.tensor import Tensor
from engine.networks.tokens import TokenForm


class Upsample(Layer):
    title = "Upsample"
    formula = "y = x, repeated along each side"
    help = "Enlarges each map by repeating its values, for instance to undo pooling."
    main_setting, takes, most_lanes = "size", (SEQUENCE, IMAGE), LANES
    is_pictured, is_common = True, False

    kind: Literal["upsample"] = "upsample"
    size: int = Field(
        2,
        ge=1,
        le=32,
        title="Size",
        description="How many times longer a sequence gets, or how many times higher and wider an "
        "image.",
    )

    @property
    def is_linear(self) -> bool:
        return True

    def tokens_refusal(self, form: TokenForm) -> str:
        return "would put the steps out of line with their tokens"

    def output_shape(self, shape: Shape) -> Shape:
        return shape[0], *(self.size * side for side in shape[1:])

    def reach(self, shape: Shape, low: Indices, high: Indices) -> tuple[Indices, Indices]:
        return low // self.size, high // self.size

    def plan(self, x: Tensor, wiring: Wiring) -> Plan:
        y = Tensor(wiring.output_shape, wiring.feed.lanes, with_gradient=x.has_gradient)
        windows = window_arguments(y.shape, y.lanes, *self._inverse.windows(y.shape))
        backward = [add_up(x.gradient, y.gradient, *windows, 1)] if x.has_gradient else []
        return Plan(y, [spread_out(y.values, x.values, *windows, 1)], backward)

    def to_pytorch(self, name: str, shape: Shape) -> tuple[str, list[str]]:
        return f"nn.Upsample(scale_factor={self.size})", [f"x = {name}(x)"]

    def to_onnx(self, graph: OnnxGraph, x: str, weights: LayerWeights, shape: Shape) -> str:
        scales = [1, 1, *(self.size for _ in shape[1:])]
        return graph.add("Resize", x, "", scales, mode="nearest")

    def show_forward(self, trace: Trace, unit: int) -> list[str]:
        return [rf"y = x = {latex.value(trace.y[unit])} \quad \text{{(a copy of the nearest)}}"]

    def show_input_gradient(self, trace: Trace, index: int) -> str:
        copies = self._inverse.window(trace.dy, self.output_shape(trace.shape), index)
        return rf"\sum {latex.partial('y')}_{{next}} = {latex.total(map(latex.factor, copies))}"

    @property
    def _inverse(self) -> Pool:
        """The pooling whose windows are the copies of each value."""
        return Pool(size=self.size)
