"""An activation as a layer of its own.

Forward:    y = f(x)
Backward:   ∂L/∂x = ∂L/∂y · f′(x)
"""

from typing import Literal

from pydantic import Field

from engine.common import latex
from engine.common.onnx_builder import OnnxGraph
from engine.kernels.matrices import sum_each
from engine.networks.activations import ACTIVATIONS
from engine.networks.layers.activated import (
    ActivatedLayer,
    ActivationName,
    pytorch_lines,
    show_activation,
)
from engine.networks.layers.base import LayerWeights, Plan, Shape, Trace, Wiring
from engine.networks.tensor import Tensor


class Activation(ActivatedLayer):
    title = "Activation"
    formula = "y = f(x)"
    help = "Bends each value and has no weights. It usually follows a layer that is left linear."
    only_bends, is_pictured, is_common = True, True, False

    kind: Literal["activation"] = "activation"
    activation: ActivationName = Field("relu", description="The function that bends each value.")

    def plan(self, x: Tensor, wiring: Wiring) -> Plan:
        function, z = ACTIVATIONS[self.activation], x.values
        y = Tensor(x.shape, wiring.feed.lanes, with_gradient=x.has_gradient)
        backward = []
        if x.has_gradient:
            backward = [
                function.backward(y.gradient, z, y.values, z.size),
                *sum_each(x.gradient, [y.gradient]),
            ]
        return Plan(y, [function.forward(y.values, z, z.size)], backward, z)

    def to_pytorch(self, name: str, shape: Shape) -> tuple[str, list[str]]:
        return "", pytorch_lines(self.activation, "x")

    def to_onnx(self, graph: OnnxGraph, x: str, weights: LayerWeights, shape: Shape) -> str:
        return graph.expression(ACTIVATIONS[self.activation].onnx, z=x)

    def show_forward(self, trace: Trace, unit: int) -> list[str]:
        return [
            f"z = x = {latex.value(trace.x[unit])}",
            show_activation(self.activation, trace, unit),
        ]

    def show_input_gradient(self, trace: Trace, index: int) -> str:
        slope = self.slopes(trace.z, trace.y)[index]
        working = latex.product(trace.dy[index], slope)
        return rf"{latex.partial('y')}_{{next}} \cdot \frac{{dy}}{{dz}} = {working}"
