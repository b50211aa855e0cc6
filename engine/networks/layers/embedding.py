"""The embedding: each step becomes a vector, to which a vector for its position is added.

Forward:    yₜ = W xₜ + b + pₜ
Backward:   ∂L/∂W = Σₜ δₜ xₜᵀ    ∂L/∂b = Σₜ δₜ    ∂L/∂pₜ = δₜ    ∂L/∂xₜ = Wᵀ δₜ

xₜ is a token's one-hot, a series' step or an image's patch. For a token, W xₜ is one column of W,
which is looked up. Sine positions are p[u, t] = sin(t / 10000^(u / units)) for an even unit u, and
the cosine of that for the next. The parameters are one matrix: the learned pₜ, then Wᵀ, then b.
"""

import math
from typing import Literal

import numpy as np
from pydantic import Field

from engine.common import latex
from engine.common.onnx_builder import OnnxGraph
from engine.common.shapes import IMAGE, SEQUENCE, Indices, numbered
from engine.kernels.lookups import add_picked, scatter
from engine.kernels.matrices import clear, copy_rows, sum_each, transpose
from engine.kernels.memory import Array, allocate, padded
from engine.kernels.rows import START, gather
from engine.networks.initialisers import INITIALISERS
from engine.networks.layers import affine
from engine.networks.layers.base import (
    Frozen,
    Layer,
    LayerWeights,
    Plan,
    RateMultiplier,
    Shape,
    Start,
    Trace,
    Wiring,
)
from engine.networks.layers.sliding import Sliding, too_large
from engine.networks.tensor import Tensor
from engine.networks.tokens import ONNX_INPUT, TokenForm

_SLOWEST_WAVE = 10_000
_SPREAD = 0.5  # of the starting vectors


class Embedding(Layer):
    title = "Embedding"
    formula = "y = W x + b + p"
    help = (
        "Gives each token, step of a series or patch of an image a vector, and adds one for its "
        "position."
    )
    main_setting, edges = "units", "weight"
    takes, looks_up, is_common = (SEQUENCE, IMAGE), True, False

    kind: Literal["embedding"] = "embedding"
    units: int = Field(
        32, ge=1, le=1024, title="Width", description="How many numbers stand for each step."
    )
    positions: Literal["learned", "sine", "none"] = Field(
        "learned",
        title="Positions",
        description="What tells the steps apart: a learned vector for each, fixed waves, or "
        "nothing. Attention cannot see the order without them.",
    )
    patch: int = Field(
        4,
        ge=1,
        le=128,
        title="Patch",
        description="An image is cut into squares of so many pixels a side, which become steps.",
    )
    rate_multiplier: RateMultiplier = 1.0
    frozen: Frozen = False

    @property
    def is_linear(self) -> bool:
        return True

    def for_tokens(self, form: TokenForm) -> Layer:
        return TokenEmbedding(**dict(self), form=form)

    def refusal(self, shape: Shape) -> str:
        if len(shape) == IMAGE:
            return too_large(self._patches(shape), "Lower its patch.")
        return super().refusal(shape)

    def output_shape(self, shape: Shape) -> Shape:
        return self.units, self._as_steps(shape)[1]

    def work(self, shape: Shape) -> int:
        return self.units * math.prod(self._as_steps(shape))

    def position_count(self, shape: Shape) -> int:
        return self._as_steps(shape)[1]

    def block_shape(self, shape: Shape) -> tuple[int, int]:
        return self._learned(shape) + self._as_steps(shape)[0] + 1, padded(self.units)

    def named_weights(self, block: Array, shape: Shape) -> LayerWeights:
        """`weight` is [unit, input], so a symbol's vector is a column. So is a position's."""
        learned, rows = self._learned(shape), block[:, : self.units]
        named = {"weight": rows[learned:-1].T, "bias": rows[-1]}
        return named | {"position_weight": rows[:learned].T} if learned else named

    def penalised(self, block: Array) -> Array:
        return block[:-1]

    def bias_rows(self, block: Array) -> Array:
        return block[-1:]

    def by_unit(self, values: Array, shape: Shape) -> Array:
        if values.shape[1:] == self._as_steps(shape)[:1]:
            return super().by_unit(values, shape)
        return values.reshape(self.units, -1, 1)

    def starting_weights(self, start: Start) -> LayerWeights:
        inputs, learned = self._as_steps(start.shape)[0], self._learned(start.shape)
        if start.init == "auto":
            spread = _SPREAD / math.sqrt(self.active_inputs(start.shape))
            weight = start.random.normal(0, spread, (self.units, inputs))
        else:
            weight = INITIALISERS[start.init].draw(start.random, self.units, inputs)
        drawn = {"weight": weight, "bias": np.zeros(self.units)}
        if learned:
            spread = 0 if start.init == "zeros" else _SPREAD
            drawn["position_weight"] = start.random.normal(0, spread, (self.units, learned))
        return {name: values.astype(np.float32) for name, values in drawn.items()}

    def active_inputs(self, shape: Shape) -> int:
        """How many of a step's inputs are other than zero."""
        return self._as_steps(shape)[0]

    def reach(self, shape: Shape, low: Indices, high: Indices) -> tuple[Indices, Indices]:
        if len(shape) == SEQUENCE:
            return low, high
        patches = self._patches(shape)
        first, last = (np.array(divmod(int(step[0]), patches.steps[1])) for step in (low, high))
        if first[0] < last[0]:
            first[1], last[1] = 0, patches.steps[1] - 1
        return patches.reach(first, last)

    def plan(self, x: Tensor, wiring: Wiring) -> Plan:
        """What is looked up is summed with a row for each step and lane, and then transposed."""
        feed, tokens, learned = wiring.feed, wiring.tokens, self._learned(x.shape)
        block, gradients = wiring.weights, wiring.gradients
        output = Tensor(wiring.output_shape, feed.lanes, with_gradient=gradients is not None)
        plan = Plan(output, sums=output.values)
        y, steps = output.each_position(), np.arange(wiring.output_shape[1], dtype=np.int64)
        positions = tokens.positions if tokens else steps.repeat(feed.lanes)
        lookups = [(slice(learned), positions)] if learned else []
        is_one_hot = tokens is not None and x.values is tokens.one_hot and not x.has_gradient
        if tokens and is_one_hot:
            lookups += [(slice(learned, -1), tokens.symbols), (slice(-1, None), 0 * positions)]

        rows = allocate(y.lanes, block.shape[1])
        plan.forward.append(clear(rows))
        plan.forward.extend(add_picked(rows, block[part], picks) for part, picks in lookups)
        if self.positions == "sine":
            waves = allocate(self.position_count(x.shape), block.shape[1])
            waves[:, : self.units] = self._waves(x.shape).T
            plan.forward.append(add_picked(rows, waves, positions))
        plan.forward.append(gather(y.values, rows, np.arange(y.lanes, dtype=np.int64)))
        if gradients is not None:
            plan.backward.append(transpose(rows, y.padded_gradient))
            plan.backward.extend(
                scatter(gradients[part], rows, picks, feed.cursor[START:])
                for part, picks in lookups
            )
        if not is_one_hot:
            self._add_projection(plan, x, wiring)
        return plan

    def _add_projection(self, plan: Plan, x: Tensor, wiring: Wiring) -> None:
        """Extend the plan by W x + b, for an x that cannot be looked up."""
        own, cut = slice(self._learned(x.shape), None), self._plan_patches(x)
        steps, y = cut.output.each_position(), plan.output.each_position()
        block, z = wiring.weights[own], allocate(*y.values.shape)
        plan.forward.extend([*cut.forward, *affine.plan_sums(z, block, steps)])
        plan.forward.extend(sum_each(y.values, [y.values, z]))
        if wiring.gradients is not None:
            backward = affine.plan_gradients(wiring.gradients[own], block, steps, y, wiring.feed)
            plan.backward.extend([*backward, *cut.backward])

    def _plan_patches(self, x: Tensor) -> Plan:
        if len(x.shape) == SEQUENCE:
            return Plan(x)
        cut = Tensor(self._as_steps(x.shape), x.lanes, with_gradient=x.has_gradient)
        pixels, own = self._sources(x.shape), numbered(cut.shape)
        backward = [copy_rows(x.gradient, pixels, cut.gradient, own)] if x.has_gradient else []
        return Plan(cut, [copy_rows(cut.values, own, x.values, pixels)], backward)

    def to_pytorch(self, name: str, shape: Shape) -> tuple[str, list[str]]:
        named = self.named_weights(np.empty(self.block_shape(shape), np.float32), shape)
        sizes = ", ".join(f'"{key}": torch.empty({[*each.shape]})' for key, each in named.items())
        lines = [f"x = F.unfold(x, {self.patch}, stride={self.patch})"] if shape[2:] else []
        lines.append(f"x = F.linear(x.mT, {name}.weight, {name}.bias).mT")
        if self.positions == "learned":
            lines.append(f"x = x + {self.placed_in_pytorch(f'{name}.position_weight')}")
        elif self.positions == "sine":
            count, pace = self.position_count(shape), f"(u // 2 * 2 / {self.units})"
            lines += [
                f"u, t = torch.arange({self.units})[:, None], torch.arange({count})",
                f"waves = torch.sin(t / {_SLOWEST_WAVE} ** {pace} + u % 2 * math.pi / 2)",
                f"x = x + {self.placed_in_pytorch('waves')}",
            ]
        return f"nn.ParameterDict({{{sizes}}})", lines

    def placed_in_pytorch(self, table: str) -> str:
        """The code for each step's column of the table of positions."""
        return table

    def to_onnx(self, graph: OnnxGraph, x: str, weights: LayerWeights, shape: Shape) -> str:
        weight, bias = weights["weight"], weights["bias"]
        if x == ONNX_INPUT:
            y = graph.add("Transpose", graph.add("Gather", weight.T + bias, x), perm=[0, 2, 1])
        elif len(shape) == SEQUENCE:
            y = graph.add("Conv", x, weight[..., None], bias)
        else:
            filters = weight.reshape(self.units, *self._patches(shape).window)
            y = graph.add("Conv", x, filters, bias, strides=[self.patch] * 2)
            y = graph.add("Reshape", y, graph.constant([0, *self.output_shape(shape)], np.int64))
        if self.positions == "none":
            return y
        table = weights.get("position_weight", self._waves(shape))
        return graph.add("Add", y, self.placed_in_onnx(graph, table))

    def placed_in_onnx(self, graph: OnnxGraph, table: Array) -> str:
        return graph.constant(table)

    def show_forward(self, trace: Trace, unit: int) -> list[str]:
        x = trace.x[self._sources(trace.shape)]
        row, step = divmod(unit, x.shape[1])
        weights, bias = trace.weights["weight"][row], trace.weights["bias"][row]
        active = np.flatnonzero(x[:, step]) if x[:, step].any() else [0]
        working = f"{latex.dot(weights[active], x[active, step])} + {latex.factor(bias)}"
        y = latex.value(trace.y[unit])
        if self.positions == "none":
            return [rf"y = \sum w x + b = {working} = {y}"]
        p = latex.factor(trace.y[unit] - weights @ x[:, step] - bias)
        return [rf"y = \sum w x + b + p = {working} + {p} = {y}"]

    def show_input_gradient(self, trace: Trace, index: int) -> str:
        inputs, steps = np.nonzero(self._sources(trace.shape) == index)
        if not len(steps):
            return r"\text{no patch reaches it}"
        delta = trace.dz.reshape(self.units, -1)[:, steps]
        return rf"\sum w \delta = {latex.dot(trace.weights['weight'][:, inputs], delta)}"

    def show_weight_gradient(
        self, trace: Trace, name: str, index: tuple[int, ...]
    ) -> tuple[str, str]:
        if name == "bias":
            return "b", r"\sum_t \delta_t"
        if name == "position_weight":
            return "p", r"\delta \text{ at that position}"
        delta = trace.dz.reshape(self.units, -1)[index[0]]
        x = trace.x[self._sources(trace.shape)[index[1]]]
        active = np.flatnonzero(x) if x.any() else [0]
        return "w", rf"\sum_t \delta_t x_t = {latex.dot(delta[active], x[active])}"

    def _patches(self, shape: Shape) -> Sliding:
        return Sliding(shape, self.patch, self.patch)

    def _as_steps(self, shape: Shape) -> Shape:
        """The shape of its input as a sequence."""
        if len(shape) == SEQUENCE:
            return shape
        patches = self._patches(shape)
        return math.prod(patches.window), math.prod(patches.steps)

    def _sources(self, shape: Shape) -> Indices:
        """For each input of each step, its index in x."""
        return (
            numbered(shape)
            if len(shape) == SEQUENCE
            else self._patches(shape).windows(numbered(shape)).T
        )

    def _learned(self, shape: Shape) -> int:
        return self.position_count(shape) if self.positions == "learned" else 0

    def _waves(self, shape: Shape) -> Array:
        u, t = np.ogrid[: self.units, : self.position_count(shape)]
        angles = t / _SLOWEST_WAVE ** (u // 2 * 2 / self.units) + u % 2 * math.pi / 2
        return np.asarray(np.sin(angles), np.float32)


class TokenEmbedding(Embedding):
    """An embedding in a text task. Its positions are the form's, however short the rows are."""

    form: TokenForm

    def position_count(self, shape: Shape) -> int:
        return self.form.positions

    def active_inputs(self, shape: Shape) -> int:
        return 1 if shape[0] == self.form.symbols else shape[0]

    def placed_in_pytorch(self, table: str) -> str:
        return f"{table}.T[positions].mT"

    def placed_in_onnx(self, graph: OnnxGraph, table: Array) -> str:
        placed = graph.add("Gather", table.T, self.form.positions_in_onnx(graph))
        return graph.add("Transpose", placed, perm=[0, 2, 1])
