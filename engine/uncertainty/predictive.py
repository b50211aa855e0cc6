"""The methods in one form: what each says of some rows, and the networks that it averages."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from engine.common.numerics import Numbers
from engine.heads.gaussians import Gaussians
from engine.heads.objective import Objective
from engine.kernels.memory import Array
from engine.networks.architecture import Weights
from engine.networks.network import Network
from engine.networks.probe import Probe, outputs
from engine.training.setup import Setup
from engine.uncertainty.laplace import Posterior

SAMPLES = 40


@dataclass(frozen=True, eq=False)
class Predictions:
    """What a method says of some rows: `gaussians` for numbers, `chances` for classes."""

    members: Sequence[Array | Numbers] = ()  # each one's outputs
    gaussians: Gaussians | None = None
    chances: Numbers | None = None


class Predictive(Protocol):
    def about(self, x: Array) -> Predictions: ...


@dataclass(frozen=True, eq=False)
class MixturePredictive:
    objective: Objective
    network: Network

    def about(self, x: Array) -> Predictions:
        return Predictions(gaussians=self.objective.head.distribution(outputs(self.network, x)))


@dataclass(frozen=True, eq=False)
class LaplacePredictive:
    posterior: Posterior

    def about(self, x: Array) -> Predictions:
        objective = self.posterior.objective
        if objective.dataset.has_classes:
            return _vote(objective, list(self.posterior.samples(x, 4 * SAMPLES)))
        return Predictions(list(self.posterior.samples(x, SAMPLES)), self.posterior.gaussians(x))


class EnsemblePredictive:
    """Several networks, or one whose dropout or variational weights are drawn several times."""

    def __init__(self, setup: Setup, weights: Sequence[Weights]) -> None:
        self._setup, self._weights = setup, weights

    def about(self, x: Array) -> Predictions:
        objective = self._setup.objective
        members = self._members(x)
        if scaler := objective.dataset.targets.scaler:
            return Predictions(members, Gaussians.around(scaler, members, self._noise()))
        return _vote(objective, members)

    def _members(self, x: Array) -> list[Array]:
        network, is_sampling = Network(self._setup.architecture), len(self._weights) == 1
        probe, found = Probe(network, x, is_sampling=is_sampling), []
        for weights in self._weights:
            network.load(weights)
            found += [probe.outputs(sample) for sample in range(SAMPLES if is_sampling else 1)]
        return found

    def _noise(self) -> Numbers:
        """The variance of each target about the members' average, on the training rows."""
        setup, rows = self._setup, self._setup.training_sample
        errors = (
            np.mean(self._members(setup.dataset.x[rows]), axis=0, dtype=float)
            - setup.dataset.y[rows]
        )
        return np.asarray(np.square(errors).mean(axis=0))


def _vote(objective: Objective, members: Sequence[Array | Numbers]) -> Predictions:
    answers = objective.head.answers(np.array(members, float).reshape(-1, objective.head.outputs))
    return Predictions(
        members, chances=answers.reshape(len(members), -1, answers.shape[1]).mean(axis=0)
    )
