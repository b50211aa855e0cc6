"""What the output layer is asked for, given the data and the loss, and how its answers are read."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from engine import mixture
from engine.data.dataset import Dataset
from engine.data.split import TRAIN
from engine.data.table import Numbers
from engine.errors import InputError
from engine.experiment import Experiment
from engine.kernels.compiler import Step
from engine.kernels.memory import Array, allocate, scalars
from engine.kernels.rows import Feed
from engine.layers import Dense
from engine.losses import LOSSES, Loss, LossForm
from engine.numerics import softmax

SHARPNESS = 20.0  # of the soft floor at zero under scores that stand in for probabilities

_MOST_MIXED_TARGETS = 100
_SIGNED_ACTIVATIONS = {"tanh", "sine"}


def unsuitable(loss: Loss, dataset: Dataset) -> str:
    """Why the loss cannot be used on this data, or nothing if it can."""
    if loss.outputs == "mixture":
        if dataset.has_classes:
            return f"{loss.title} is for numbers, and this data has classes."
        if dataset.task == "reconstruction" or len(dataset.targets.names) > _MOST_MIXED_TARGETS:
            return (
                f"{loss.title} takes no reconstruction, and {_MOST_MIXED_TARGETS} targets at most."
            )
    elif not dataset.has_classes and loss.outputs != "values":
        return f"{loss.title} compares classes, and this data has numbers to predict."
    if loss.outputs == "signs" and len(dataset.targets.classes) > 2:
        return f"{loss.title} tells two classes apart, and this data has more."
    return ""


@dataclass(frozen=True, eq=False)
class Objective:
    dataset: Dataset
    loss: Loss
    output_layer: Dense
    class_weights: tuple[float, ...]  # empty if all are equal
    components: int  # of a mixture, or 0

    @classmethod
    def of(cls, experiment: Experiment, dataset: Dataset) -> Self:
        classes, output = len(dataset.targets.classes), experiment.output
        loss = LOSSES[experiment.training.loss or ("cross_entropy" if classes else "mse")]
        if reason := unsuitable(loss, dataset):
            allowed = ", ".join(
                name for name, each in LOSSES.items() if not unsuitable(each, dataset)
            )
            raise InputError(f"training.loss: {reason} It must be one of {allowed}.")
        if loss.outputs in ("logits", "signs", "mixture"):
            if output.activation != "linear" and (output.activation, classes) != ("sigmoid", 2):
                raise InputError(
                    f"output.activation must be linear with {loss.name}, which applies its own."
                )
            output = output.changed(activation="linear")
        units = 1 if classes == 2 else classes or len(dataset.targets.names)
        components = output.components if loss.outputs == "mixture" else 0
        units = mixture.output_count(components, units) or units
        layer = Dense(units=units, **output.model_dump(exclude={"components"}))
        return cls(dataset, loss, layer, _class_weights(experiment, dataset), components)

    @property
    def outputs(self) -> int:
        return self.output_layer.units

    @property
    def fixed_activation(self) -> str:
        """What the loss itself applies to the outputs, if anything."""
        squashing = "sigmoid" if self.outputs == 1 else "softmax"
        return {"logits": squashing, "signs": "step", "mixture": "mixture"}.get(
            self.loss.outputs, ""
        )

    @property
    def metric(self) -> str:
        """What it is best judged by. A mixture's most probable value does not aim at R²."""
        return "loss" if self.components else self.dataset.metric

    @property
    def likelihood(self) -> str:
        """The distribution of which the loss is the negative log, if there is one."""
        kinds = {"cross_entropy": "categorical", "mixture": "mixture"}
        return (
            "gaussian"
            if self.loss.name in ("mse", "half_squared")
            else kinds.get(self.loss.name, "")
        )

    @property
    def form(self) -> LossForm:
        return self.loss.form(self.outputs)

    @property
    def low(self) -> float:
        """The target of an output that should be off. One that should be on has the target 1."""
        activation = self.output_layer.activation
        if self.loss.outputs == "values":
            is_signed = activation == "linear" and self.outputs == 1
            return -1.0 if is_signed or activation in _SIGNED_ACTIVATIONS else 0.0
        return -1.0 if self.loss.outputs != "logits" and self.outputs == 1 else 0.0

    @property
    def threshold(self) -> float:
        """A single output above this means the second class."""
        return (self.low + 1) / 2 if self.loss.outputs == "values" else 0.0

    @cached_property
    def targets(self) -> Array:
        y = self.dataset.y
        if not self.dataset.has_classes:
            return y
        is_on = y == (1 if self.outputs == 1 else np.arange(self.outputs))
        return np.where(is_on, np.float32(1), np.float32(self.low))

    @cached_property
    def row_weights(self) -> Array | None:
        if not self.class_weights:
            return None
        return np.asarray(np.array(self.class_weights, np.float32)[self.dataset.y.astype(int)])

    @cached_property
    def constants(self) -> Array:
        """For the loss's kernels."""
        scaler = self.dataset.targets.scaler
        return scalars(self.components, np.log(scaler.spread).sum() if scaler else 0)

    def plan_targets(self, feed: Feed) -> tuple[list[Step], Array, Array]:
        """The steps that fetch a chunk's targets and its rows' weights, and where they put them."""
        targets, weights = allocate(self.targets.shape[1], feed.lanes), allocate(1, feed.lanes)
        weights[...] = 1
        steps = [feed.gather(targets, self.targets)]
        if self.row_weights is not None:
            steps.append(feed.gather(weights, self.row_weights))
        return steps, targets, weights

    def answers(self, outputs: Array | Numbers) -> Numbers:
        """For each row of outputs: each class's probability, or the targets in their own units.

        Only cross-entropy gives true probabilities. Other losses' scores are squeezed into 0 to 1.
        """
        if self.components:
            outputs = mixture.most_probable(outputs, self.components)
        scores = np.nan_to_num(outputs).astype(float)
        if scaler := self.dataset.targets.scaler:
            return scaler.unscale(scores)
        if self.loss.outputs == "signs":
            return np.hstack([scores <= 0, scores > 0]).astype(float)
        if self.loss.outputs == "values":
            on = (scores - self.low) / (1 - self.low)
            if self.outputs == 1:
                return np.hstack([1 - on, on]).clip(0, 1)
            weights = np.logaddexp(0, SHARPNESS * on.clip(min=-30))  # max(0, on), but never level
        elif self.outputs == 1:
            weights = 1 / (1 + np.exp(np.hstack([scores, -scores]).clip(max=700)))
        else:
            return softmax(scores)
        shares: Numbers = weights / weights.sum(axis=1, keepdims=True)
        return shares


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
