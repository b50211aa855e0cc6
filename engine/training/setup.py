"""An experiment on its data: the head, the architecture and the starting weights that follow."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from engine.common.errors import InputError
from engine.common.progress import Progress, no_progress
from engine.data.dataset import Dataset
from engine.data.sources import load_table
from engine.data.split import TRAIN
from engine.experiments.decision import Decision
from engine.experiments.experiment import Experiment
from engine.experiments.methods import Backpropagation
from engine.heads.head import Head
from engine.heads.objective import Objective
from engine.kernels.memory import Array
from engine.kernels.rows import Rows
from engine.networks.blocks import key_of
from engine.networks.layers.base import LayerWeights, Start
from engine.networks.network import Architecture, Network, Weights
from engine.networks.optimizers import OPTIMIZERS
from engine.networks.probe import outputs

SAMPLE_ROWS = 512
MAX_BATCH_VALUES = 50_000_000


@dataclass(frozen=True, eq=False)
class Setup:
    experiment: Experiment
    dataset: Dataset

    @classmethod
    def load(cls, experiment: Experiment, progress: Progress = no_progress) -> Self:
        return cls(
            experiment, Dataset.prepare(load_table(experiment.data, progress), experiment.data)
        )

    def check(self) -> None:
        """Refuse settings that are each fine, but do not go together."""
        method, loss = self.experiment.method, self.head.loss
        if reason := method.refusal(self.dataset):
            raise InputError(f"method.kind: {method.title} {reason}.")
        if self.is_variational and not (loss.is_log_likelihood or loss.is_squared):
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

    @cached_property
    def decision(self) -> Decision:
        return self.experiment.decision_for(self.dataset.signature)

    @property
    def head(self) -> Head:
        return self.objective.head

    @cached_property
    def architecture(self) -> Architecture:
        return self.head.architecture(self.experiment, self.dataset.shape)

    @property
    def is_live(self) -> bool:
        """Whether the model is the network, rather than one that is fitted in one go."""
        return isinstance(self.experiment.method, Backpropagation)

    @property
    def metric(self) -> str:
        """The score by which runs are ranked."""
        return (self.head if self.is_live else self.dataset).metric

    @property
    def is_variational(self) -> bool:
        return any(layer.spreads for layer in self.architecture.layers)

    @cached_property
    def training_rows(self) -> int:
        return len(self.dataset.rows(TRAIN))

    @property
    def batch_size(self) -> int:
        size = self.experiment.training.batch_size
        takes_all = size == "all" or not OPTIMIZERS[self.experiment.training.optimizer].is_stepwise
        return self.training_rows if takes_all else min(int(size), self.training_rows)

    @cached_property
    def training_sample(self) -> Rows:
        """The fixed training rows that curves and views are measured on."""
        rows = self.dataset.rows(TRAIN)
        if len(rows) <= SAMPLE_ROWS:
            return rows
        random = np.random.default_rng([self.experiment.data.seed, 2])
        return np.sort(random.choice(rows, SAMPLE_ROWS, replace=False))

    def reaching(self, weights: Sequence[LayerWeights]) -> Array:
        """The training sample as it reaches the layer after those that these weights are for."""
        x, architecture = self.dataset.x[self.training_sample], self.architecture
        if not (depth := architecture.graph.sources[len(weights)][0]):
            return x
        earlier = Network(architecture.until(depth))
        earlier.load(tuple(weights[:depth]))
        return outputs(earlier, x)

    def starting_weights(
        self, amend: Callable[[int, LayerWeights], LayerWeights] | None = None
    ) -> Weights:
        """Draw the weights. `amend` may change a layer's, given its index, before the next draw."""
        architecture, experiment = self.architecture, self.experiment
        weights: list[LayerWeights] = []

        for index, (layer, shape) in enumerate(
            zip(architecture.layers, architecture.input_shapes, strict=True)
        ):
            # Layers without parameters are not counted, so adding dropout redraws nothing.
            random = np.random.default_rng([experiment.seed, sum(map(bool, weights))])
            try:
                drawn = layer.starting_weights(
                    Start(shape, experiment.training.init, random, lambda: self.reaching(weights))
                )
            except InputError as error:
                leaves = experiment.unrolled.leaves
                key = "output" if index == len(leaves) else key_of(leaves[index].path)
                raise InputError(f"{key}.{error}") from None
            weights.append(amend(index, drawn) if amend else drawn)
        return tuple(weights)

    def spelled_out(self) -> Experiment:
        """The experiment with every choice that was left open written down."""
        experiment, dataset = self.experiment, self.dataset
        data, problem = experiment.data, dataset.problem
        if form := problem.text:
            data = data.changed(task=problem.task, lines=not form.is_running, tokens=form.tokens)
            data = data.changed(target=form.column, inputs=[form.source]) if form.source else data
        elif data.builtin is None:
            target = problem.targets[0] if len(problem.targets) == 1 else problem.targets or None
            inputs = problem.series or (data.inputs if dataset.is_shaped else dataset.input_names)
            shape = None if problem.series else dataset.inputs.shape
            data = data.changed(target=target, inputs=inputs, task=problem.task, shape=shape)
        rule = dataset.split.rule
        if not problem.made_inputs and (data.file or rule.by != "rows"):
            group = rule.group if rule.by == "group" else data.group
            time = rule.time[0] if rule.by == "time" and rule.time else data.time
            data = data.changed(split_by=rule.by, group=group, time=time)
        data = data.changed(
            window=form.steps if form and form.is_running else problem.window or None
        )
        if framing := problem.framing:
            data = data.changed(group=framing.group or None, time=problem.time or None)
        training = experiment.training.changed(
            loss=self.head.loss.name, learning_rate=experiment.training.rate
        )
        return experiment.changed(data=data, training=training)
