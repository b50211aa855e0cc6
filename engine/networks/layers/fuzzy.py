"""Fuzzy rules with Gaussian memberships, as in ANFIS (Jang, 1993).

A rule has a centre c and a width σ for each input. Its strength is the product of its memberships,
and it gives out its share of all the strengths. The next layer's weights are the conclusions.

Forward:    z = Σ (x − c)² / 2σ²    y = exp(−z) / Σ exp(−z)
Backward:   δ = y (Σ y ∂L/∂y − ∂L/∂y)    ∂L/∂x = Σ δ (x − c) / σ²
            ∂L/∂c = δ (c − x) / σ²    ∂L/∂(log σ) = −δ (x − c)² / σ²

The parameters are one matrix with a column for each rule: the centres, and then each log σ.
"""

import math
from typing import Literal

import numpy as np
from pydantic import Field

from engine.common import latex
from engine.common.clustering import k_means
from engine.common.onnx_builder import OnnxGraph
from engine.kernels import functions as f
from engine.kernels.compiler import Kernel
from engine.kernels.memory import Array, allocate, padded
from engine.kernels.rows import START
from engine.kernels.vector import LANES, Floats, Ints, lane_sum, larger, load, splat, store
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
from engine.networks.layers.flat_units import FlatUnits
from engine.networks.layers.rbf import precisions
from engine.networks.tensor import Tensor

_TRIES = 4  # of k-means. From a poor one, a rule may never find rows of its own.


@Kernel
def _weigh(
    y: Floats, z: Floats, x: Floats, block: Floats, stride: int, inputs: int, units: int, lanes: int
) -> None:
    for i in range(0, units * lanes, LANES):
        store(z, i, splat(0.0))
    for unit in range(units):
        for i in range(inputs):
            half_precision = 0.5 * f.exp(-2.0 * splat(block[(inputs + i) * stride + unit]))
            for lane in range(0, lanes, LANES):
                at, away = unit * lanes + lane, load(x, i * lanes + lane) - block[i * stride + unit]
                store(z, at, load(z, at) + half_precision * away * away)
    for lane in range(0, lanes, LANES):
        strongest, total = -load(z, lane), splat(0.0)
        for at in range(lane, units * lanes, lanes):
            strongest = larger(strongest, -load(z, at))
        for at in range(lane, units * lanes, lanes):
            store(y, at, f.flush(f.exp(-load(z, at) - strongest), 1e-15))
            total += load(y, at)
        for at in range(lane, units * lanes, lanes):
            store(y, at, load(y, at) / total)


@Kernel
def _weigh_backward(
    dx: Floats,
    gradients: Floats,
    gradient: Floats,
    y: Floats,
    x: Floats,
    block: Floats,
    stride: int,
    inputs: int,
    units: int,
    lanes: int,
    cursor: Ints,
) -> None:
    """Turns ∂L/∂y into δ, in place."""
    for lane in range(0, lanes, LANES):
        mean = splat(0.0)
        for at in range(lane, units * lanes, lanes):
            mean += load(y, at) * load(gradient, at)
        for at in range(lane, units * lanes, lanes):
            store(gradient, at, f.flush(load(y, at) * (mean - load(gradient, at)), 1e-15))
    for i in range(0, inputs * lanes, LANES):
        store(dx, i, splat(0.0))
    for unit in range(units):
        for i in range(inputs):
            centre, width = i * stride + unit, (inputs + i) * stride + unit
            precision, pulls, squeezes = f.exp(-2.0 * splat(block[width])), splat(0.0), splat(0.0)
            for lane in range(0, lanes, LANES):
                away = load(x, i * lanes + lane) - block[centre]
                pull = load(gradient, unit * lanes + lane) * away * precision
                store(dx, i * lanes + lane, load(dx, i * lanes + lane) + pull)
                pulls, squeezes = pulls - pull, squeezes - pull * away
            gradients[centre] = lane_sum(pulls) + (gradients[centre] if cursor[START] else 0)
            gradients[width] = lane_sum(squeezes) + (gradients[width] if cursor[START] else 0)


class Fuzzy(FlatUnits):
    title = "Fuzzy rules"
    formula = "y = Π μ(x) / Σ Π μ(x)"
    help = "Rules such as “if x is low and y is high”, which learn what low and high mean."
    edges, is_common = "centre", False

    kind: Literal["fuzzy"] = "fuzzy"
    units: int = Field(
        6, ge=1, le=256, title="Rules", description="More rules fit better, and are harder to read."
    )
    rate_multiplier: RateMultiplier = 1.0
    frozen: Frozen = False

    def block_shape(self, shape: Shape) -> tuple[int, int]:
        return 2 * math.prod(shape), padded(self.units)

    def named_weights(self, block: Array, shape: Shape) -> LayerWeights:
        centres, widths = np.split(block[:, : self.units].T, 2, axis=1)
        return {"centre": centres, "log_width": widths}

    def starting_weights(self, start: Start) -> LayerWeights:
        """Centres by k-means. With more inputs, wider memberships keep the rules overlapping."""
        points = start.inputs().astype(float)
        tries = (k_means(points, self.units, start.random) for _ in range(_TRIES))
        centres, spreads = min(tries, key=lambda each: each[1].sum())[0], points.std(axis=0)
        widths = 0.5 * math.sqrt(len(spreads)) * spreads.clip(min=0.5 * spreads.mean() or 1.0)
        return {
            "centre": centres.astype(np.float32),
            "log_width": np.tile(np.log(widths), (self.units, 1)).astype(np.float32),
        }

    def plan(self, x: Tensor, wiring: Wiring) -> Plan:
        feed, block, gradients = wiring.feed, wiring.weights, wiring.gradients
        y = Tensor((self.units,), feed.lanes, with_gradient=gradients is not None)
        z = allocate(self.units, feed.lanes)
        shared = x.values, block, block.shape[1], x.size, self.units, feed.lanes
        forward = [_weigh(y.values, z, *shared)]
        if gradients is None:
            return Plan(y, forward, sums=z)
        dx = x.gradient if x.has_gradient else allocate(x.size, feed.lanes)
        back = _weigh_backward(dx, gradients, y.gradient, y.values, *shared, feed.cursor)
        return Plan(y, forward, [back], z)

    def to_pytorch(self, name: str, shape: Shape) -> tuple[str, list[str]]:
        zeros = f"torch.zeros({self.units}, {math.prod(shape)})"
        lines = [
            f"away = (x[:, None] - {name}.centre) / {name}.log_width.exp()",
            "x = torch.softmax(-away.square().sum(2) / 2, 1)",
        ]
        return f"nn.ParameterDict(dict(centre={zeros}, log_width={zeros}))", lines

    def to_onnx(self, graph: OnnxGraph, x: str, weights: LayerWeights, shape: Shape) -> str:
        rows = graph.add("Unsqueeze", x, graph.constant([1], np.int64))
        away = graph.add("Sub", rows, weights["centre"])
        away = graph.add("Mul", away, np.sqrt(precisions(weights)))
        squares = graph.add("ReduceSumSquare", away, graph.constant([2], np.int64), keepdims=0)
        return graph.add("Softmax", graph.add("Mul", squares, -0.5), axis=1)

    def show_forward(self, trace: Trace, unit: int) -> list[str]:
        away = trace.x - trace.weights["centre"][unit]
        terms = latex.dot(np.square(away), precisions(trace.weights)[unit] / 2)
        return [
            rf"z = \sum (x - c)^2 / 2 \sigma^2 = {terms} = {latex.value(trace.z[unit])}",
            rf"y = \exp(-z) / \sum \exp(-z) = {latex.value(trace.y[unit])}",
        ]

    def show_input_gradient(self, trace: Trace, index: int) -> str:
        away = trace.x[index] - trace.weights["centre"][:, index]
        pulls = away * precisions(trace.weights)[:, index]
        return rf"\sum \delta (x - c) / \sigma^2 = {latex.dot(trace.dz, pulls)}"

    def show_weight_gradient(
        self, trace: Trace, name: str, index: tuple[int, ...]
    ) -> tuple[str, str]:
        delta, away = trace.dz[index[0]], trace.weights["centre"][index] - trace.x[index[1]]
        pull = away * precisions(trace.weights)[index]
        if name == "log_width":
            working = latex.product(-delta, away * pull)
            return r"\log \sigma", rf"-\delta (x - c)^2 / \sigma^2 = {working}"
        return "c", rf"\delta (c - x) / \sigma^2 = {latex.product(delta, pull)}"
