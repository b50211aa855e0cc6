"""Weights that are drawn afresh for each batch, from those that a layer keeps.

DropConnect:    w = μ · m    with m = 0 or 1 / (1 − p)    ∂L/∂μ = ∂L/∂w · m
Variational:    w = μ + σ ε  with σ = exp ρ, ε ~ N(0, 1)   ∂L/∂μ = ∂L/∂w    ∂L/∂ρ = ∂L/∂w · σ ε
"""

from dataclasses import dataclass, field

from engine.kernels import functions as f
from engine.kernels.compiler import Kernel, Step
from engine.kernels.matrices import multiply_each
from engine.kernels.memory import Array, allocate, scalars
from engine.kernels.rows import KEY
from engine.kernels.vector import LANES, Floats, Ints, by_chance, load, mix, store, uniform, where
from engine.networks.layers.base import Wiring


@dataclass(frozen=True)
class Drawn:
    """A batch's weights, the steps that draw them, and those that pass their gradients back."""

    weights: Array
    gradients: Array | None
    forward: list[Step] = field(default_factory=list)
    backward: list[Step] = field(default_factory=list)


@Kernel
def _draw_mask(mask: Floats, size: int, rate: Floats, layer: int, cursor: Ints) -> None:
    key = mix(mix(cursor[KEY], layer), -2)
    for i in range(0, size, LANES):
        store(mask, i, where(by_chance(key, i, rate[0]), 0.0, 1.0 / (1.0 - rate[0])))


def with_connections_dropped(own: Drawn, rate: float, wiring: Wiring) -> Drawn:
    """The weights with a random share zeroed (DropConnect). The last row, of biases, is kept."""
    weights, mask, gradients = allocate(3, *own.weights.shape)
    mask[-1] = 1
    forward = [
        *own.forward,
        _draw_mask(mask, mask[:-1].size, scalars(rate), wiring.index, wiring.feed.cursor),
        multiply_each(weights, own.weights, mask),
    ]
    if own.gradients is None:
        return Drawn(weights, None, forward)
    return Drawn(
        weights, gradients, forward, [multiply_each(own.gradients, gradients, mask), *own.backward]
    )


@Kernel
def _draw_normal(
    weights: Floats, nudges: Floats, own: Floats, size: int, layer: int, cursor: Ints
) -> None:
    """Draw each weight from its Gaussian. `own` holds the means, then the logs of the spreads."""
    key = mix(mix(cursor[KEY], layer), -3)
    for i in range(0, size, LANES):
        epsilon = f.normal(uniform(key, i), uniform(mix(key, 0), i))
        store(nudges, i, f.exp(load(own, size + i)) * epsilon)
        store(weights, i, load(own, i) + load(nudges, i))


def from_gaussians(rows: int, wiring: Wiring) -> Drawn:
    """Weights drawn from the layer's block: `rows` rows of means, then as many of log spreads."""
    own, gradients = wiring.weights, wiring.gradients
    weights, nudges = allocate(2, rows, own.shape[1])
    forward = [_draw_normal(weights, nudges, own, weights.size, wiring.index, wiring.feed.cursor)]
    if gradients is None:
        return Drawn(weights, None, forward)
    return Drawn(
        weights,
        gradients[:rows],
        forward,
        [multiply_each(gradients[rows : 2 * rows], gradients[:rows], nudges)],
    )
