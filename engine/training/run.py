"""An experiment with its data and its state: what is saved, undone and looked at."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self

from engine.analysis.scores import Scorer, Scores
from engine.data.dataset import Dataset
from engine.data.sources import load_table
from engine.data.split import PART_NAMES, TRAIN
from engine.experiment import Experiment
from engine.network import Architecture, Network, Weights
from engine.objective import Objective
from engine.progress import Progress, no_progress
from engine.training.state import Best, State

Which = Literal["best", "last"]


@dataclass(frozen=True, eq=False)
class Setup:
    """What an experiment comes to on a dataset."""

    experiment: Experiment
    dataset: Dataset

    @classmethod
    def load(cls, experiment: Experiment, progress: Progress = no_progress) -> Self:
        return cls(
            experiment, Dataset.prepare(load_table(experiment.data, progress), experiment.data)
        )

    @cached_property
    def objective(self) -> Objective:
        return Objective.of(self.experiment, self.dataset)

    @cached_property
    def architecture(self) -> Architecture:
        layers = (*self.experiment.layers, self.objective.output_layer)
        return Architecture((len(self.dataset.inputs.labels),), layers)

    @cached_property
    def training_rows(self) -> int:
        return len(self.dataset.rows(TRAIN))

    @property
    def batch_size(self) -> int:
        size = self.experiment.training.batch_size
        return self.training_rows if size == "all" else min(size, self.training_rows)

    def starting_weights(self) -> Weights:
        return self.architecture.starting_weights(
            self.experiment.training.init, self.experiment.seed
        )

    def start(self) -> "Run":
        return Run(self, State(self.starting_weights()))

    def spelled_out(self) -> Experiment:
        """The experiment with every choice that was left open written down."""
        experiment, dataset = self.experiment, self.dataset
        data, targets = experiment.data, dataset.targets.names
        if data.builtin is None:
            target = targets[0] if len(targets) == 1 else targets
            data = data.changed(target=target, inputs=dataset.input_names, task=dataset.task)
        training = experiment.training.changed(
            loss=self.objective.loss.name, learning_rate=experiment.training.rate
        )
        return experiment.changed(data=data, training=training)


@dataclass(frozen=True, eq=False)
class Run:
    setup: Setup
    state: State

    @property
    def experiment(self) -> Experiment:
        return self.setup.experiment

    @property
    def dataset(self) -> Dataset:
        return self.setup.dataset

    @property
    def has_trained(self) -> bool:
        return self.state.counters.step > 0

    @property
    def epochs_done(self) -> float:
        counters = self.state.counters
        return counters.epoch + counters.position / self.setup.training_rows

    def weights(self, which: Which | None = None) -> Weights:
        """By default those that the experiment keeps. With no best known, the last are the best."""
        best = self._best_if(which)
        return best.weights if best else self.state.weights

    def describe_weights(self, which: Which | None = None) -> str:
        best = self._best_if(which)
        return f"the best weights (epoch {best.epoch:,})" if best else "the last weights"

    def _best_if(self, which: Which | None) -> Best | None:
        return self.state.best if (which or self.experiment.training.keep) == "best" else None

    def network(self, which: Which | None = None) -> Network:
        network = Network(self.setup.architecture)
        network.load(self.weights(which))
        return network

    def final_scores(self) -> dict[str, Scores | None]:
        scorer = Scorer(self.network(), self.setup.objective)
        return {
            name: scorer.prepare(self.dataset.rows(part))() for part, name in enumerate(PART_NAMES)
        }
