"""What the layers with several inputs share. All that they do is join them."""

from engine.common import latex
from engine.common.onnx_builder import OnnxGraph
from engine.common.shapes import describe
from engine.networks.layers.base import Layer, LayerWeights, Plan, Shape, Trace, Wiring
from engine.networks.tensor import Tensor


class Join(Layer):
    joins, is_pictured, is_common = True, True, False

    @property
    def is_linear(self) -> bool:
        return True

    @property
    def caption(self) -> str:
        return f"{len(self.inputs or ())} inputs"

    def fits(self, first: Shape, other: Shape) -> bool:
        raise NotImplementedError

    def joining_refusal(self, shapes: list[Shape]) -> str:
        if len(shapes) < 2:
            return f"{self.title} needs two inputs or more. List their names in its inputs."
        if all(self.fits(shapes[0], other) for other in shapes[1:]):
            return ""
        return f"{self.title} cannot join the shapes {' and '.join(map(describe, shapes))}."

    def plan(self, x: Tensor, wiring: Wiring) -> Plan:
        return Plan(x)

    def to_pytorch(self, name: str, shape: Shape) -> tuple[str, list[str]]:
        return "", []

    def to_onnx(self, graph: OnnxGraph, x: str, weights: LayerWeights, shape: Shape) -> str:
        return x

    def show_input_gradient(self, trace: Trace, index: int) -> str:
        return latex.factor(trace.dy[index])
