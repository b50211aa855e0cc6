"""Fourier features: the inputs, and then their sines and cosines at the frequencies 1, 2, 4, ...

Forward:    y = (x, sin x, cos x, sin 2x, cos 2x, …)
Backward:   ∂L/∂x = ∂L/∂y₀ + Σ ω (∂L/∂sin ωx · cos ωx − ∂L/∂cos ωx · sin ωx)

A network learns slow changes long before fine ones. With these inputs, the fine ones are near too
(Tancik and others, 2020).
"""

from typing import Literal

import numpy as np
from pydantic import Field

from engine.common import latex
from engine.common.onnx_builder import OnnxGraph
from engine.common.shapes import FLAT, Shape
from engine.kernels import functions as f
from engine.kernels.compiler import Kernel
from engine.kernels.vector import LANES, Floats, load, store
from engine.networks.layers.base import Layer, LayerWeights, Plan, Trace, Wiring
from engine.networks.tensor import Tensor
from engine.networks.tokens import TokenForm


@Kernel
def _forward(y: Floats, x: Floats, size: int, octaves: int) -> None:
    for i in range(0, size, LANES):
        values = load(x, i)
        store(y, i, values)
        sine, cosine = f.sin(values), f.cos(values)
        for octave in range(octaves):
            store(y, (2 * octave + 1) * size + i, sine)
            store(y, (2 * octave + 2) * size + i, cosine)
            sine, cosine = 2.0 * sine * cosine, (cosine - sine) * (cosine + sine)  # twice the angle


@Kernel
def _backward(dx: Floats, dy: Floats, y: Floats, size: int, octaves: int) -> None:
    for i in range(0, size, LANES):
        total = load(dy, i)
        for octave in range(octaves):
            sine, cosine = (2 * octave + 1) * size + i, (2 * octave + 2) * size + i
            turn = load(dy, sine) * load(y, cosine) - load(dy, cosine) * load(y, sine)
            total += float(1 << octave) * turn
        store(dx, i, total)


class Fourier(Layer):
    title = "Fourier"
    formula = "y = (x, sin x, cos x, sin 2x, cos 2x, …)"
    help = "Adds sines and cosines of its inputs, with which later layers learn fine detail fast."
    main_setting, takes = "octaves", (FLAT,)
    is_pictured, is_common = True, False

    kind: Literal["fourier"] = "fourier"
    octaves: int = Field(
        4,
        ge=1,
        le=8,
        title="Octaves",
        description="How many frequencies it has. Each is twice the one before.",
    )

    @property
    def mixes_channels(self) -> bool:
        return True  # It renumbers them.

    def refusal(self, shape: Shape) -> str:
        return "" if len(shape) == FLAT else "Fourier needs a plain list of numbers."

    def tokens_refusal(self, form: TokenForm) -> str:
        return "would need a plain list of numbers"

    def output_shape(self, shape: Shape) -> Shape:
        return (shape[0] * (1 + 2 * self.octaves),)

    def plan(self, x: Tensor, wiring: Wiring) -> Plan:
        y = Tensor(wiring.output_shape, x.lanes, with_gradient=x.has_gradient)
        sizes = x.values.size, self.octaves
        backward = [_backward(x.gradient, y.gradient, y.values, *sizes)] if x.has_gradient else []
        return Plan(y, [_forward(y.values, x.values, *sizes)], backward)

    def to_pytorch(self, name: str, shape: Shape) -> tuple[str, list[str]]:
        waves = f"f(2**k * x) for k in range({self.octaves}) for f in (torch.sin, torch.cos)"
        return "", [f"x = torch.cat([x, *({waves})], 1)"]

    def to_onnx(self, graph: OnnxGraph, x: str, weights: LayerWeights, shape: Shape) -> str:
        angles = [graph.add("Mul", x, 2.0**octave) for octave in range(self.octaves)]
        waves = [graph.add(wave, angle) for angle in angles for wave in ("Sin", "Cos")]
        return graph.add("Concat", x, *waves, axis=1)

    def show_forward(self, trace: Trace, unit: int) -> list[str]:
        part, source = divmod(unit, len(trace.x))
        y = latex.value(trace.y[unit])
        if not part:
            return [rf"y = x = {y} \quad \text{{(passed on as it is)}}"]
        wave, frequency = r"\sin" if part % 2 else r"\cos", 2 ** ((part - 1) // 2)
        angle = latex.product(frequency, trace.x[source])
        return [rf"y = {wave}(\omega x) = {wave}({angle}) = {y}"]

    def show_input_gradient(self, trace: Trace, index: int) -> str:
        y, dy = trace.y[index :: len(trace.x)], trace.dy[index :: len(trace.x)]
        slopes = [1.0]
        for octave, (sine, cosine) in enumerate(y[1:].reshape(-1, 2)):
            slopes += [2**octave * cosine, -(2**octave) * sine]
        return rf"\sum {latex.partial('y')}_{{next}} \cdot y' = {latex.dot(dy, np.array(slopes))}"
