"""A trained network with all that it needs to answer for new rows, and none of its data."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

from engine.common.numerics import Numbers
from engine.data.signature import Signature
from engine.experiments.decision import Decision
from engine.experiments.experiment import Experiment
from engine.heads.choosing import choose_head
from engine.heads.head import Head
from engine.kernels.memory import Array
from engine.networks.network import Architecture, Network, Weights
from engine.networks.probe import outputs
from engine.training.run import Run


@dataclass(frozen=True, eq=False)
class NetworkModel:
    experiment: Experiment
    signature: Signature
    weights: Weights
    origin: str  # such as "the best weights (epoch 40)"

    @classmethod
    def of(cls, run: Run) -> Self:
        """The run's model, with the weights that are in use."""
        return cls(run.experiment, run.dataset.signature, run.weights(), run.describe_weights())

    @property
    def decision(self) -> Decision:
        return self.experiment.decision.among(self.signature.targets.classes)

    @cached_property
    def head(self) -> Head:
        return choose_head(self.experiment, self.signature.task, self.signature.targets)

    @cached_property
    def architecture(self) -> Architecture:
        return self.head.architecture(self.experiment, self.signature.inputs.network_shape)

    @cached_property
    def network(self) -> Network:
        network = Network(self.architecture)
        network.load(self.weights)
        return network

    def answers(self, x: Array) -> Numbers:
        return self.head.answers(outputs(self.network, x))
