"""An architecture with its parameters in one block of memory, and the steps that run it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from engine.common.onnx_builder import OnnxGraph
from engine.common.shapes import FLAT
from engine.kernels.compiler import Step
from engine.kernels.matrices import sum_each
from engine.kernels.memory import Array, allocate
from engine.kernels.rows import Feed
from engine.networks.architecture import Architecture, Weights
from engine.networks.graph import Graph
from engine.networks.layers.base import Plan, Wiring
from engine.networks.tensor import Tensor
from engine.networks.tokens import Tokens


@dataclass(frozen=True)
class Passes:
    """The steps that take one chunk of rows through the network, and back."""

    tensors: list[Tensor]  # the input, then each layer's output
    forward: list[Step]
    backward: list[Step]
    plans: list[Plan]  # the same, layer by layer
    joined: list[Tensor]  # for each layer, its inputs as one


class _Forks:
    """Where several layers read a tensor, each writes a gradient of its own, and they are summed.

    So no kernel need know about branches: a backward step always overwrites its input's gradient.
    """

    def __init__(self, graph: Graph, tensors: list[Tensor]) -> None:
        self._graph, self._tensors = graph, tensors
        self._forks: dict[int, list[Tensor]] = {}
        self._unused: dict[int, Iterator[Tensor]] = {}

    def inputs_of(self, index: int) -> list[Tensor]:
        """To be asked for each layer in turn."""
        for depth in self._graph.sources[index]:
            tensor, readers = self._tensors[depth], self._graph.readers[depth]
            if len(readers) > 1 and tensor.has_gradient and depth not in self._forks:
                self._forks[depth] = [tensor.fork() for _ in readers]
                self._unused[depth] = iter(self._forks[depth])
        return [
            next(self._unused[depth]) if depth in self._forks else self._tensors[depth]
            for depth in self._graph.sources[index]
        ]

    def sums_after(self, index: int) -> Iterator[Step]:
        """The sums that are due after this layer's backward steps: a first reader's come last."""
        for depth in dict.fromkeys(self._graph.sources[index]):
            if depth in self._forks and self._graph.readers[depth][0] == index:
                gradients = [fork.gradient for fork in self._forks[depth]]
                yield from sum_each(self._tensors[depth].gradient, gradients)


class Network:
    """An architecture with memory for its weights."""

    def __init__(self, architecture: Architecture, memory: Array | None = None) -> None:
        self.architecture = architecture
        self.memory = allocate(architecture.size) if memory is None else memory

    def fused(self) -> "Network":
        """The network with its layers fused for speed. It shares these weights."""
        return Network(self.architecture.fused, self.memory)

    def shortened(self, steps: int) -> "Network":
        """A text's network for only the first steps of each row. It shares these weights."""
        shape = self.architecture.input_shape[0], steps
        return Network(replace(self.architecture, input_shape=shape), self.memory)

    def load(self, weights: Weights) -> None:
        self.architecture.write(self.memory, weights)

    def plan(
        self,
        x: Array | None,
        feed: Feed,
        gradients: Array | None = None,
        *,
        is_learning: bool = True,
        to_input: bool = False,
        is_sampling: bool = False,
    ) -> Passes:
        """The forward steps for the feed's rows of `x`, and backward ones if given `gradients`.

        With no `x`, the caller fills the input.
        """
        architecture = self.architecture
        tensor = Tensor(architecture.input_shape, feed.lanes, with_gradient=to_input)
        tokens = Tokens(architecture.tokens, tensor.values, feed) if architecture.tokens else None
        fetch = [] if x is None else [tokens.read(x) if tokens else feed.gather(tensor.values, x)]
        if tokens and (architecture.is_watched or architecture.reads_one_hot or to_input):
            fetch += tokens.expand()
        passes = Passes([tensor], fetch, [], [], [])
        forks = _Forks(architecture.graph, passes.tensors)
        weights = architecture.blocks(self.memory)
        gradient_blocks = (
            [None] * len(weights) if gradients is None else architecture.blocks(gradients)
        )
        for index, layer in enumerate(architecture.layers):
            wiring = Wiring(
                feed,
                index,
                architecture.shapes[index + 1],
                architecture.wanted[index],
                weights[index],
                gradient_blocks[index],
                is_learning=is_learning and gradients is not None,
                is_sampling=is_sampling,
                is_watched=architecture.is_watched,
                tokens=tokens,
            )
            joining = layer.plan_joining(forks.inputs_of(index), wiring)
            plan = layer.plan(joining.output, wiring)
            plan = replace(
                plan,
                forward=[*joining.forward, *plan.forward],
                backward=[*plan.backward, *joining.backward, *forks.sums_after(index)],
                inner=joining.inner | plan.inner,
            )
            passes.joined.append(joining.output)
            passes.plans.append(plan)
            passes.tensors.append(plan.output)
            passes.forward.extend(plan.forward)
            passes.backward[:0] = plan.backward
        return passes

    def to_onnx(self, graph: OnnxGraph, x: str) -> str:
        architecture, weights = self.architecture, self.architecture.views(self.memory)
        if architecture.tokens and architecture.reads_one_hot:
            x = architecture.tokens.one_hot_in_onnx(graph)
        values = [x]
        for index, (layer, own) in enumerate(zip(architecture.layers, weights, strict=True)):
            shape, sources = architecture.input_shapes[index], architecture.graph.sources[index]
            x = layer.join_in_onnx(graph, [values[depth] for depth in sources])
            x = graph.add("Flatten", x) if layer.flattens and len(shape) > FLAT else x
            x = layer.to_onnx(graph, x, own, shape)
            if architecture.takes_last_step(index):
                x = graph.add("Gather", x, graph.constant(-1, np.int64), axis=2)
            values.append(x)
        return x
