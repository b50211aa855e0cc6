"""Optimizers, with PyTorch's update rules and default constants.

A rule takes the gradient g, two values that it remembers for each weight, and its context. It
returns the step, which is multiplied by the learning rate and subtracted, and the two new values.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from engine.kernels import functions as f
from engine.kernels.compiler import Kernel, inline, kernel_variant
from engine.kernels.vector import LANES, Floats, Ints, Vector, load, sqrt, store

_SMALLEST = 1e-30


class Context(NamedTuple):
    momentum: float
    t: float  # the number of this update, from 1


Update = tuple[Vector, Vector, Vector]
Rule = Callable[[Vector, Vector, Vector, Context], Update]


@dataclass(frozen=True)
class Optimizer:
    name: str
    title: str
    formula: str
    help: str
    usual_rate: float
    slots: int  # how many values it remembers for each weight
    pytorch: str  # its constructor, for exports
    update: Kernel | None = None  # the rule that gradient descent applies
    method: str = "descent"  # what runs it: see `training/methods`

    @property
    def is_stepwise(self) -> bool:
        """Whether it takes batches and a learning rate, or else works on all the rows at once."""
        return self.update is not None

    @property
    def uses_momentum(self) -> bool:
        return "{momentum}" in self.pytorch


OPTIMIZERS: dict[str, Optimizer] = {}


def _declare(
    title: str, formula: str, pytorch: str, *, usual_rate: float, slots: int
) -> Callable[[Rule], None]:
    def declare(python_rule: Rule) -> None:
        name, rule = python_rule.__name__, inline(python_rule)

        @kernel_variant(name)
        def update(
            weights: Floats,
            gradients: Floats,
            size: int,
            stride: int,
            rates: Floats,
            decays: Floats,
            momenta: Floats,
            updates: Ints,
        ) -> None:
            """Update the weights. The optimizer's state follows them in memory, `stride` apart.

            Each vector of weights first decays by its own λ: w ← w (1 − η λ), as in AdamW.
            """
            rate, context = rates[0], Context(momenta[0], float(updates[0]))
            for i in range(0, size, LANES):
                w, g, decay = load(weights, i), load(gradients, i), decays[i // LANES]
                if decay > 0:
                    w = f.flush(w - rate * decay * w, _SMALLEST)
                first = load(weights, stride + i) if slots > 0 else g
                second = load(weights, 2 * stride + i) if slots > 1 else g
                step, first, second = rule(g, first, second, context)
                store(weights, i, w - rate * step)
                if slots > 0:
                    store(weights, stride + i, f.flush(first, _SMALLEST))
                if slots > 1:
                    store(weights, 2 * stride + i, f.flush(second, _SMALLEST))

        help = python_rule.__doc__ or ""
        OPTIMIZERS[name] = Optimizer(name, title, formula, help, usual_rate, slots, pytorch, update)

    return declare


@_declare("SGD", "w ← w − η g", "SGD({arguments})", usual_rate=0.1, slots=0)
def sgd(g: Vector, _: Vector, __: Vector, context: Context) -> Update:
    """Plain gradient descent: a step straight downhill."""
    return g, _, __


@_declare(
    "Momentum",
    "v ← μ v + g;  w ← w − η v",
    "SGD({arguments}, momentum={momentum})",
    usual_rate=0.03,
    slots=1,
)
def momentum(g: Vector, velocity: Vector, _: Vector, context: Context) -> Update:
    """Gathers speed along directions that stay downhill, like a rolling ball."""
    velocity = context.momentum * velocity + g
    return velocity, velocity, _


@_declare(
    "Nesterov",
    "v ← μ v + g;  w ← w − η (g + μ v)",
    "SGD({arguments}, momentum={momentum}, nesterov={momentum} > 0)",
    usual_rate=0.03,
    slots=1,
)
def nesterov(g: Vector, velocity: Vector, _: Vector, context: Context) -> Update:
    """Momentum that looks one step ahead, and so overshoots less."""
    velocity = context.momentum * velocity + g
    return g + context.momentum * velocity, velocity, _


@_declare(
    "AdaGrad", "s ← s + g²;  w ← w − η g / √s", "Adagrad({arguments})", usual_rate=0.1, slots=1
)
def adagrad(g: Vector, squares: Vector, _: Vector, context: Context) -> Update:
    """Slows each weight down by all the gradient it has ever had."""
    squares = squares + g * g
    return g / (sqrt(squares) + 1e-10), squares, _


@_declare(
    "AdaDelta",
    "s ← 0.9 s + 0.1 g²;  d = g √u / √s;  u ← 0.9 u + 0.1 d²;  w ← w − η d",
    "Adadelta({arguments})",
    usual_rate=1.0,
    slots=2,
)
def adadelta(g: Vector, mean_square: Vector, mean_square_step: Vector, context: Context) -> Update:
    """Sizes each step from the recent steps, so the learning rate can stay at 1."""
    mean_square = 0.9 * mean_square + 0.1 * g * g
    step = g * sqrt(mean_square_step + 1e-6) / sqrt(mean_square + 1e-6)
    return step, mean_square, 0.9 * mean_square_step + 0.1 * step * step


@_declare(
    "RMSProp",
    "s ← 0.99 s + 0.01 g²;  w ← w − η g / √s",
    "RMSprop({arguments})",
    usual_rate=0.01,
    slots=1,
)
def rmsprop(g: Vector, mean_square: Vector, _: Vector, context: Context) -> Update:
    """Divides each weight's gradient by its recent size, so that all move at a similar pace."""
    mean_square = 0.99 * mean_square + 0.01 * g * g
    return g / (sqrt(mean_square) + 1e-8), mean_square, _


@_declare(
    "Adam",
    "m ← 0.9 m + 0.1 g;  s ← 0.999 s + 0.001 g²;  w ← w − η m̂ / √ŝ",
    "Adam({arguments})",
    usual_rate=0.01,
    slots=2,
)
def adam(g: Vector, mean: Vector, mean_square: Vector, context: Context) -> Update:
    """Momentum and RMSProp together. A good first choice."""
    mean = 0.9 * mean + 0.1 * g
    mean_square = 0.999 * mean_square + 0.001 * g * g
    # Both averages start at zero, which biases them: m̂ = m / bias and √ŝ = √s / root_bias.
    bias, root_bias = 1 - 0.9**context.t, math.sqrt(1 - 0.999**context.t)
    return mean / (sqrt(mean_square) * (bias / root_bias) + 1e-8 * bias), mean, mean_square


OPTIMIZERS["levenberg_marquardt"] = Optimizer(
    "levenberg_marquardt",
    "Levenberg-Marquardt",
    "w ← w − (JᵀJ + λ I)⁻¹ Jᵀ r",
    "Uses the loss's curvature over all rows, so a small network needs very few steps. It has no "
    "learning rate or batches, needs a squared loss, and takes up to 1,000 parameters.",
    usual_rate=0.01,
    slots=0,
    pytorch="Adam({arguments})  # PyTorch has no Levenberg-Marquardt",
    method="levenberg_marquardt",
)
