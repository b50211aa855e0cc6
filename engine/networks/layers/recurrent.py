"""What recurrent layers share: the same weights at every step, and backpropagation through time.

Forward, step by step:      z = Wᵢ x + bᵢ + Wₕ h + bₕ, from which the cell makes the next h
Backward, last step first:  ∂L/∂x = Wᵢᵀ δ    ∂L/∂h = Wₕᵀ δ    ∂L/∂Wᵢ += δ xᵀ    ∂L/∂Wₕ += δ hᵀ

The parameters are one matrix with the rows bᵢ, Wᵢᵀ, Wₕᵀ and bₕ, and a column for each unit of each
gate. Each step's inputs are stacked to match, as 1, x, h and 1.
"""

import math
from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from engine.common import latex
from engine.common.onnx_builder import OnnxGraph
from engine.common.shapes import SEQUENCE, Indices, Shape, numbered
from engine.kernels.compiler import Kernel, Step
from engine.kernels.matrices import clear, copy_rows, transpose
from engine.kernels.memory import Array, allocate, padded
from engine.kernels.products import ALWAYS, product
from engine.kernels.rows import START
from engine.networks.initialisers import INITIALISERS
from engine.networks.layers.activated import FLAT_DERIVATIVE
from engine.networks.layers.base import (
    Frozen,
    Layer,
    LayerWeights,
    Plan,
    RateMultiplier,
    Start,
    Trace,
    Wiring,
)
from engine.networks.tensor import Tensor

MAX_STEPS = 2000

SMALLEST_GRADIENT = 1e-24  # What fades further would turn into denormals, which are slow.


class Recurrent(Layer):
    """A cell's kernels take these, each for one step, and then the size of h:

    forward:    z (which becomes the gates), h before, h after, c before, c after
    backward:   δ for the input's sums and for h's, ∂L/∂h from the layer above, ∂L/∂h from the step
                after, a carry of its own, and then what forward took. It adds up all of ∂L/∂h.
    """

    main_setting, edges = "units", "weight_ih"
    takes, ends_sequence, most_lanes = (SEQUENCE,), True, 32
    gates: ClassVar[tuple[str, ...]]  # in PyTorch's order
    cell: ClassVar[tuple[Kernel, Kernel]]
    keeps_sums_apart: ClassVar[bool] = False  # Then z is the input's sums followed by h's.
    keeping_gate: ClassVar[int | None] = None  # the one that holds on to the past
    onnx: ClassVar[tuple[tuple[int, ...], dict[str, Any]]]  # ONNX's order of the gates, and options

    units: int = Field(
        16, ge=1, le=1024, title="Neurons", description="The size of its memory, the hidden state."
    )
    rate_multiplier: RateMultiplier = 1.0
    frozen: Frozen = False

    @property
    def width(self) -> int:
        return len(self.gates) * self.units

    def refusal(self, shape: Shape) -> str:
        if len(shape) == SEQUENCE and shape[1] > MAX_STEPS:
            return f"{self.title} takes at most {MAX_STEPS:,} steps. Pool the sequence first."
        return super().refusal(shape)

    def output_shape(self, shape: Shape) -> Shape:
        return self.units, shape[1]

    def inner_values(self, shape: Shape) -> int:
        return self.width * shape[1]

    def block_shape(self, shape: Shape) -> tuple[int, int]:
        return shape[0] + self.units + 2, padded(self.width)

    def named_weights(self, block: Array, shape: Shape) -> LayerWeights:
        rows, first_h = block[:, : self.width], 1 + shape[0]
        return {
            "weight_ih": rows[1:first_h].T,
            "weight_hh": rows[first_h:-1].T,
            "bias_ih": rows[0],
            "bias_hh": rows[-1],
        }

    def penalised(self, block: Array) -> Array:
        return block[1:-1]

    def bias_rows(self, block: Array) -> Array:
        return block[:: len(block) - 1]

    def reach(self, shape: Shape, low: Indices, high: Indices) -> tuple[Indices, Indices]:
        return 0 * low, high

    def by_unit(self, values: Array, shape: Shape) -> Array:
        return np.moveaxis(values.reshape(len(self.gates), self.units, -1), 0, -1)

    def starting_weights(self, start: Start) -> LayerWeights:
        """Random weights. "auto" gives memories of all lengths, as Tallec and Ollivier propose."""
        (channels, steps), random = start.shape, start.random
        bias = np.zeros((len(self.gates), self.units))
        if start.init == "auto":
            from_x = INITIALISERS["lecun"].draw(random, self.width, channels)
            from_h = random.uniform(-1, 1, (self.width, self.units)) / math.sqrt(self.units)
            if self.keeping_gate is not None:
                bias[self.keeping_gate] = np.log(random.uniform(1, max(steps, 2), self.units))
                bias[0] -= bias[self.keeping_gate] * (self.gates[0] == "input")
        else:
            from_x, from_h = (
                INITIALISERS[start.init].draw(random, self.width, n) for n in (channels, self.units)
            )
        drawn = {
            "weight_ih": from_x,
            "weight_hh": from_h,
            "bias_ih": bias.ravel(),
            "bias_hh": np.zeros(self.width),
        }
        return {name: values.astype(np.float32) for name, values in drawn.items()}

    def is_flat(self, z: Array, y: Array) -> NDArray[np.bool_]:
        return 1 - y * y < FLAT_DERIVATIVE

    def plan(self, x: Tensor, wiring: Wiring) -> Plan:
        unrolled = _Unrolled(self, x, wiring)
        backward = [] if wiring.gradients is None else list(unrolled.backward(wiring.gradients))
        gates = unrolled.z[:, 0].reshape(x.shape[1], len(self.gates), self.units, -1)
        inner = {"hidden state": unrolled.h[1:], "gradient": unrolled.dh}
        if len(self.gates) > 1:
            inner |= {f"{name} gate": gates[:, n] for n, name in enumerate(self.gates)}
        if "forget" in self.gates:
            inner["cell state"] = unrolled.c[1:]
        return Plan(unrolled.y, list(unrolled.forward()), backward, unrolled.y.values, inner)

    def to_pytorch(self, name: str, shape: Shape) -> tuple[str, list[str]]:
        module = f"nn.{self.title}({shape[0]}, {self.units}, batch_first=True)"
        return module, [f"x = {name}(x.mT)[0].mT"]

    def to_onnx(self, graph: OnnxGraph, x: str, weights: LayerWeights, shape: Shape) -> str:
        order, options = self.onnx
        w, r, *biases = (
            values.reshape(len(order), self.units, -1)[list(order)].reshape(1, self.width, -1)
            for values in weights.values()
        )
        steps_first, b = graph.add("Transpose", x, perm=[2, 0, 1]), np.hstack(biases)[..., 0]
        states = graph.add(self.title, steps_first, w, r, b, hidden_size=self.units, **options)
        return graph.add(
            "Transpose", graph.add("Squeeze", states, graph.constant([1], np.int64)), perm=[1, 2, 0]
        )

    def show_forward(self, trace: Trace, unit: int) -> list[str]:
        steps = len(trace.y) // self.units
        unit, step = unit // steps, unit % steps - steps
        now = {name: values[step, unit] for name, values in trace.inner.items()}
        before = {
            name: np.append(0, values[:, unit])[step - 1] for name, values in trace.inner.items()
        }
        return self.show_cell(now, before)

    def show_cell(self, now: dict[str, Any], before: dict[str, Any]) -> list[str]:
        """The cell's formulas in LaTeX, from a unit's inner values at this step and the last."""
        raise NotImplementedError

    def show_input_gradient(self, trace: Trace, index: int) -> str:
        return r"\sum w \delta_t \text{ over the gates}"

    def show_weight_gradient(
        self, trace: Trace, name: str, index: tuple[int, ...]
    ) -> tuple[str, str]:
        factor = {"weight_ih": "x_t", "weight_hh": "h_{t-1}"}.get(name, "")
        return (
            "w" if factor else "b",
            rf"\sum_t \delta_t {factor} \text{{ over {trace.shape[1]} steps}}",
        )


def show_state(formula: str, working: str, now: dict[str, Any]) -> str:
    return f"h_t = {formula} = {working} = {latex.value(now['hidden state'])}"


class _Unrolled:
    """A recurrent layer's buffers for every step, each indexed [step, ..., lane]."""

    def __init__(self, layer: Recurrent, x: Tensor, wiring: Wiring) -> None:
        (channels, steps), units, lanes = x.shape, layer.units, wiring.feed.lanes
        self._layer, self._x, self._feed = layer, x, wiring.feed
        self._weights, first_h = wiring.weights[:, : layer.width], 1 + channels
        self._x_rows, self._h_rows = slice(1, first_h), slice(first_h, -1)
        self._parts = (
            [slice(first_h), slice(first_h, None)] if layer.keeps_sums_apart else [slice(None)]
        )
        self._stacks = allocate(steps + 1, len(self._weights), lanes)
        self._stacks[:, [0, -1]] = 1
        self.h, self.c = self._stacks[:, self._h_rows], allocate(steps + 1, units, lanes)
        self.z = allocate(steps, len(self._parts), layer.width, lanes)
        self.y = Tensor(wiring.output_shape, lanes, with_gradient=wiring.gradients is not None)
        self.dh = allocate(steps * self.y.has_gradient, units, lanes)
        self._passed_on = slice(None) if len(self.y.shape) == SEQUENCE else slice(-1, None)

    def forward(self) -> Iterator[Step]:
        x, y, indices = self._x, self.y, numbered(self._stacks.shape[:2])
        stacks = self._stacks.reshape(indices.size, -1)
        yield copy_rows(stacks, indices[:-1, self._x_rows].T, x.values, numbered(x.shape))
        for step, (z, stack) in enumerate(zip(self.z, self._stacks, strict=False)):
            for sums, part in zip(z, self._parts, strict=True):
                yield from product(sums, self._weights[part].T, stack[part])
            yield self._layer.cell[0](*self._cell_arguments(step))
        yield copy_rows(
            y.values, numbered(y.shape), stacks, indices[1:, self._h_rows][self._passed_on].T
        )

    def backward(self, gradients: Array) -> Iterator[Step]:
        x, y, feed, width = self._x, self.y, self._feed, self._layer.width
        steps, units, lanes = self.dh.shape
        later = allocate(2, units, lanes)  # ∂L/∂h from the step after, and the cell's carry
        dx = allocate(steps, x.shape[0], lanes)
        deltas = allocate(len(self._parts), padded(width), lanes)
        dh, delta_rows = self.dh.reshape(-1, lanes), allocate(lanes, padded(width))
        yield from map(clear, (dh, later))
        yield copy_rows(
            dh, numbered((steps, units))[self._passed_on].T, y.gradient, numbered(y.shape)
        )
        for step in reversed(range(steps)):
            yield self._layer.cell[1](
                deltas[0], deltas[-1], self.dh[step], *later, *self._cell_arguments(step)
            )
            if x.has_gradient:
                yield from product(dx[step], self._weights[self._x_rows], deltas[0, :width])
            if step:
                yield from product(later[0], self._weights[self._h_rows], deltas[-1, :width])
            for delta, part in zip(deltas, self._parts, strict=True):
                yield transpose(delta_rows, delta)
                yield from product(
                    gradients[part],
                    self._stacks[step, part, : feed.rows],
                    delta_rows[: feed.rows],
                    accumulate=ALWAYS if step < steps - 1 else feed.cursor[START:],
                )
        if x.has_gradient:
            yield copy_rows(
                x.gradient, numbered(x.shape), dx.reshape(-1, lanes), numbered(dx.shape[:2]).T
            )

    def _cell_arguments(self, step: int) -> tuple[Any, ...]:
        return self.z[step], *self.h[step : step + 2], *self.c[step : step + 2], self.h[0].size
