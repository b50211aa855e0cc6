"""The output layer that a task and a loss call for, and how its outputs are read as answers."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.common.errors import InputError
from engine.common.numerics import Numbers, softmax
from engine.common.shapes import Shape
from engine.data.encoding import TargetEncoding
from engine.data.table import Task
from engine.experiments.experiment import Experiment
from engine.kernels.memory import Array, scalars
from engine.networks import mixture
from engine.networks.layers import Dense
from engine.networks.layers.base import Layer
from engine.networks.layers.variational import VariationalDense
from engine.networks.losses import LOSSES, Loss, LossForm
from engine.networks.network import Architecture

SHARPNESS = 20.0  # of the soft floor at zero under scores that stand in for probabilities

_MOST_MIXED_TARGETS = 100
_SIGNED_ACTIVATIONS = {"tanh", "sine"}


def loss_refusal(loss: Loss, task: Task, encoding: TargetEncoding) -> str:
    """Why the loss cannot be used on this data, or nothing if it can."""
    if loss.outputs == "mixture":
        if encoding.classes:
            return f"{loss.title} is for numbers, and this data has classes."
        if task == "reconstruction" or len(encoding.names) > _MOST_MIXED_TARGETS:
            return (
                f"{loss.title} takes no reconstruction, and {_MOST_MIXED_TARGETS} targets at most."
            )
    elif not encoding.classes and loss.outputs != "values":
        return f"{loss.title} compares classes, and this data has numbers to predict."
    if loss.outputs == "signs" and len(encoding.classes) > 2:
        return f"{loss.title} tells two classes apart, and this data has more."
    return ""


@dataclass(frozen=True, eq=False)
class Head:
    encoding: TargetEncoding
    loss: Loss
    output_layer: Dense
    components: int  # of a mixture, or 0

    @staticmethod
    def choose(experiment: Experiment, task: Task, encoding: TargetEncoding) -> "Head":
        classes, output = len(encoding.classes), experiment.output
        loss = LOSSES[experiment.training.loss or ("cross_entropy" if classes else "mse")]
        if reason := loss_refusal(loss, task, encoding):
            allowed = ", ".join(
                name for name, each in LOSSES.items() if not loss_refusal(each, task, encoding)
            )
            raise InputError(f"training.loss: {reason} It must be one of {allowed}.")
        if loss.outputs in ("logits", "signs", "mixture"):
            if output.activation != "linear" and (output.activation, classes) != ("sigmoid", 2):
                raise InputError(
                    f"output.activation must be linear with {loss.name}, which applies its own."
                )
            output = output.changed(activation="linear")
        units = 1 if classes == 2 else classes or len(encoding.names)
        components = output.components if loss.outputs == "mixture" else 0
        units = mixture.output_count(components, units) or units
        layer = Dense(units=units, **output.model_dump(exclude={"components"}))
        return Head(encoding, loss, layer, components)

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
        return "loss" if self.components else "accuracy" if self.encoding.classes else "r2"

    @property
    def loss_name(self) -> str:
        """It says so if the loss is not in the targets' own units. A mixture's always is."""
        scaler = self.encoding.scaler
        is_scaled = scaler and not self.components and set(scaler.spread) != {1}
        return "scaled loss" if is_scaled else "loss"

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
    def constants(self) -> Array:
        """For the loss's kernels."""
        scaler = self.encoding.scaler
        return scalars(self.components, np.log(scaler.spread).sum() if scaler else 0)

    def answers(self, outputs: Array | Numbers) -> Numbers:
        """For each row of outputs: each class's probability, or the targets in their own units.

        Only cross-entropy gives true probabilities. Other losses' scores are squeezed into 0 to 1.
        """
        if self.components:
            outputs = mixture.most_probable(outputs, self.components)
        scores = np.nan_to_num(outputs).astype(float)
        if scaler := self.encoding.scaler:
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

    def architecture(self, experiment: Experiment, shape: Shape) -> Architecture:
        """The experiment's layers on rows of this shape, and then the output layer."""
        layers: tuple[Layer, ...] = (*experiment.layers, self.output_layer)
        if experiment.training.variational:
            is_gaussian = self.likelihood == "gaussian"
            layers = tuple(
                VariationalDense.of(each, has_noise=is_gaussian and index == len(layers) - 1)
                if isinstance(each, Dense)
                else each
                for index, each in enumerate(layers)
            )
        return Architecture(shape, layers)
