"""The edits that a diagnosis offers."""

from collections.abc import Callable

from engine.experiments import editing
from engine.experiments.editing import Edit
from engine.experiments.experiment import Experiment
from engine.networks.layers import Dense

Remedy = Callable[[Experiment], Edit]


def afresh(*edits: Remedy) -> Remedy:
    """Several edits as one, from new weights."""

    def remedy(experiment: Experiment) -> Edit:
        texts: list[str] = []
        for make in edits:
            edit = make(experiment)
            experiment, texts = edit.experiment, [*texts, edit.text]
        return Edit(experiment, ", ".join(texts), restart=True)

    return remedy


def setting(section: str = "training", **changes: object) -> Remedy:
    return lambda experiment: editing.change(experiment, section, **changes)


def activation(name: str) -> Remedy:
    return lambda experiment: editing.set_activations(experiment, name)


def more_capacity(experiment: Experiment) -> Edit:
    """Twice the width, or a first hidden layer."""
    layers = [
        layer.changed(**{layer.main_setting: max(2 * getattr(layer, layer.main_setting), 16)})
        if layer.edges
        else layer
        for layer in experiment.layers
    ]
    if not any(layer.edges for layer in layers):
        layers.append(Dense(units=16))
    if experiment.training.loss == "perceptron":  # Rosenblatt's rule is for a single layer.
        experiment = experiment.changed(
            training=experiment.training.changed(loss=None, init="auto", learning_rate=None)
        )
    return Edit(experiment.changed(layers=layers), "More neurons", restart=True)
