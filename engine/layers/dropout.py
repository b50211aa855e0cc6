"""The dropout layer.

While training, each value is kept with probability 1 − p and scaled up to keep its mean:

Forward:    y = x · m    with m = 0 or 1 / (1 − p)
Backward:   ∂L/∂x = ∂L/∂y · m

While predicting it does nothing.
"""

from typing import Literal

from pydantic import Field

from engine.graph import Graph
from engine.kernels.compiler import Kernel
from engine.kernels.memory import allocate, scalars
from engine.kernels.rows import KEY, START
from engine.kernels.vector import LANES, Floats, Ints, load, mix, splat, store, uniform, where
from engine.layers.base import Layer, LayerWeights, Plan, Shape, Tensor, Wiring


@Kernel
def drop(
    y: Floats, x: Floats, mask: Floats, size: int, rate: Floats, position: int, cursor: Ints
) -> None:
    key = mix(mix(cursor[KEY], position), cursor[START])
    p = splat(rate[0])
    scale = 1.0 / (1.0 - p)
    for i in range(0, size, LANES):
        m = where(uniform(key, i) < p, 0.0, scale)
        store(mask, i, m)
        store(y, i, load(x, i) * m)


@Kernel
def drop_backward(dx: Floats, dy: Floats, mask: Floats, size: int) -> None:
    for i in range(0, size, LANES):
        store(dx, i, load(dy, i) * load(mask, i))


class Dropout(Layer):
    title = "Dropout"
    formula = "y = x / (1 − p), or 0 with probability p"
    help = "Switches off random neurons while training, so that none is relied on too much."

    kind: Literal["dropout"] = "dropout"
    rate: float = Field(
        0.1,
        ge=0,
        lt=1,
        title="Rate",
        description="The share of values that is switched off, drawn anew for each row.",
    )

    def plan(self, x: Tensor, wiring: Wiring) -> Plan:
        if wiring.gradients is None or self.rate == 0:
            return Plan(x)
        feed = wiring.feed
        y = Tensor(x.shape, feed.lanes, with_gradient=x.has_gradient)
        mask, rate = allocate(x.size, feed.lanes), scalars(self.rate)
        forward = [drop(y.values, x.values, mask, mask.size, rate, wiring.position, feed.cursor)]
        if not x.has_gradient:
            return Plan(y, forward)
        return Plan(y, forward, [drop_backward(x.gradient, y.gradient, mask, mask.size)])

    def to_pytorch(self, name: str, shape: Shape) -> tuple[str, list[str]]:
        return f"nn.Dropout({self.rate})", [f"x = {name}(x)"]

    def to_onnx(self, graph: Graph, x: str, weights: LayerWeights) -> str:
        return x
