"""An experiment with its data and its state: what is saved, undone and looked at."""

import functools
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, Self

from engine.common.errors import InputError
from engine.data.dataset import Dataset
from engine.data.split import PART_NAMES, TEST, TRAIN, VALIDATION
from engine.experiments.experiment import Experiment
from engine.experiments.methods import Backpropagation
from engine.heads.grouping import GroupEnds
from engine.heads.scores import Scores
from engine.models.fit import Fit
from engine.models.groups import GroupModel, background_of
from engine.models.network import NetworkModel
from engine.models.predictor import Predictor
from engine.models.scores import scores_of
from engine.networks.architecture import Weights
from engine.networks.network import Network
from engine.training.methods import method_of
from engine.training.setup import Setup
from engine.training.state import Best, State

MAX_PINS = 8  # runs that are kept beside the open one

Which = Literal["best", "last"]


@dataclass(frozen=True, eq=False)
class Run:
    setup: Setup
    state: State
    shown: Which | None = None  # which weights are in use, if not those that `training.keep` names
    fit: Fit | None = None  # of a method that is fitted in one go. The network then waits.
    final_fit: Fit | None = None  # on all the rows

    def __post_init__(self) -> None:
        self.setup.check_method()
        if reason := method_of(self.experiment).refusal(self.setup):
            raise InputError(reason)
        self.setup.check()

    @classmethod
    def start(cls, setup: Setup) -> Self:
        """An untrained run, with the starting weights."""
        return cls(setup, State(setup.starting_weights()))

    @property
    def experiment(self) -> Experiment:
        return self.setup.experiment

    @property
    def dataset(self) -> Dataset:
        return self.setup.dataset

    @property
    def has_trained(self) -> bool:
        """Whether it has a fit, or training or a hand edit has changed the weights."""
        return bool(self.fit or self.state.counters.step or self.state.marks)

    @property
    def epochs_done(self) -> float:
        counters = self.state.counters
        return counters.epoch + counters.position / self.setup.epoch_rows

    @property
    def which(self) -> Which:
        """The weights that are shown, judged, predicted with and exported."""
        has_choice = self.state.best is not None and self.has_trained and not self.fit
        return (self.shown or self.experiment.training.keep) if has_choice else "last"

    def showing(self, which: Which | None) -> Self:
        return self if which == self.shown else replace(self, shown=which)

    @property
    def best_in_use(self) -> Best | None:
        return self.state.best if self.which == "best" else None

    def weights(self) -> Weights:
        return self.best_in_use.weights if self.best_in_use else self.state.weights

    def describe_weights(self) -> str:
        if self.fit:
            return self.fit.origin
        if not self.has_trained:
            return "untrained weights"
        epoch = self.best_in_use.epoch if self.best_in_use else self.state.counters.epoch
        return f"the {self.which} weights (epoch {epoch:,})"

    def network(self) -> Network:
        network = Network(self.setup.architecture)
        network.load(self.weights())
        return network

    def model(self) -> Predictor:
        """The model that is judged: the fit, or else the network with the weights in use."""
        return replace(self.fit, experiment=self.experiment) if self.fit else self.network_model()

    def final_model(self) -> Predictor:
        """The model that predicts for new rows, and is exported."""
        final = self.final_fit
        return replace(final, experiment=self.experiment) if final else self.model()

    def back_to_network(self) -> "Run":
        setup = Setup(self.experiment.changed(method=Backpropagation()), self.dataset)
        return Run(setup, self.state, self.shown)

    def network_model(self) -> NetworkModel:
        assert self.setup.is_live, "The method has not been fitted."
        about = self.experiment, self.dataset.signature, self.describe_weights(), self.weights()
        if isinstance(self.setup.ends, GroupEnds):
            return GroupModel(*about, functools.partial(background_of, self.dataset))
        return NetworkModel(*about)

    def final_scores(
        self, parts: Iterable[int] = (TRAIN, VALIDATION, TEST)
    ) -> dict[str, Scores | None]:
        if fit := self.fit:
            return {
                PART_NAMES[p]: scores_of(fit, self.dataset, self.dataset.rows(p)) for p in parts
            }
        return method_of(self.experiment).scores(self.setup, self.network(), self.state, parts)
