"""A head with the rows that it is trained towards."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from engine.common.errors import InputError
from engine.data.dataset import Dataset
from engine.data.split import TRAIN
from engine.experiments.experiment import Experiment
from engine.heads.head import ClassWeights, Head
from engine.heads.lengths import RowLengths
from engine.kernels.compiler import Step
from engine.kernels.memory import Array, allocate
from engine.kernels.rows import Feed


@dataclass(frozen=True, eq=False)
class Objective:
    head: Head
    dataset: Dataset
    class_weights: ClassWeights  # empty if all are equal

    @classmethod
    def of(cls, head: Head, experiment: Experiment, dataset: Dataset) -> Self:
        weights = _class_weights(experiment, dataset)
        return cls(head.weighted(weights) if weights else head, dataset, weights)

    @cached_property
    def targets(self) -> Array:
        return self.head.targets(self.dataset.y)

    @cached_property
    def lengths(self) -> RowLengths:
        return self.head.lengths(self.targets)

    @cached_property
    def target_weights(self) -> Array | None:
        """The weight of each row's class: [row, target]. None if all are equal."""
        if not self.class_weights:
            return None
        weights = np.array(self.class_weights, np.float32)
        return np.asarray(weights[np.arange(len(weights)), self.dataset.y.astype(int)])

    @property
    def row_weights(self) -> Array | None:
        """With several targets a row has no one weight, and the head's loss applies them."""
        return self.target_weights if len(self.class_weights) == 1 else None

    def plan_targets(self, feed: Feed) -> tuple[list[Step], Array, Array]:
        """The steps that fetch a chunk's targets and its rows' weights, and where they put them."""
        targets, weights = allocate(self.targets.shape[1], feed.lanes), allocate(1, feed.lanes)
        weights[...] = 1
        steps = [feed.gather(targets, self.targets)]
        if self.row_weights is not None:
            steps.append(feed.gather(weights, self.row_weights))
        return steps, targets, weights


def _class_weights(experiment: Experiment, dataset: Dataset) -> ClassWeights:
    chosen, classes = experiment.training.class_weights, dataset.targets.classes_of(0)
    if chosen == "equal" or not classes:
        return ()
    if isinstance(chosen, tuple):
        if len(chosen) != len(classes):
            raise InputError(
                f"training.class_weights must list {len(classes)} weights, one a class."
            )
        return (chosen,) * len(dataset.targets.names)
    y = dataset.y[dataset.rows(TRAIN)].astype(int)
    counts = np.array([np.bincount(target, minlength=len(classes)) for target in y.T])
    return tuple(map(tuple, (len(y) / len(classes) / counts.clip(min=1)).tolist()))
