"""An experiment with its data and its state: what is saved, undone and looked at."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np

from engine.common.errors import InputError
from engine.common.progress import Progress, no_progress
from engine.data.dataset import Dataset
from engine.data.sources import load_table
from engine.data.split import PART_NAMES, TEST, TRAIN, VALIDATION
from engine.experiments.experiment import Experiment
from engine.heads.head import Head
from engine.heads.objective import Objective
from engine.heads.scores import Scorer, Scores
from engine.kernels.memory import Array
from engine.kernels.rows import Rows
from engine.networks.layers.base import LayerWeights, Start
from engine.networks.network import Architecture, Network, Weights
from engine.networks.optimizers import OPTIMIZERS
from engine.networks.probe import outputs
from engine.training.state import Best, State

SAMPLE_ROWS = 512
MAX_PINS = 8  # runs that are kept beside the open one
MAX_LM_PARAMETERS, MAX_LM_ENTRIES = 1000, 10_000_000
MAX_BATCH_VALUES = 50_000_000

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

    def optimizer_refusal(self, optimizer: str) -> str:
        """Why this optimizer cannot train this network, or nothing if it can."""
        architecture = self.architecture
        if OPTIMIZERS[optimizer].update is not None:
            return ""
        if self.head.loss.likelihood != "gaussian":
            return "Levenberg-Marquardt needs a squared loss: mse or half_squared."
        if architecture.needs_whole_batch or any(each.is_random for each in architecture.layers):
            return (
                "Levenberg-Marquardt cannot train with dropout or batch normalisation, or "
                "variationally."
            )
        if self.experiment.training.l1:
            return "Levenberg-Marquardt cannot take an L1 penalty, which has a corner at zero."
        entries = architecture.parameters * self.training_rows * self.head.outputs
        if architecture.parameters > MAX_LM_PARAMETERS or entries > MAX_LM_ENTRIES:
            return (
                f"Levenberg-Marquardt takes at most {MAX_LM_PARAMETERS:,} parameters, and "
                f"{MAX_LM_ENTRIES:,} for parameters × training rows × outputs. Here they are "
                f"{architecture.parameters:,} and {entries:,}."
            )
        return ""

    def check(self) -> None:
        """Refuse settings that are each fine, but do not go together."""
        if reason := self.optimizer_refusal(self.experiment.training.optimizer):
            raise InputError(reason)
        if self.experiment.training.variational and not self.head.loss.likelihood:
            raise InputError(
                "Variational training needs a loss that is a likelihood: cross-entropy, a squared "
                "loss or a mixture."
            )
        if self.architecture.needs_whole_batch:
            if self.batch_size < 2:
                raise InputError(
                    "Batch normalisation needs batches of two rows or more: one row has no spread. "
                    "Raise training.batch_size."
                )
            if self.batch_size * self.architecture.values > MAX_BATCH_VALUES:
                raise InputError(
                    f"With batch normalisation, batch rows × neurons may be {MAX_BATCH_VALUES:,} "
                    "at most. Lower training.batch_size."
                )

    @cached_property
    def objective(self) -> Objective:
        return Objective.of(self.experiment, self.dataset)

    @property
    def head(self) -> Head:
        return self.objective.head

    @cached_property
    def architecture(self) -> Architecture:
        return self.head.architecture(self.experiment, self.dataset.shape)

    @cached_property
    def training_rows(self) -> int:
        return len(self.dataset.rows(TRAIN))

    @property
    def batch_size(self) -> int:
        size = self.experiment.training.batch_size
        takes_all = size == "all" or OPTIMIZERS[self.experiment.training.optimizer].update is None
        return self.training_rows if takes_all else min(int(size), self.training_rows)

    @cached_property
    def training_sample(self) -> Rows:
        """The fixed training rows that curves and views are measured on."""
        rows = self.dataset.rows(TRAIN)
        if len(rows) <= SAMPLE_ROWS:
            return rows
        random = np.random.default_rng([self.experiment.data.seed, 2])
        return np.sort(random.choice(rows, SAMPLE_ROWS, replace=False))

    def starting_weights(
        self, amend: Callable[[int, LayerWeights], LayerWeights] | None = None
    ) -> Weights:
        """`amend` may change each layer's, given its place, before the next layer's are drawn."""
        architecture, experiment = self.architecture, self.experiment
        weights: list[LayerWeights] = []

        def inputs() -> Array:
            x = self.dataset.x[self.training_sample]
            earlier = Network(
                Architecture(architecture.input_shape, architecture.layers[: len(weights)])
            )
            earlier.load(tuple(weights))
            return outputs(earlier, x) if weights else x

        for index, (layer, shape) in enumerate(
            zip(architecture.layers, architecture.shapes, strict=False)
        ):
            # Layers without parameters are not counted, so adding dropout redraws nothing.
            random = np.random.default_rng([experiment.seed, sum(map(bool, weights))])
            try:
                drawn = layer.starting_weights(
                    Start(shape, experiment.training.init, random, inputs)
                )
            except InputError as error:
                key = "output" if index == len(experiment.layers) else f"layers.{index}"
                raise InputError(f"{key}.{error}") from None
            weights.append(amend(index, drawn) if amend else drawn)
        return tuple(weights)

    def start(self) -> "Run":
        return Run(self, State(self.starting_weights()))

    def spelled_out(self) -> Experiment:
        """The experiment with every choice that was left open written down."""
        experiment, dataset = self.experiment, self.dataset
        data, problem = experiment.data, dataset.problem
        if data.builtin is None:
            target = problem.targets[0] if len(problem.targets) == 1 else problem.targets or None
            inputs = problem.series or (data.inputs if dataset.is_shaped else dataset.input_names)
            shape = None if problem.series else dataset.inputs.shape
            data = data.changed(target=target, inputs=inputs, task=problem.task, shape=shape)
        data = data.changed(window=problem.window or None)
        training = experiment.training.changed(
            loss=self.head.loss.name, learning_rate=experiment.training.rate
        )
        return experiment.changed(data=data, training=training)


@dataclass(frozen=True, eq=False)
class Run:
    setup: Setup
    state: State
    shown: Which | None = None  # which weights are in use, if not those that `training.keep` names

    def __post_init__(self) -> None:
        self.setup.check()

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
