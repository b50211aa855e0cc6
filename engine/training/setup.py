"""An experiment on its data: the head, the architecture and the starting weights that follow."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from engine.classical.method import LiveMethod
from engine.common.errors import InputError
from engine.common.progress import Progress, no_progress
from engine.data.dataset import Dataset
from engine.data.sources import load_table
from engine.data.split import TRAIN
from engine.experiments.completing import completed, has_own_methods, with_junction
from engine.experiments.decision import Decision
from engine.experiments.experiment import Experiment
from engine.heads.choosing import as_head, choose_ends
from engine.heads.ends import Ends
from engine.heads.head import Head
from engine.heads.objective import Objective
from engine.kernels.memory import Array
from engine.kernels.rows import Rows
from engine.networks.architecture import Architecture, Weights
from engine.networks.blocks import key_of
from engine.networks.layers.base import LayerWeights, Start
from engine.networks.network import Network
from engine.networks.optimizers import OPTIMIZERS
from engine.networks.probe import outputs
from engine.worlds.grids import Grid

SAMPLE_ROWS = 512
MAX_BATCH_VALUES = 50_000_000

_MOST_DRAWN = 4096  # rows in a batch that is drawn at random


@dataclass(frozen=True, eq=False)
class Setup:
    experiment: Experiment
    dataset: Dataset

    def __post_init__(self) -> None:
        object.__setattr__(self, "experiment", completed(self.experiment, self.dataset))

    @classmethod
    def load(cls, experiment: Experiment, progress: Progress = no_progress) -> Self:
        dataset = Dataset.prepare(load_table(experiment.data, progress), experiment.data)
        return cls(with_junction(experiment, dataset), dataset)

    def check_method(self) -> None:
        method = self.experiment.method
        if reason := method.refusal(self.dataset):
            raise InputError(f"method.kind: {method.title} {reason}.")

    def check(self) -> None:
        """Refuse settings that are each fine, but do not go together."""
        if self.is_variational and not (
            self.head.loss.is_log_likelihood or self.head.loss.is_squared
        ):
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
    def ends(self) -> Ends:
        if self.experiment.method.brings_network or has_own_methods(self.dataset):
            self.check_method()
        return choose_ends(self.experiment, self.dataset.problem, self.dataset.targets)

    @property
    def predicts(self) -> bool:
        """Whether the model answers for rows, and so has a head."""
        return isinstance(self.ends, Head)

    @cached_property
    def objective(self) -> Objective:
        return Objective.of(as_head(self.ends), self.experiment, self.dataset)

    @cached_property
    def decision(self) -> Decision:
        return self.experiment.decision_for(self.dataset.signature)

    @property
    def head(self) -> Head:
        return self.objective.head

    @cached_property
    def architecture(self) -> Architecture:
        return self.ends.architecture(self.experiment, self.dataset.shape)

    def reads_data(self, index: int) -> bool:
        """Whether the layer's inputs are the data's own, one for one."""
        return not self.ends.input_groups and self.architecture.reads_data(index)

    @property
    def is_live(self) -> bool:
        """Whether the model is the network, rather than one that is fitted in one go."""
        return isinstance(self.experiment.method, LiveMethod)

    @property
    def metric(self) -> str:
        """The score by which runs are ranked."""
        return (self.ends if self.is_live else self.dataset).metric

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
        most = _MOST_DRAWN if self.ends.chooses_batches else self.training_rows
        return min(self.training_rows if takes_all else int(size), most)

    @property
    def epoch_rows(self) -> int:
        return self._epoch_size[0]

    @property
    def batches_per_epoch(self) -> int:
        return self._epoch_size[1]

    @cached_property
    def _epoch_size(self) -> tuple[int, int]:
        return self.ends.epoch_size(self.training_rows, self.batch_size)

    @cached_property
    def training_sample(self) -> Rows:
        """The fixed training rows that views are measured on."""
        return self._sample(SAMPLE_ROWS)

    @cached_property
    def curve_rows(self) -> Rows:
        """Those that the training curve is measured on. They are fewer, as that is every epoch."""
        share = len(self.dataset.rows(TRAIN)) // 8
        return self._sample(min(max(share, SAMPLE_ROWS // 2), SAMPLE_ROWS))

    def _sample(self, count: int) -> Rows:
        if len(rows := self.dataset.rows(TRAIN)) <= SAMPLE_ROWS:
            return rows
        random = np.random.default_rng([self.experiment.data.seed, 2])
        return np.sort(random.choice(rows, count, replace=False))

    def reaching(self, weights: Sequence[LayerWeights]) -> Array:
        """The training sample as it reaches the layer after those that these weights are for."""
        architecture = self.architecture
        x = self.ends.typical_inputs(self.dataset, self.training_sample, architecture)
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
        elif data.builtin is None and not problem.environment:
            target = problem.targets[0] if len(problem.targets) == 1 else problem.targets or None
            inputs = problem.series or (data.inputs if dataset.is_shaped else dataset.input_names)
            shape = None if problem.series else dataset.inputs.shape
            data = data.changed(target=target, inputs=inputs, task=problem.task, shape=shape)
        elif isinstance(grid := problem.world, Grid) and grid.name == "grid":
            data = data.changed(map=grid.rows)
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
            loss=self.head.loss.name if self.predicts else None,
            learning_rate=experiment.training.rate,
        )
        return experiment.changed(data=data, training=training)
