"""Multi-head self-attention. Each head has d of the channels, and for steps i and j:

Forward:    q, k, v = Wᵢ x + bᵢ    sᵢⱼ = qᵢ · kⱼ / √d    aᵢⱼ = softmaxⱼ sᵢⱼ    mᵢ = Σⱼ aᵢⱼ vⱼ
            y = Wₒ m + bₒ, with the heads' m side by side
Backward:   ∂L/∂vⱼ = Σᵢ aᵢⱼ ∂L/∂mᵢ    gᵢⱼ = ∂L/∂mᵢ · vⱼ    eᵢⱼ = aᵢⱼ (gᵢⱼ − Σⱼ aᵢⱼ gᵢⱼ) / √d
            ∂L/∂qᵢ = Σⱼ eᵢⱼ kⱼ    ∂L/∂kⱼ = Σᵢ eᵢⱼ qᵢ

The parameters are those of two dense layers side by side, the projections in and out.

`Plan.inner` has "queries", "keys", "values" and "mixed" (m) as [step, channel, lane], where head h
has the channels from h·d, and "attention" (a) as [head, query's step, key's step, lane]. With a
backward pass, "gradient" is ∂L/∂ of q, k and v, as [step, 3 × channel, lane].
"""

import math
from collections.abc import Iterator
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from engine.common import latex
from engine.common.onnx_builder import OnnxGraph
from engine.common.shapes import SEQUENCE, Indices
from engine.kernels import functions as f
from engine.kernels.compiler import Kernel, Step, inline
from engine.kernels.lane_products import SIDE, Triangle, lane_product
from engine.kernels.memory import Array, allocate, padded, scalars
from engine.kernels.softmax import exponentials
from engine.kernels.vector import LANES, Floats, load, offset, splat, store, where
from engine.networks.initialisers import INITIALISERS, small_start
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
from engine.networks.tensor import Tensor, by_channel
from engine.networks.tokens import TokenForm, is_source_in_onnx, steps_in_onnx

Heads = Annotated[
    int,
    Field(
        ge=1,
        le=64,
        title="Heads",
        description="Each head attends in its own way, with an equal share of the width.",
    ),
]

_HIDDEN = -1e30  # the score of a step that may not be seen
_SMALLEST_WEIGHT = 1e-12  # Smaller ones would make denormals of the gradients, which are slow.


@inline
def _clear_beyond(row: Floats, seen: int, steps: int, lanes: int) -> None:
    """Zero the entries above the diagonal that a product's tiles reach."""
    for j in range(seen, min(seen + SIDE, steps)):
        store(row, j * lanes, splat(0.0))


@Kernel
def _hide_later_targets(
    scores: Floats, pitch: int, steps: int, lanes: int, is_source: Floats
) -> None:
    for i in range(steps):
        row = offset(scores, i * pitch)
        for at in range((i + 1) * lanes, steps * lanes, LANES):
            store(row, at, where(load(is_source, at) > 0.0, load(row, at), _HIDDEN))


@Kernel
def _softmax(a: Floats, pitch: int, steps: int, lanes: int, is_lower: int, scale: Floats) -> None:
    """Turn q · k into a, in place."""
    for lane in range(0, lanes, LANES):
        for i in range(steps):
            row, seen = offset(a, i * pitch + lane), i + 1 if is_lower else steps
            share = 1.0 / exponentials(row, row, seen, lanes, scale[0])[1]
            for j in range(seen):
                store(row, j * lanes, f.flush(load(row, j * lanes), _SMALLEST_WEIGHT) * share)
            _clear_beyond(row, seen, steps, lanes)


@Kernel
def _softmax_back(
    g: Floats, a: Floats, pitch: int, steps: int, lanes: int, is_lower: int, scale: Floats
) -> None:
    """Turn g into e, in place."""
    factor = scale[0]
    for lane in range(0, lanes, LANES):
        for i in range(steps):
            row, weights = offset(g, i * pitch + lane), offset(a, i * pitch + lane)
            mean, seen = splat(0.0), i + 1 if is_lower else steps
            for j in range(seen):
                mean += load(weights, j * lanes) * load(row, j * lanes)
            for j in range(seen):
                spread = (load(row, j * lanes) - mean) * factor
                store(row, j * lanes, load(weights, j * lanes) * spread)
            _clear_beyond(row, seen, steps, lanes)


class Attention(Layer):
    title = "Attention"
    formula = "y = W softmax(q kᵀ / √d) v"
    help = "Each step asks the others a query, and takes the values of those whose keys match it."
    main_setting, last_weight = "heads", "out_proj.weight"
    takes, most_lanes, is_pictured, is_common = (SEQUENCE,), LANES, True, False

    kind: Literal["attention"] = "attention"
    heads: Heads = 4
    rate_multiplier: RateMultiplier = 1.0
    frozen: Frozen = False
    silenced: tuple[Annotated[int, Field(ge=0)], ...] = Field(
        (), description="Heads whose output is held at zero, counted from 0."
    )

    @property
    def sight(self) -> Literal["all", "earlier", "earlier and source"]:
        """The steps that a step sees. It always sees itself."""
        return "all"

    @property
    def mixes_channels(self) -> bool:
        return True

    @property
    def caption(self) -> str:
        return f"{self.heads} head{'s' if self.heads > 1 else ''}"

    def for_tokens(self, form: TokenForm) -> Layer:
        return CausalAttention(**dict(self), has_source=form.has_source)

    def refusal(self, shape: Shape) -> str:
        if len(shape) > SEQUENCE:
            return f"{super().refusal(shape)} An embedding before it cuts the image into steps."
        if len(shape) == SEQUENCE and shape[0] % self.heads:
            return (
                f"{self.heads} heads cannot share a width of {shape[0]} equally. Change the heads, "
                "or give it an embedding whose width is a multiple of them."
            )
        return super().refusal(shape)

    def work(self, shape: Shape) -> int:
        return super().work(shape) + 2 * math.prod(shape) * shape[1]

    def inner_values(self, shape: Shape) -> int:
        return 4 * math.prod(shape) + self.heads * shape[1] ** 2

    def block_shape(self, shape: Shape) -> tuple[int, int]:
        return shape[0] + 1, padded(3 * shape[0]) + padded(shape[0])

    def named_weights(self, block: Array, shape: Shape) -> LayerWeights:
        into, out = _projections(block)
        into, out = into[:, : 3 * shape[0]], out[:, : shape[0]]
        return {
            "in_proj_weight": into[:-1].T,
            "in_proj_bias": into[-1],
            "out_proj.weight": out[:-1].T,
            "out_proj.bias": out[-1],
        }

    def penalised(self, block: Array) -> Array:
        return block[:-1]

    def bias_rows(self, block: Array) -> Array:
        return block[-1:]

    def by_unit(self, values: Array, shape: Shape) -> Array:
        return np.moveaxis(values.reshape(len(values) // shape[0], shape[0], -1), 0, -1)

    def starting_weights(self, start: Start) -> LayerWeights:
        width = start.shape[0]
        draw = small_start if start.init == "auto" else INITIALISERS[start.init].draw
        drawn = {
            "in_proj_weight": draw(start.random, 3 * width, width),
            "in_proj_bias": np.zeros(3 * width),
            "out_proj.weight": draw(start.random, width, width),
            "out_proj.bias": np.zeros(width),
        }
        return {name: values.astype(np.float32) for name, values in drawn.items()}

    def reach(self, shape: Shape, low: Indices, high: Indices) -> tuple[Indices, Indices]:
        return 0 * low, high if self.sight == "earlier" else np.array(shape[1:]) - 1

    def plan(self, x: Tensor, wiring: Wiring) -> Plan:
        feed, heads = wiring.feed, _Heads(self, x.shape, wiring)
        output = Tensor(x.shape, feed.lanes, with_gradient=wiring.gradients is not None)
        x, projected, mixed, y = (
            each.each_position() for each in (x, heads.projected, heads.mixed, output)
        )
        into, out = _projections(wiring.weights)
        forward = [
            *affine.plan_sums(projected.values, into, x),
            *heads.forward(),
            *affine.plan_sums(y.values, out, mixed),
        ]
        backward = []
        if wiring.gradients is not None:
            into_gradients, out_gradients = _projections(wiring.gradients)
            backward = [
                *affine.plan_gradients(out_gradients, out, mixed, y, feed),
                *heads.backward(),
                *affine.plan_gradients(into_gradients, into, x, projected, feed),
            ]
        return Plan(output, forward, backward, output.values, heads.inner())

    def to_pytorch(self, name: str, shape: Shape) -> tuple[str, list[str]]:
        lines = [
            f"z = F.linear(x.mT, {name}.in_proj_weight, {name}.in_proj_bias)",
            f"q, k, v = z.unflatten(2, (3, {self.heads}, -1)).permute(2, 0, 3, 1, 4)",
        ]
        mask = {
            "all": "",
            "earlier": ", is_causal=True",
            "earlier and source": ", (steps <= steps[:, None]) | is_source[:, None, None]",
        }[self.sight]
        lines.append(f"z = F.scaled_dot_product_attention(q, k, v{mask})")
        if self.silenced:
            lines.append(f"z = z * torch.tensor({self._heard.tolist()})  # silenced heads")
        lines.append(f"x = {name}.out_proj(z.transpose(1, 2).flatten(2)).mT")
        return f"nn.MultiheadAttention({shape[0]}, {self.heads})", lines

    def to_onnx(self, graph: OnnxGraph, x: str, weights: LayerWeights, shape: Shape) -> str:
        def reshaped(values: str, *sides: int) -> str:
            return graph.add("Reshape", values, graph.constant([0, *sides, -1], np.int64))

        w_in, b_in, w_out, b_out = weights.values()
        depth = shape[0] // self.heads
        q, k, v = (  # [row, head, channel, step]
            reshaped(graph.add("Conv", x, w[..., None], b), self.heads, depth)
            for w, b in zip(np.split(w_in, 3), np.split(b_in, 3), strict=True)
        )
        scores = graph.add("MatMul", graph.add("Transpose", k, perm=[0, 1, 3, 2]), q)
        scores = graph.add("Div", scores, math.sqrt(depth))  # [row, head, key, query]
        if self.sight != "all":
            steps = steps_in_onnx(graph)
            keys = graph.add("Unsqueeze", steps, graph.constant([1], np.int64))
            is_seen = graph.add("LessOrEqual", keys, steps)
            if self.sight == "earlier and source":
                axes = graph.constant([1, 3], np.int64)
                is_source = graph.add("Unsqueeze", is_source_in_onnx(graph), axes)
                is_seen = graph.add("Or", is_seen, is_source)
            scores = graph.add("Where", is_seen, scores, _HIDDEN)
        mixed = graph.add("MatMul", v, graph.add("Softmax", scores, axis=2))
        mixed = graph.add("Mul", mixed, self._heard) if self.silenced else mixed
        return graph.add("Conv", reshaped(mixed, shape[0]), w_out[..., None], b_out)

    def show_forward(self, trace: Trace, unit: int) -> list[str]:
        """The unit's own channel of q, k, v and m, with the step j that it attends to most."""
        (channel, i), depth = divmod(unit, trace.shape[1]), trace.shape[0] // self.heads
        head, x = channel // depth, trace.x.reshape(trace.shape)
        own, a = slice(head * depth, (head + 1) * depth), trace.inner["attention"][head, i]
        q, k, v, m = (trace.inner[name] for name in ("queries", "keys", "values", "mixed"))
        w_in, b_in, w_out, b_out = trace.weights.values()
        j, seen = int(a.argmax()), np.flatnonzero(a) if a.any() else [i]

        def projection(name: str, part: int, values: Array, step: int) -> str:
            row = part * trace.shape[0] + channel
            working = f"{latex.dot(w_in[row], x[:, step])} + {latex.factor(b_in[row])}"
            found = latex.value(values[step, channel], 4)
            return rf"{name}_{{{step + 1}}} = \sum w x + b = {working} = {found}"

        pair, scores = f"_{{{i + 1},{j + 1}}}", k[:, own] @ q[i, own] / math.sqrt(depth)
        raised = [f"e^{{{latex.value(score, 4)}}}" for score in scores]
        mixing = rf"\sum_j a_j v_j = {latex.dot(a[seen], v[seen, channel])}"
        return [
            projection("q", 0, q, i),
            projection("k", 1, k, j),
            projection("v", 2, v, j),
            rf"s{pair} = q \cdot k / \sqrt{{d}} = ({latex.dot(q[i, own], k[j, own])})"
            rf" / \sqrt{{{depth}}} = {latex.value(scores[j], 4)}",
            rf"a{pair} = \mathrm{{softmax}}(s) = {raised[j]}"
            f" / ({latex.total(raised[n] for n in seen)}) = {latex.value(a[j], 4)}",
            r"m = 0 \quad \text{(silenced)}"
            if head in self.silenced
            else f"m = {mixing} = {latex.value(m[i, channel], 4)}",
            rf"y = \sum w m + b = {latex.dot(w_out[channel], m[i])}"
            f" + {latex.factor(b_out[channel])} = {latex.value(trace.y[unit])}",
        ]

    @property
    def forward_stages(self) -> dict[str, tuple[int, ...]]:
        return {
            "its query, and the key of the step that it attends to most": (0, 1),
            "their score, and its share after the softmax": (3, 4),
            "that step's value, and the mix of all the values": (2, 5),
            "its output, from the mixes of all the heads": (6,),
        }

    def show_input_gradient(self, trace: Trace, index: int) -> str:
        channel, step = divmod(index, trace.shape[1])
        w, delta = trace.weights["in_proj_weight"][:, channel], trace.inner["gradient"][step]
        return rf"\sum w \delta_q + \sum w \delta_k + \sum w \delta_v = {latex.dot(w, delta)}"

    def show_weight_gradient(
        self, trace: Trace, name: str, index: tuple[int, ...]
    ) -> tuple[str, str]:
        if name.startswith("in_proj"):
            part, factor = "qkv"[index[0] // trace.shape[0]], "x"
            delta, x = trace.inner["gradient"].T, trace.x.reshape(trace.shape)
        else:
            part, factor = "y", "m"
            delta, x = trace.dy.reshape(trace.shape), trace.inner["mixed"].T
        total, own = rf"\sum_t \delta_{{{part},t}}", delta[index[0]]
        if name.endswith("bias"):
            return f"b_{part}", f"{total} = {latex.total(map(latex.factor, own))}"
        return f"w_{part}", f"{total} {factor}_t = {latex.dot(own, x[index[1]])}"

    @property
    def _heard(self) -> Array:
        return np.array([[[head not in self.silenced]] for head in range(self.heads)], np.float32)


class CausalAttention(Attention):
    """Attention in a text task, where a later step would give the answer away."""

    has_source: bool

    @property
    def sight(self) -> Literal["earlier", "earlier and source"]:
        return "earlier and source" if self.has_source else "earlier"


def _projections(block: Array) -> list[Array]:
    return np.hsplit(block, [padded(3 * (len(block) - 1))])


def _inner_tensor(shape: Shape, wiring: Wiring, *, is_private: bool) -> Tensor:
    """Layers share its gradient, unless a view or a silenced head's zeros need it kept."""
    tensor = Tensor(shape, wiring.feed.lanes, with_gradient=wiring.gradients is not None)
    if is_private:
        return tensor
    shared = wiring.feed.scratch(f"gradient of {shape}", tensor.padded_gradient.size)
    return tensor.with_gradient_in(shared)


class _Heads:
    """The buffers and steps between the projections. One head at a time stays in the cache."""

    def __init__(self, layer: Attention, shape: Shape, wiring: Wiring) -> None:
        (width, steps), lanes = shape, wiring.feed.lanes
        self._layer, self._tokens, self._is_lower = layer, wiring.tokens, layer.sight == "earlier"
        self.projected, self.mixed = (
            _inner_tensor(
                (channels, steps), wiring, is_private=wiring.is_watched or bool(layer.silenced)
            )
            for channels in (3 * width, width)
        )
        self._by_head = -1, layer.heads, width // layer.heads, steps, lanes
        pitch = steps | 1  # Rows a power of two apart would share cache sets.
        squares = allocate(layer.heads + 1, steps, pitch, lanes)[:, :, :steps]
        self._a, self._e = squares[:-1], squares[-1]
        self._sizes = pitch * lanes, steps, lanes
        self._scale = scalars(math.sqrt(layer.heads / width))

    def forward(self) -> Iterator[Step]:
        for head, a in enumerate(self._a):
            q, k, v = self._of(head, self.projected.values)
            yield self._product(a, q, k.swapaxes(0, 1), "lower out")
            if self._tokens and not self._is_lower:
                yield _hide_later_targets(a, *self._sizes, self._tokens.is_source)
            yield _softmax(a, *self._sizes, self._is_lower, self._scale)
            if head not in self._layer.silenced:
                yield self._product(self._of(head, self.mixed.values)[0], a, v, "lower a")

    def backward(self) -> Iterator[Step]:
        for head, a in enumerate(self._a):
            if head in self._layer.silenced:
                continue
            (q, k, v), e = self._of(head, self.projected.values), self._e
            dq, dk, dv = self._of(head, self.projected.gradient)
            (dm,) = self._of(head, self.mixed.gradient)
            yield self._product(dv, a.swapaxes(0, 1), dm, "upper a")
            yield self._product(e, dm, v.swapaxes(0, 1), "lower out")
            yield _softmax_back(e, a, *self._sizes, self._is_lower, self._scale)
            yield self._product(dq, e, k, "lower a")
            yield self._product(dk, e.swapaxes(0, 1), q, "upper a")

    def inner(self) -> dict[str, Array]:
        projected, mixed = self.projected, self.mixed
        parts = np.split(by_channel(projected.values, projected.shape), 3)
        found = dict(zip(("queries", "keys", "values"), parts, strict=True))
        found["mixed"] = by_channel(mixed.values, mixed.shape)
        if projected.has_gradient:
            found["gradient"] = by_channel(projected.gradient, projected.shape)
        return {name: each.swapaxes(0, 1) for name, each in found.items()} | {"attention": self._a}

    def _of(self, head: int, values: Array) -> Array:
        """The head's share of each of the stacked parts: [part, step, channel, lane]."""
        return values.reshape(self._by_head)[:, head].swapaxes(1, 2)

    def _product(self, out: Array, a: Array, b: Array, triangle: Triangle) -> Step:
        return lane_product(out, a, b, triangle if self._is_lower else "")
