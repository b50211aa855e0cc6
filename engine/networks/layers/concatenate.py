"""Several inputs side by side, along their features or channels.

Forward:    y = (x₁, x₂, …)
Backward:   each ∂L/∂xᵢ is its own part of ∂L/∂y
"""

import math
from typing import Literal

from engine.common import latex
from engine.common.onnx_builder import OnnxGraph
from engine.kernels.matrices import sum_each
from engine.networks.layers.base import Plan, Shape, Trace, Wiring
from engine.networks.layers.join import Join
from engine.networks.tensor import Tensor


class Concatenate(Join):
    title = "Concat"
    formula = "y = (x₁, x₂)"
    help = "Concatenation. It sets an earlier layer's output beside this one's, as a U-Net does."

    kind: Literal["concatenate"] = "concatenate"

    @property
    def mixes_channels(self) -> bool:
        return True  # It renumbers them.

    def fits(self, first: Shape, other: Shape) -> bool:
        return first[1:] == other[1:]

    def joined_shape(self, shapes: list[Shape]) -> Shape:
        return sum(shape[0] for shape in shapes), *shapes[0][1:]

    def offset(self, earlier: list[Shape]) -> int:
        return sum(map(math.prod, earlier))

    def plan_joining(self, inputs: list[Tensor], wiring: Wiring) -> Plan:
        shapes, is_learning = [x.shape for x in inputs], any(x.has_gradient for x in inputs)
        plan = Plan(
            y := Tensor(self.joined_shape(shapes), inputs[0].lanes, with_gradient=is_learning)
        )
        for index, x in enumerate(inputs):
            own = slice(first := self.offset(shapes[:index]), first + x.size)
            plan.forward.extend(sum_each(y.values[own], [x.values]))
            if x.has_gradient:
                plan.backward.extend(sum_each(x.gradient, [y.gradient[own]]))
        return plan

    def join_in_pytorch(self, inputs: list[str]) -> str:
        return f"torch.cat([{', '.join(inputs)}], 1)"

    def join_in_onnx(self, graph: OnnxGraph, inputs: list[str]) -> str:
        return graph.add("Concat", *inputs, axis=1)

    def show_forward(self, trace: Trace, unit: int) -> list[str]:
        return [rf"y = x = {latex.value(trace.y[unit])} \quad \text{{(passed on as it is)}}"]
