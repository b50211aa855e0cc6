"""A head with the rows that it is trained towards."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from engine.common.errors import InputError
from engine.data.dataset import Dataset
from engine.data.split import TRAIN
from engine.experiments.experiment import Experiment
from engine.heads.choosing import choose_head
from engine.heads.head import Head
from engine.kernels.compiler import Step
from engine.kernels.memory import Array, allocate
from engine.kernels.rows import Feed


@dataclass(frozen=True, eq=False)
class Objective:
    head: Head
    dataset: Dataset
    class_weights: tuple[float, ...]  # empty if all are equal

    @classmethod
    def of(cls, experiment: Experiment, dataset: Dataset) -> Self:
        head = choose_head(experiment, dataset.task, dataset.targets)
        return cls(head, dataset, _class_weights(experiment, dataset))

    @cached_property
    def targets(self) -> Array:
        return self.head.targets(self.dataset.y)

    @cached_property
    def row_weights(self) -> Array | None:
        if not self.class_weights:
            return None
        return np.asarray(np.array(self.class_weights, np.float32)[self.dataset.y.astype(int)])

    def plan_targets(self, feed: Feed) -> tuple[list[Step], Array, Array]:
        """The steps that fetch a chunk's targets and its rows' weights, and where they put them."""
        targets, weights = allocate(self.targets.shape[1], feed.lanes), allocate(1, feed.lanes)
        weights[...] = 1
        steps = [feed.gather(targets, self.targets)]
        if self.row_weights is not None:
            steps.append(feed.gather(weights, self.row_weights))
        return steps, targets, weights


def _class_weights(experiment: Experiment, dataset: Dataset) -> tuple[float, ...]:
    chosen, classes = experiment.training.class_weights, dataset.targets.classes
    if chosen == "equal" or not classes:
        return ()
    if isinstance(chosen, tuple):
        if len(chosen) != len(classes):
            raise InputError(
                f"training.class_weights must list {len(classes)} weights, one a class."
            )
        return chosen
    counts = np.bincount(dataset.y[dataset.rows(TRAIN), 0].astype(int), minlength=len(classes))
    return tuple((counts.sum() / len(classes) / counts.clip(min=1)).tolist())
