"""The last part of most layers: y = f(z)."""

from typing import Annotated

from pydantic import Field

from engine import latex
from engine.activations import ACTIVATIONS
from engine.kernels.memory import allocate
from engine.layers.base import Plan, Shape, Tensor, Trace, Wiring
from engine.settings import one_of

ActivationName = Annotated[str, one_of(ACTIVATIONS), Field(title="Activation")]


def plan_activation(name: str, shape: Shape, wiring: Wiring) -> Plan:
    """The layer writes z into `sums`. After the backward steps, the output's gradient holds δ."""
    y = Tensor(shape, wiring.feed.lanes, with_gradient=wiring.gradients is not None)
    if name == "linear":
        return Plan(y, sums=y.values)
    activation, z = ACTIVATIONS[name], allocate(*y.values.shape)
    backward = [activation.backward(y.gradient, z, y.values, z.size)] if y.has_gradient else []
    return Plan(y, [activation.forward(y.values, z, z.size)], backward, z)


def pytorch_lines(name: str, call: str) -> list[str]:
    return (
        [f"x = {call}"] if name == "linear" else [f"z = {call}", f"x = {ACTIVATIONS[name].pytorch}"]
    )


def show_activation(name: str, trace: Trace, unit: int) -> str:
    function, z = rf"\mathrm{{{name.replace('_', '~')}}}", latex.value(trace.z[unit], 4)
    return f"y = {function}(z) = {function}({z}) = {latex.value(trace.y[unit])}"
