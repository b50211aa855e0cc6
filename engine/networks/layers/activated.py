"""The last part of most layers: y = f(z)."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from engine.common import latex
from engine.common.settings import one_of
from engine.kernels.memory import Array, allocate, padded
from engine.kernels.program import Program
from engine.networks.activations import ACTIVATIONS
from engine.networks.initialisers import INITIALISERS, Initialiser
from engine.networks.layers.base import Layer, Plan, Shape, Trace, Wiring
from engine.networks.tensor import Tensor

ActivationName = Annotated[str, one_of(ACTIVATIONS), Field(title="Activation")]

FLAT_DERIVATIVE = 0.009  # Leaky ReLU's is just above it.


class ActivatedLayer(Layer):
    """A layer that ends in an activation."""

    activation: ActivationName

    @property
    def is_linear(self) -> bool:
        return self.activation == "linear"

    def slopes(self, z: Array, y: Array) -> Array:
        """f′(z), by the kernel that training uses."""
        slopes, sums, outputs = allocate(3, padded(z.size))
        slopes[:], sums[: z.size], outputs[: z.size] = 1, z.ravel(), y.ravel()
        Program([ACTIVATIONS[self.activation].backward(slopes, sums, outputs, sums.size)]).run()
        return np.asarray(slopes[: z.size].reshape(z.shape))

    def is_flat(self, z: Array, y: Array) -> NDArray[np.bool_]:
        return np.abs(self.slopes(z, y)) < FLAT_DERIVATIVE

    def initialiser(self, init: str) -> Initialiser:
        return INITIALISERS[ACTIVATIONS[self.activation].init if init == "auto" else init]


def bent_by(layers: Sequence[Layer], index: int) -> int:
    """The index of the layer whose activation bends this layer's sums.

    That is the layer itself, unless it is linear and an activation layer precedes the next units.
    """
    if getattr(layers[index], "activation", "") == "linear":
        for later in range(index + 1, len(layers)):
            if layers[later].only_bends:
                return later
            if layers[later].edges:
                break
    return index


def main_activations(layers: Sequence[Layer]) -> set[int]:
    """The indices of the layers to change when the whole network is given one activation."""
    return {
        bent_by(layers, index) if layer.edges else index
        for index, layer in enumerate(layers)
        if (layer.edges or layer.only_bends) and isinstance(layer, ActivatedLayer)
    }


def plan_activation(name: str, shape: Shape, wiring: Wiring, *, is_applied: bool = False) -> Plan:
    """Plan y = f(z). The layer writes z into `sums`; the backward steps turn ∂L/∂y into δ in place.

    If `is_applied`, the layer writes y there. That suits ReLU, whose derivative follows from y.
    """
    y = Tensor(shape, wiring.feed.lanes, with_gradient=wiring.gradients is not None)
    if name == "linear":
        return Plan(y, sums=y.values)
    activation, z = ACTIVATIONS[name], y.values if is_applied else allocate(*y.values.shape)
    backward = [activation.backward(y.gradient, z, y.values, z.size)] if y.has_gradient else []
    return Plan(y, [] if is_applied else [activation.forward(y.values, z, z.size)], backward, z)


def pytorch_lines(name: str, call: str) -> list[str]:
    return (
        [f"x = {call}"] if name == "linear" else [f"z = {call}", f"x = {ACTIVATIONS[name].pytorch}"]
    )


def show_activation(name: str, trace: Trace, unit: int) -> str:
    function, z = rf"\mathrm{{{name.replace('_', '~')}}}", latex.value(trace.z[unit], 4)
    return f"y = {function}(z) = {function}({z}) = {latex.value(trace.y[unit])}"


def show_neuron(name: str, trace: Trace, unit: int, x: Array, row: int) -> list[str]:
    """LaTeX for one neuron: the sum of `x` weighted by one row of weights, then the activation."""
    terms = latex.dot(trace.weights["weight"][row], x)
    bias, z = latex.factor(trace.weights["bias"][row]), latex.value(trace.z[unit])
    return [rf"z = \sum w x + b = {terms} + {bias} = {z}", show_activation(name, trace, unit)]
