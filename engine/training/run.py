"""An experiment with its data and its state: what is saved, undone and looked at."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, Self

from engine.common.errors import InputError
from engine.data.dataset import Dataset
from engine.data.split import PART_NAMES, TEST, TRAIN, VALIDATION
from engine.experiments.experiment import Experiment
from engine.heads.scores import Scorer, Scores
from engine.networks.network import Network, Weights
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

    def __post_init__(self) -> None:
        if reason := method_of(self.experiment.training.optimizer).refusal(self.setup):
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
        """Whether training or a hand edit has changed the weights."""
        return self.state.counters.step > 0 or bool(self.state.marks)

    @property
    def epochs_done(self) -> float:
        counters = self.state.counters
        return counters.epoch + counters.position / self.setup.training_rows

    @property
    def which(self) -> Which:
        """The weights that are shown, judged, predicted with and exported."""
        has_choice = self.state.best is not None and self.has_trained
        return (self.shown or self.experiment.training.keep) if has_choice else "last"

    def showing(self, which: Which | None) -> Self:
        return self if which == self.shown else replace(self, shown=which)

    @property
    def best_in_use(self) -> Best | None:
        return self.state.best if self.which == "best" else None

    def weights(self) -> Weights:
        return self.best_in_use.weights if self.best_in_use else self.state.weights

    def describe_weights(self) -> str:
        if not self.has_trained:
            return "untrained weights"
        epoch = self.best_in_use.epoch if self.best_in_use else self.state.counters.epoch
        return f"the {self.which} weights (epoch {epoch:,})"

    def network(self) -> Network:
        network = Network(self.setup.architecture)
        network.load(self.weights())
        return network

    def final_scores(
        self, parts: Iterable[int] = (TRAIN, VALIDATION, TEST)
    ) -> dict[str, Scores | None]:
        scorer = Scorer(self.network(), self.setup.objective)
        return {PART_NAMES[part]: scorer.prepare(self.dataset.rows(part))() for part in parts}
