"""The sum of several inputs of one shape. With a skip as one of them, it ends a residual block.

Forward:    y = x₁ + x₂ + …
Backward:   ∂L/∂xᵢ = ∂L/∂y, so the gradient reaches the start of a skip unchanged
"""

from typing import Literal

import numpy as np
from pydantic import Field

from engine.common import latex
from engine.common.onnx_builder import FLOAT, OnnxGraph
from engine.kernels.compiler import Kernel
from engine.kernels.matrices import sum_each
from engine.kernels.vector import LANES, Floats, load, store, where
from engine.networks.layers.base import Layer, Plan, Shape, Trace, Wiring
from engine.networks.layers.join import Join
from engine.networks.tensor import Tensor
from engine.networks.tokens import TokenForm, is_source_in_onnx

Side = Literal["both", "source", "target"]


class Add(Join):
    title = "Add"
    formula = "y = x₁ + x₂"
    help = "A skip connection. It adds an earlier layer's output, which lets deep networks learn."

    kind: Literal["add"] = "add"
    side: Side = Field(
        "both",
        title="Side",
        description="In a translation, the steps at which its first input is added. At the others "
        "only the skip goes on.",
    )

    def refusal(self, shape: Shape) -> str:
        return "" if self.side == "both" else "Only a translation has sides. Set its side to both."

    def for_tokens(self, form: TokenForm) -> Layer:
        return OneSidedAdd(**dict(self)) if form.has_source and self.side != "both" else self

    def fits(self, first: Shape, other: Shape) -> bool:
        return first == other

    def plan_joining(self, inputs: list[Tensor], wiring: Wiring) -> Plan:
        learning = [x for x in inputs if x.has_gradient]
        y = Tensor(inputs[0].shape, inputs[0].lanes, with_gradient=bool(learning))
        if learning and not wiring.is_watched:  # One input's gradient need not be a copy.
            y = y.with_gradient_in(learning.pop(0).padded_gradient)
        backward = [step for x in learning for step in sum_each(x.gradient, [y.gradient])]
        return Plan(y, sum_each(y.values, [x.values for x in inputs]), backward)

    def join_in_pytorch(self, inputs: list[str]) -> str:
        return " + ".join(inputs)

    def join_in_onnx(self, graph: OnnxGraph, inputs: list[str]) -> str:
        return graph.add("Sum", *inputs)

    def show_forward(self, trace: Trace, unit: int) -> list[str]:
        terms = latex.total(latex.factor(x[unit]) for x in trace.inputs)
        return [rf"y = \sum x = {terms} = {latex.value(trace.y[unit])}"]


@Kernel
def _keep_side(
    out: Floats, x: Floats, is_source: Floats, wants_source: int, channels: int, size: int
) -> None:
    for channel in range(channels):
        for i in range(0, size, LANES):
            at, source = channel * size + i, load(is_source, i)
            store(
                out, at, where((source if wants_source else 1.0 - source) > 0.0, load(x, at), 0.0)
            )


class OneSidedAdd(Add):
    """An add whose first input counts as zero outside the source's steps, or the target's."""

    def refusal(self, shape: Shape) -> str:
        return ""

    def plan_joining(self, inputs: list[Tensor], wiring: Wiring) -> Plan:
        assert wiring.tokens
        (branch, *skips), is_source = inputs, wiring.tokens.is_source
        kept = Tensor(branch.shape, branch.lanes, with_gradient=branch.has_gradient)
        side = is_source, self.side == "source", branch.shape[0], is_source.size
        plan = super().plan_joining([kept, *skips], wiring)
        plan.forward.insert(0, _keep_side(kept.values, branch.values, *side))
        if branch.has_gradient:
            plan.backward.append(_keep_side(branch.gradient, kept.gradient, *side))
        plan.inner["is source"] = is_source
        return plan

    def join_in_pytorch(self, inputs: list[str]) -> str:
        mask = "is_source" if self.side == "source" else "~is_source"
        return super().join_in_pytorch([f"{inputs[0]} * {mask}[:, None]", *inputs[1:]])

    def join_in_onnx(self, graph: OnnxGraph, inputs: list[str]) -> str:
        mask = graph.add("Unsqueeze", is_source_in_onnx(graph), graph.constant([1], np.int64))
        mask = graph.add(
            "Cast", mask if self.side == "source" else graph.add("Not", mask), to=FLOAT
        )
        return super().join_in_onnx(graph, [graph.add("Mul", inputs[0], mask), *inputs[1:]])

    def show_forward(self, trace: Trace, unit: int) -> list[str]:
        if self._adds_at(trace, unit):
            return super().show_forward(trace, unit)
        return [rf"y = {latex.value(trace.y[unit])} \quad \text{{(only the skip, on this side)}}"]

    def show_return(self, trace: Trace, earlier: list[Shape], unit: int) -> str:
        is_cut = not earlier and not self._adds_at(trace, unit)
        return "0" if is_cut else super().show_return(trace, earlier, unit)

    def _adds_at(self, trace: Trace, unit: int) -> bool:
        return bool(trace.inner["is source"][unit % trace.shape[1]]) == (self.side == "source")
