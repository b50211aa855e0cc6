"""Activation functions, each with its derivative. z is a unit's weighted sum, and y = f(z)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine.kernels import functions as f
from engine.kernels.compiler import Kernel, inline, kernel_variant
from engine.kernels.memory import Array, allocate, padded
from engine.kernels.program import Program
from engine.kernels.vector import LANES, Floats, Vector, load, splat, store, where


@dataclass(frozen=True)
class Activation:
    name: str
    title: str
    formula: str
    help: str
    init: str  # the initialisation that suits it
    pytorch: str  # the function of z, for exports
    onnx: str
    forward: Kernel
    backward: Kernel

    def __call__(self, z: Array) -> Array:
        """f(z) for a one-dimensional array, for drawing the function."""
        values = allocate(padded(len(z)))
        values[: len(z)] = z
        Program([self.forward(values, values, values.size)]).run()
        return np.array(values[: len(z)])


ACTIVATIONS: dict[str, Activation] = {}


def _declare(
    name: str,
    title: str,
    formula: str,
    help: str,
    *,
    value: Callable[[Vector], Vector],
    derivative: Callable[[Vector, Vector], Vector],
    pytorch: str,
    onnx: str,
    init: str = "glorot",
) -> None:
    value, derivative = inline(value), inline(derivative)

    @kernel_variant(name)
    def forward(y: Floats, z: Floats, size: int) -> None:
        for i in range(0, size, LANES):
            store(y, i, value(load(z, i)))

    @kernel_variant(name)
    def backward(gradient: Floats, z: Floats, y: Floats, size: int) -> None:
        """Turns ∂L/∂y into ∂L/∂z, in place."""
        for i in range(0, size, LANES):
            store(gradient, i, load(gradient, i) * derivative(load(z, i), load(y, i)))

    ACTIVATIONS[name] = Activation(
        name, title, formula, help, init, pytorch, onnx, forward, backward
    )


_declare(
    "tanh",
    "Tanh",
    "tanh z",
    "A smooth step from −1 to 1. It gives rounded boundaries and suits small networks.",
    value=lambda z: f.tanh(z),
    derivative=lambda z, y: 1.0 - y * y,
    pytorch="torch.tanh(z)",
    onnx="Tanh(z)",
)
_declare(
    "relu",
    "ReLU",
    "max(0, z)",
    "Zero or a straight line. It learns fast and gives boundaries made of straight pieces.",
    value=lambda z: f.at_least(z, 0.0),
    derivative=lambda z, y: where(z > 0.0, 1.0, 0.0),
    pytorch="F.relu(z)",
    onnx="Relu(z)",
    init="he",
)
_declare(
    "sigmoid",
    "Sigmoid",
    "1 / (1 + exp(−z))",
    "The classic smooth step from 0 to 1. Its gentle slope makes deep networks learn slowly.",
    value=lambda z: f.sigmoid(z),
    derivative=lambda z, y: y * (1.0 - y),
    pytorch="torch.sigmoid(z)",
    onnx="Sigmoid(z)",
)
_declare(
    "linear",
    "Linear",
    "z",
    "No bend at all. A stack of linear layers can still only draw a straight line.",
    value=lambda z: z,
    derivative=lambda z, y: splat(1.0),
    pytorch="z",
    onnx="z",
)
_declare(
    "leaky_relu",
    "Leaky ReLU",
    "z if z > 0, else 0.01 z",
    "ReLU with a slight slope below zero, so that a unit never stops learning for good.",
    value=lambda z: where(z > 0.0, z, 0.01 * z),
    derivative=lambda z, y: where(z > 0.0, 1.0, 0.01),
    pytorch="F.leaky_relu(z)",
    onnx="LeakyRelu(z)",
    init="he",
)
_declare(
    "elu",
    "ELU",
    "z if z > 0, else exp(z) − 1",
    "A straight line above zero that levels off smoothly at −1 below it.",
    value=lambda z: where(z > 0.0, z, f.exp(z) - 1.0),
    derivative=lambda z, y: where(z > 0.0, 1.0, y + 1.0),
    pytorch="F.elu(z)",
    onnx="Elu(z)",
    init="he",
)
_declare(
    "gelu",
    "GELU",
    "z Φ(z)",
    "A smooth ReLU with a small dip, used in transformers. Φ is the normal distribution function.",
    value=lambda z: z * f.normal_cdf(z),
    derivative=lambda z, y: f.normal_cdf(z) + z * f.normal_density(z),
    pytorch="F.gelu(z)",
    onnx="Gelu(z)",
    init="he",
)
_declare(
    "silu",
    "SiLU",
    "z / (1 + exp(−z))",
    "A smooth ReLU with a small dip, also called swish.",
    value=lambda z: z * f.sigmoid(z),
    derivative=lambda z, y: y + f.sigmoid(z) * (1.0 - y),
    pytorch="F.silu(z)",
    onnx="Mul(z, Sigmoid(z))",
    init="he",
)
_declare(
    "softplus",
    "Softplus",
    "log(1 + exp(z))",
    "ReLU with its corner rounded off. It is always positive.",
    value=lambda z: f.softplus(z),
    derivative=lambda z, y: f.sigmoid(z),
    pytorch="F.softplus(z)",
    onnx="Softplus(z)",
    init="he",
)
_declare(
    "sine",
    "Sine",
    "sin z",
    "A wave. It is good at patterns that repeat, such as spirals and checkerboards.",
    value=lambda z: f.sin(z),
    derivative=lambda z, y: f.cos(z),
    pytorch="torch.sin(z)",
    onnx="Sin(z)",
    init="he",
)
_declare(
    "gaussian",
    "Gaussian",
    "exp(−z²)",
    "A bump. Each unit answers to one band of its input.",
    value=lambda z: f.exp(-z * z),
    derivative=lambda z, y: -2.0 * z * y,
    pytorch="torch.exp(-z.square())",
    onnx="Exp(Neg(Mul(z, z)))",
)
