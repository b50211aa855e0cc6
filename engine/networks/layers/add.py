"""The sum of several inputs of one shape. With a skip as one of them, it ends a residual block.

Forward:    y = x₁ + x₂ + …
Backward:   ∂L/∂xᵢ = ∂L/∂y, so the gradient reaches the start of a skip unchanged
"""

from typing import Literal

from engine.common import latex
from engine.common.onnx_builder import OnnxGraph
from engine.kernels.matrices import sum_each
from engine.networks.layers.base import Plan, Shape, Tensor, Trace
from engine.networks.layers.join import Join


class Add(Join):
    title = "Add"
    formula = "y = x₁ + x₂"
    help = "A skip connection. It adds an earlier layer's output, which lets deep networks learn."

    kind: Literal["add"] = "add"

    def fits(self, first: Shape, other: Shape) -> bool:
        return first == other

    def plan_joining(self, inputs: list[Tensor]) -> Plan:
        learning = [x for x in inputs if x.has_gradient]
        y = Tensor(inputs[0].shape, inputs[0].lanes, with_gradient=bool(learning))
        backward = [step for x in learning for step in sum_each(x.gradient, [y.gradient])]
        return Plan(y, sum_each(y.values, [x.values for x in inputs]), backward)

    def join_in_pytorch(self, inputs: list[str]) -> str:
        return " + ".join(inputs)

    def join_in_onnx(self, graph: OnnxGraph, inputs: list[str]) -> str:
        return graph.add("Sum", *inputs)

    def show_forward(self, trace: Trace, unit: int) -> list[str]:
        terms = latex.total(latex.factor(x[unit]) for x in trace.inputs)
        return [rf"y = \sum x = {terms} = {latex.value(trace.y[unit])}"]
