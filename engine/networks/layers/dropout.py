"""The dropout layer.

While training, each value is kept with probability 1 − p and scaled up to keep its mean:

Forward:    y = x · m    with m = 0 or 1 / (1 − p)
Backward:   ∂L/∂x = ∂L/∂y · m

While predicting it does nothing.
"""

from typing import Literal

from pydantic import Field

from engine.common import latex
from engine.common.onnx_builder import OnnxGraph
from engine.kernels.compiler import Kernel
from engine.kernels.matrices import multiply_each
from engine.kernels.memory import allocate, scalars
from engine.kernels.rows import KEY, START
from engine.kernels.vector import LANES, Floats, Ints, by_chance, load, mix, splat, store, where
from engine.networks.layers.base import Layer, LayerWeights, Plan, Shape, Trace, Wiring
from engine.networks.tensor import Tensor


@Kernel
def drop(
    y: Floats, x: Floats, mask: Floats, size: int, rate: Floats, layer: int, cursor: Ints
) -> None:
    key = mix(mix(cursor[KEY], layer), cursor[START])
    p, scale = rate[0], 1.0 / (1.0 - splat(rate[0]))
    for i in range(0, size, LANES):
        m = where(by_chance(key, i, p), 0.0, scale)
        store(mask, i, m)
        store(y, i, load(x, i) * m)


@Kernel
def _thin(
    y: Floats, x: Floats, size: int, lanes: int, rate: Floats, layer: int, cursor: Ints
) -> None:
    """Dropout that drops the same values for every row."""
    key = mix(cursor[KEY], layer)
    for unit in range(size):
        m = 0.0 if (mix(key, unit) & 0xFFFFFF) < rate[0] * 2**24 else 1.0 / (1.0 - rate[0])
        for i in range(unit * lanes, (unit + 1) * lanes, LANES):
            store(y, i, load(x, i) * m)


class Dropout(Layer):
    title = "Dropout"
    formula = "y = x / (1 − p), or 0 with probability p"
    help = "Switches off random neurons while training, so that none is relied on too much."
    main_setting, drops = "rate", True

    kind: Literal["dropout"] = "dropout"
    rate: float = Field(
        0.1,
        ge=0,
        lt=1,
        title="Rate",
        description="The share of values that is switched off, drawn anew for each row.",
    )

    @property
    def is_random(self) -> bool:
        return self.rate > 0

    @property
    def is_linear(self) -> bool:
        return True

    def plan(self, x: Tensor, wiring: Wiring) -> Plan:
        if not (self.rate and (wiring.is_learning or wiring.is_sampling)):
            return Plan(x)
        feed = wiring.feed
        y = Tensor(x.shape, feed.lanes, with_gradient=x.has_gradient)
        mask, rate = allocate(x.size, feed.lanes), scalars(self.rate)
        if wiring.is_sampling:
            return Plan(
                y, [_thin(y.values, x.values, *mask.shape, rate, wiring.index, feed.cursor)]
            )
        forward = [drop(y.values, x.values, mask, mask.size, rate, wiring.index, feed.cursor)]
        if not x.has_gradient:
            return Plan(y, forward, sums=mask)
        return Plan(y, forward, [multiply_each(x.gradient, y.gradient, mask)], mask)

    def to_pytorch(self, name: str, shape: Shape) -> tuple[str, list[str]]:
        return f"nn.Dropout({self.rate})", [f"x = {name}(x)"]

    def to_onnx(self, graph: OnnxGraph, x: str, weights: LayerWeights, shape: Shape) -> str:
        return x

    def show_forward(self, trace: Trace, unit: int) -> list[str]:
        mask = self._mask(trace, unit)
        fate = r"m = 1 / (1 - p) \quad \text{(kept)}" if mask else r"m = 0 \quad \text{(dropped)}"
        return [
            fate,
            rf"y = x \cdot m = {latex.product(trace.x[unit], mask)} = {latex.value(trace.y[unit])}",
        ]

    def show_input_gradient(self, trace: Trace, index: int) -> str:
        working = latex.product(trace.dy[index], self._mask(trace, index))
        return rf"{latex.partial('y')}_{{next}} \cdot m = {working}"

    def _mask(self, trace: Trace, unit: int) -> float:
        """The mask's value at one unit, which the plan stores where other layers store sums."""
        return float(trace.z[unit]) if self.rate else 1.0
