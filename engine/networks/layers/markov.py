"""A hidden Markov model as a text network's only layer: the forward algorithm.

Belief:     pₜ ∝ qₜ · B[:, xₜ]    the state at step t, given the tokens so far
Ahead:      qₜ₊₁ = pₜ A           with q₀ = π
Output:     yₜ = log (qₜ₊₁ B)     the chances of the next token

Its parameters are those chances themselves, and Baum-Welch trains them with no gradient. They are
one matrix with a column for each state: π, the rows of A, and then Bᵀ.
"""

from typing import Literal

import numpy as np

from engine.common.onnx_builder import OnnxGraph
from engine.kernels import functions as f
from engine.kernels.compiler import Kernel
from engine.kernels.memory import Array, allocate, padded
from engine.kernels.products import product
from engine.kernels.vector import LANES, Floats, load, splat, store
from engine.networks.layers.base import Layer, LayerWeights, Plan, Shape, Start, Wiring
from engine.networks.tensor import Tensor
from engine.networks.tokens import steps_in_onnx

_LEAST = 1e-30


@Kernel
def _filter(
    ahead: Floats,
    fits: Floats,
    block: Floats,
    stride: int,
    states: int,
    steps: int,
    lanes: int,
    first: int,
) -> None:
    """`fits` has B[:, xₜ], which becomes the belief. The steps before `first` are not seen."""
    size = steps * lanes
    for at in range(0, size, LANES):
        total = splat(_LEAST)
        for i in range(states):
            before = load(ahead, i * size + at - lanes) if at >= lanes else splat(block[i])
            store(fits, i * size + at, before * load(fits, i * size + at))
            total += load(fits, i * size + at)
        for j in range(states):
            chance = splat(0.0)
            for i in range(states):
                chance += load(fits, i * size + at) * block[(1 + i) * stride + j]
            store(ahead, j * size + at, chance / total if at >= first * lanes else splat(block[j]))


@Kernel
def _logarithm(y: Floats, size: int) -> None:
    for i in range(0, size, LANES):
        store(y, i, f.log(load(y, i) + _LEAST))


class Markov(Layer):
    title = "Hidden states"
    formula = "y = log (p A B)"
    help = "Keeps a belief about a hidden state, which gives out each token and then moves on."

    kind: Literal["markov"] = "markov"
    states: int
    first: int  # the first step that is seen. The mark that starts a line is no token of it.

    def work(self, shape: Shape) -> int:
        return self.states * (self.states + 2 * shape[0]) * shape[1]

    def block_shape(self, shape: Shape) -> tuple[int, int]:
        return 1 + self.states + shape[0], padded(self.states)

    def named_weights(self, block: Array, shape: Shape) -> LayerWeights:
        start, transition, emission = np.split(block[:, : self.states], [1, 1 + self.states])
        return {"start": start[0], "transition": transition, "emission": emission.T}

    def starting_weights(self, start: Start) -> LayerWeights:
        """Each state gives out the tokens about as often as the text does, but not quite."""
        states, symbols, random = self.states, start.shape[0], start.random
        counts = 1 + np.bincount(start.inputs().astype(int).ravel(), minlength=symbols)
        counts[: self.first] = 1 + len(start.inputs())  # The mark is also the padding.
        emission = counts * random.gamma(4, size=(states, symbols))
        moves = random.dirichlet(np.full(states, 4.0), states)
        weights = {
            "start": np.full(states, 1 / states),
            # A few states that differ little are slow to part, unless they tend to stay.
            "transition": (np.eye(states) + (states - 1) * moves) / states,
            "emission": emission / emission.sum(axis=1, keepdims=True),
        }
        return {name: values.astype(np.float32) for name, values in weights.items()}

    def plan(self, x: Tensor, wiring: Wiring) -> Plan:
        block, y = wiring.weights, Tensor(x.shape, x.lanes, with_gradient=False)
        emission = self.named_weights(block, x.shape)["emission"]
        given, chances = x.each_position().values, y.each_position().values
        fits, ahead = (allocate(self.states, given.shape[1]) for _ in range(2))
        sizes = block.shape[1], self.states, x.shape[1], x.lanes, self.first
        forward = [*product(fits, emission, given), _filter(ahead, fits, block, *sizes)]
        forward += [*product(chances, emission.T, ahead), _logarithm(chances, chances.size)]
        return Plan(y, forward)

    def to_onnx(self, graph: OnnxGraph, x: str, weights: LayerWeights, shape: Shape) -> str:
        """It is unrolled for the longest row. A shorter one repeats its last token."""
        fits, steps = graph.add("MatMul", weights["emission"], x), steps_in_onnx(graph)
        last, axis = graph.add("ReduceMax", steps), graph.constant([1], np.int64)
        chances, ahead = graph.constant(weights["start"][:, None]), []
        for step in range(shape[1]):
            at = graph.add("Min", last, graph.constant(step, np.int64))
            fit = graph.add("Gather", fits, at, axis=2)
            if step < self.first:
                chances = graph.expression("Add(q, Mul(fit, 0))", q=chances, fit=fit)
            else:
                belief = graph.add("Mul", chances, fit)
                belief = graph.add("Div", belief, graph.add("ReduceSum", belief, axis))
                chances = graph.add("MatMul", weights["transition"].T, belief)
            ahead.append(chances)
        states = graph.add("Gather", graph.add("Concat", *ahead, axis=2), steps, axis=2)
        return graph.add("Log", graph.add("MatMul", weights["emission"].T, states))
