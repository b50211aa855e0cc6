"""Radial basis functions: each unit is a Gaussian bump with a centre c and a width σ.

Forward:    z = |x − c|² / 2σ²    y = exp(−z)
Backward:   δ = −∂L/∂y · y    ∂L/∂x = δ (x − c) / σ² = −∂L/∂c    ∂L/∂(log σ) = −2 δ z

The parameters are one matrix: the centres as columns, with log σ as the last row.
"""

import math
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from engine.common import latex
from engine.common.clustering import k_means
from engine.common.onnx_builder import OnnxGraph
from engine.kernels import functions as f
from engine.kernels.compiler import Kernel
from engine.kernels.memory import Array, allocate, padded
from engine.kernels.rows import START
from engine.kernels.vector import LANES, Floats, Ints, lane_sum, load, splat, store
from engine.networks.layers.activated import FLAT_DERIVATIVE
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


@Kernel
def bump(
    y: Floats, z: Floats, x: Floats, block: Floats, stride: int, inputs: int, units: int, lanes: int
) -> None:
    for unit in range(units):
        precision = f.exp(-2.0 * splat(block[inputs * stride + unit]))
        for lane in range(0, lanes, LANES):
            squares = splat(0.0)
            for i in range(inputs):
                away = load(x, i * lanes + lane) - block[i * stride + unit]
                squares += away * away
            store(z, unit * lanes + lane, 0.5 * precision * squares)
            store(y, unit * lanes + lane, f.flush(f.exp(-0.5 * precision * squares), 1e-20))


@Kernel
def bump_backward(
    dx: Floats,
    gradients: Floats,
    gradient: Floats,
    y: Floats,
    z: Floats,
    x: Floats,
    block: Floats,
    stride: int,
    inputs: int,
    units: int,
    lanes: int,
    cursor: Ints,
) -> None:
    """Turns ∂L/∂y into δ, in place."""
    for i in range(0, inputs * lanes, LANES):
        store(dx, i, splat(0.0))
    for unit in range(units):
        first, width_at = unit * lanes, inputs * stride + unit
        precision, sums = f.exp(-2.0 * splat(block[width_at])), splat(0.0)
        for lane in range(first, first + lanes, LANES):
            store(gradient, lane, -load(gradient, lane) * load(y, lane))
            sums -= 2.0 * load(gradient, lane) * load(z, lane)
        gradients[width_at] = lane_sum(sums) + (gradients[width_at] if cursor[START] else 0)
        for i in range(inputs):
            centre_at, sums = i * stride + unit, splat(0.0)
            for lane in range(0, lanes, LANES):
                away = load(x, i * lanes + lane) - block[centre_at]
                pull = load(gradient, first + lane) * away * precision
                store(dx, i * lanes + lane, load(dx, i * lanes + lane) + pull)
                sums -= pull
            gradients[centre_at] = lane_sum(sums) + (gradients[centre_at] if cursor[START] else 0)


class Rbf(FlatUnits):
    title = "RBF"
    formula = "y = exp(−|x − c|² / 2σ²)"
    help = "Each neuron answers to points near its centre. The centres start from k-means."
    edges = "centre"

    kind: Literal["rbf"] = "rbf"
    units: Units = 8
    rate_multiplier: RateMultiplier = 1.0
    frozen: Frozen = False

    def block_shape(self, shape: Shape) -> tuple[int, int]:
        return math.prod(shape) + 1, padded(self.units)

    def named_weights(self, block: Array, shape: Shape) -> LayerWeights:
        return {"centre": block[:-1, : self.units].T, "log_width": block[-1, : self.units]}

    def starting_weights(self, start: Start) -> LayerWeights:
        """Centres by k-means, and one width: 1.5 times a point's mean distance to its centre."""
        points = start.inputs().astype(float)
        centres, distances = k_means(points, self.units, start.random)
        width = (
            max(1.5 * float(distances.mean()), 0.1 * float(np.linalg.norm(points.std(axis=0))))
            or 1.0
        )
        return {
            "centre": centres.astype(np.float32),
            "log_width": np.full(self.units, math.log(width), np.float32),
        }

    def is_flat(self, z: Array, y: Array) -> NDArray[np.bool_]:
        return y < FLAT_DERIVATIVE

    def plan(self, x: Tensor, wiring: Wiring) -> Plan:
        feed, block, gradients = wiring.feed, wiring.weights, wiring.gradients
        y = Tensor((self.units,), feed.lanes, with_gradient=gradients is not None)
        z = allocate(self.units, feed.lanes)
        shared = y.values, z, x.values, block, block.shape[1], x.size, self.units, feed.lanes
        if gradients is None:
            return Plan(y, [bump(*shared)], sums=z)
        dx = x.gradient if x.has_gradient else allocate(x.size, feed.lanes)
        return Plan(
            y, [bump(*shared)], [bump_backward(dx, gradients, y.gradient, *shared, feed.cursor)], z
        )

    def to_pytorch(self, name: str, shape: Shape) -> tuple[str, list[str]]:
        inputs = math.prod(shape)
        sizes = f"centre=torch.zeros({self.units}, {inputs}), log_width=torch.zeros({self.units})"
        lines = [
            f"squares = (x[:, None] - {name}.centre).square().sum(2)",
            f"x = torch.exp(-squares / (2 * torch.exp(2 * {name}.log_width)))",
        ]
        return f"nn.ParameterDict(dict({sizes}))", lines

    def to_onnx(self, graph: OnnxGraph, x: str, weights: LayerWeights, shape: Shape) -> str:
        away = graph.add(
            "Sub", graph.add("Unsqueeze", x, graph.constant([1], np.int64)), weights["centre"]
        )
        squares = graph.add("ReduceSumSquare", away, graph.constant([2], np.int64), keepdims=0)
        return graph.add("Exp", graph.add("Mul", squares, -0.5 * precisions(weights)))

    def show_forward(self, trace: Trace, unit: int) -> list[str]:
        pairs = zip(trace.x, trace.weights["centre"][unit], strict=True)
        squares = latex.total(f"({latex.factor(x)} - {latex.factor(c)})^2" for x, c in pairs)
        z = latex.value(trace.z[unit])
        twice_variance = latex.factor(2 / precisions(trace.weights)[unit])
        return [
            rf"z = |x - c|^2 / 2 \sigma^2 = ({squares}) / {twice_variance} = {z}",
            rf"y = \exp(-z) = {latex.value(trace.y[unit])}",
        ]

    def show_input_gradient(self, trace: Trace, index: int) -> str:
        pulls = (trace.x[index] - trace.weights["centre"][:, index]) * precisions(trace.weights)
        return rf"\sum \delta (x - c) / \sigma^2 = {latex.dot(trace.dz, pulls)}"

    def show_weight_gradient(
        self, trace: Trace, name: str, index: tuple[int, ...]
    ) -> tuple[str, str]:
        delta = trace.dz[index[0]]
        if name == "log_width":
            return r"\log \sigma", rf"-2 \delta z = {latex.product(-2, delta, trace.z[index])}"
        pull = (trace.weights["centre"][index] - trace.x[index[1]]) * precisions(trace.weights)[
            index[0]
        ]
        return "c", rf"\delta (c - x) / \sigma^2 = {latex.product(delta, pull)}"


def precisions(weights: LayerWeights) -> Array:
    return np.asarray(np.exp((-2 * weights["log_width"]).clip(-80, 80)))
