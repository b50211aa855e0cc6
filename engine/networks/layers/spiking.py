"""Leaky integrate-and-fire neurons, run for T steps on a steady current z = W x + b.

Forward:    uₜ = β uₜ₋₁ + z − sₜ₋₁    sₜ = 1 if uₜ > 1, else 0    y = Σ sₜ / T
Backward:   a spike has no slope, so ∂sₜ/∂uₜ is taken to be 1 / (1 + 2 |uₜ − 1|)²

That is a surrogate gradient (Neftci, Mostafa and Zenke, 2019). A neuron has only the one input z,
so ∂y/∂z is carried forward with the steps, and none of them has to be kept.
"""

import math
from typing import Literal

import numpy as np
from pydantic import Field

from engine.common import latex
from engine.common.onnx_builder import FLOAT, OnnxGraph
from engine.kernels import functions as f
from engine.kernels.compiler import Kernel
from engine.kernels.matrices import multiply_each
from engine.kernels.memory import Array, allocate, padded, scalars
from engine.kernels.vector import LANES, Floats, absolute, load, splat, store, where
from engine.networks.initialisers import small_start
from engine.networks.layers import affine
from engine.networks.layers.base import (
    Frozen,
    LayerWeights,
    Plan,
    RateMultiplier,
    Shape,
    Start,
    Trace,
    Wiring,
)
from engine.networks.layers.dense import Units
from engine.networks.layers.flat_units import FlatUnits
from engine.networks.tensor import Tensor

THRESHOLD = 1.0

_RESTING_CURRENT = 0.3  # Most neurons then start out firing now and then.


@Kernel
def _fire(
    y: Floats,
    slope: Floats,
    membranes: Floats,
    z: Floats,
    size: int,
    steps: int,
    stride: int,
    decay: Floats,
) -> None:
    """Each step's membranes are written `stride` after the last's, which may be 0."""
    for i in range(0, size, LANES):
        current = load(z, i)
        u = du = spike = dspike = spikes = dspikes = splat(0.0)
        for step in range(steps):
            u, du = decay[0] * u + current - spike, decay[0] * du + 1.0 - dspike
            away = 1.0 + 2.0 * absolute(u - THRESHOLD)
            spike, dspike = where(u > THRESHOLD, 1.0, 0.0), du / (away * away)
            spikes, dspikes = spikes + spike, dspikes + dspike
            store(membranes, step * stride + i, u)
        store(y, i, spikes / float(steps) + 0.0 * current)  # NaN must get through.
        store(slope, i, f.flush(dspikes / float(steps), 1e-12))


class Spiking(FlatUnits):
    title = "Spiking"
    formula = "u′ = β u + W x + b − s,  s = [u > 1]"
    help = "Neurons that charge up, leak, and fire when full. Each gives out how often it fired."
    edges, is_common = "weight", False

    kind: Literal["spiking"] = "spiking"
    units: Units = 16
    steps: int = Field(
        16,
        ge=1,
        le=200,
        title="Steps",
        description="How long each row is shown for. More steps give finer firing rates.",
    )
    decay: float = Field(
        0.9,
        ge=0,
        le=1,
        title="Decay β",
        description="The share of its charge that a neuron keeps from one step to the next.",
    )
    rate_multiplier: RateMultiplier = 1.0
    frozen: Frozen = False

    def work(self, shape: Shape) -> int:
        return super().work(shape) + 10 * self.steps * self.units

    def block_shape(self, shape: Shape) -> tuple[int, int]:
        return math.prod(shape) + 1, padded(self.units)

    def named_weights(self, block: Array, shape: Shape) -> LayerWeights:
        return {"weight": block[:-1, : self.units].T, "bias": block[-1, : self.units]}

    def penalised(self, block: Array) -> Array:
        return block[:-1]

    def bias_rows(self, block: Array) -> Array:
        return block[-1:]

    def starting_weights(self, start: Start) -> LayerWeights:
        weight = small_start(start.random, self.units, math.prod(start.shape))
        bias = np.full(self.units, _RESTING_CURRENT, np.float32)
        return {"weight": weight.astype(np.float32), "bias": bias}

    def plan(self, x: Tensor, wiring: Wiring) -> Plan:
        feed, block, gradients = wiring.feed, wiring.weights, wiring.gradients
        y = Tensor((self.units,), feed.lanes, with_gradient=gradients is not None)
        z, slope = (allocate(self.units, feed.lanes) for _ in range(2))
        keeps_steps = feed.rows == 1  # as when a view follows one example
        membranes = allocate(self.steps if keeps_steps else 1, *z.shape)
        sizes = z.size, self.steps, z.size * keeps_steps
        fire = _fire(y.values, slope, membranes, z, *sizes, scalars(self.decay))
        backward = []
        if gradients is not None:
            backward.append(multiply_each(y.gradient, y.gradient, slope))
            backward += affine.plan_gradients(gradients, block, x, y, feed)
        forward = [*affine.plan_sums(z, block, x), fire]
        return Plan(y, forward, backward, z, {"membrane": membranes} if keeps_steps else {})

    def to_pytorch(self, name: str, shape: Shape) -> tuple[str, list[str]]:
        lines = [
            f"z, u, spike, x = {name}(x), 0, 0, 0",
            f"for _ in range({self.steps}):",
            f"    u = {self.decay} * u + z - spike",
            "    soft = (u - 1) / (1 + 2 * (u - 1).abs())  # lends the spike its slope",
            "    spike = (u > 1).to(u.dtype) + (soft - soft.detach())",
            f"    x = x + spike / {self.steps}",
        ]
        return f"nn.Linear({math.prod(shape)}, {self.units})", lines

    def to_onnx(self, graph: OnnxGraph, x: str, weights: LayerWeights, shape: Shape) -> str:
        u = z = graph.add("Gemm", x, weights["weight"], weights["bias"], transB=1)
        spikes: list[str] = []
        for _ in range(self.steps):
            if spikes:
                u = graph.expression(
                    f"Sub(Add(Mul(u, {self.decay}), z), s)", u=u, z=z, s=spikes[-1]
                )
            spikes.append(graph.add("Cast", graph.add("Greater", u, THRESHOLD), to=FLOAT))
        return graph.add("Mean", *spikes)

    def show_forward(self, trace: Trace, unit: int) -> list[str]:
        terms = latex.dot(trace.weights["weight"][unit], trace.x)
        bias, z = latex.factor(trace.weights["bias"][unit]), latex.value(trace.z[unit])
        rate = f"{round(trace.y[unit] * self.steps)} / {self.steps} = {latex.value(trace.y[unit])}"
        return [rf"z = \sum w x + b = {terms} + {bias} = {z}", rf"y = \text{{spikes}} / T = {rate}"]

    def show_input_gradient(self, trace: Trace, index: int) -> str:
        return rf"\sum w \delta = {latex.dot(trace.weights['weight'][:, index], trace.dz)}"

    def show_weight_gradient(
        self, trace: Trace, name: str, index: tuple[int, ...]
    ) -> tuple[str, str]:
        if name == "bias":
            return "b", r"\delta"
        return "w", rf"\delta \cdot x = {latex.product(trace.dz[index[0]], trace.x[index[1]])}"
