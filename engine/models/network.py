"""A trained network with all that it needs to answer for new rows, and none of its data."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.common.numerics import Numbers
from engine.common.onnx_builder import OnnxGraph
from engine.heads.choosing import as_head, choose_ends
from engine.heads.ends import Ends
from engine.heads.head import Head, OnnxOutput
from engine.kernels.memory import Array
from engine.models.predictor import Predictor
from engine.networks.architecture import Architecture, Weights
from engine.networks.network import Network
from engine.networks.probe import Probe, Runner, outputs


@dataclass(frozen=True, eq=False)
class NetworkModel(Predictor):
    weights: Weights

    @cached_property
    def ends(self) -> Ends:
        return choose_ends(self.experiment, self.signature.problem, self.signature.targets)

    @property
    def head(self) -> Head:
        return as_head(self.ends)

    @cached_property
    def architecture(self) -> Architecture:
        return self.ends.architecture(self.experiment, self.signature.inputs.network_shape)

    @cached_property
    def network(self) -> Network:
        network = Network(self.architecture)
        network.load(self.weights)
        return network

    def answers(self, x: Array) -> Numbers:
        return self.head.answers(outputs(self.network, x))

    def answerer(self) -> Callable[[Array], Numbers]:
        runner = Runner(self.network)
        return lambda x: self.head.answers(runner.outputs(x))

    def features(self, x: Array, most: int) -> list[Array]:
        depth = len(self.architecture.layers) - 1
        return [Probe(self.network, x, {depth: slice(most)}).run()[depth].T]

    def to_onnx(self, graph: OnnxGraph, x: str) -> dict[str, OnnxOutput]:
        return self.head.to_onnx(graph, self.network.to_onnx(graph, x))

    def has_same_answers(self, other: Predictor) -> bool:
        return (
            isinstance(other, NetworkModel)
            and self.signature is other.signature
            and self.experiment.changed(decision=other.experiment.decision) == other.experiment
            and all(
                np.array_equal(ours[name], theirs[name])
                for ours, theirs in zip(self.weights, other.weights, strict=True)
                for name in ours
            )
        )

    @property
    def gives_probabilities(self) -> bool:
        return self.head.gives_probabilities

    @property
    def gives_distribution(self) -> bool:
        return self.head.gives_distribution

    @property
    def parameters(self) -> int:
        return self.architecture.parameters

    @property
    def work(self) -> int:
        return self.architecture.work
