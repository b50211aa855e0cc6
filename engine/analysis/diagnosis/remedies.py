"""The edits that a diagnosis offers."""

from collections.abc import Callable

from engine.experiments import editing, layer_edits
from engine.experiments.editing import Edit
from engine.experiments.experiment import Experiment
from engine.networks.blocks import each_changed
from engine.networks.layers import Dense, Layer
from engine.networks.losses import LOSSES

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
    return lambda experiment: layer_edits.set_activations(experiment, name)


def more_capacity(experiment: Experiment) -> Edit:
    """Twice the width, or a first hidden layer."""

    def doubled(layer: Layer) -> dict[str, int]:
        key = layer.main_setting
        return {key: max(2 * getattr(layer, key), 16)} if layer.edges else {}

    layers = each_changed(experiment.layers, doubled)
    if not any(layer.edges for layer in experiment.unrolled.layers):
        layers += (Dense(units=16),)
    if (loss := experiment.training.loss) and LOSSES[loss].trains_one_neuron:
        experiment = experiment.changed(
            training=experiment.training.changed(loss=None, init="auto", learning_rate=None)
        )
    return Edit(experiment.changed(layers=layers), "More neurons", restart=True)
