"""Filling in what an experiment leaves open, where its method brings a network of its own."""

from collections.abc import Sequence

from engine.classical.method import MethodSettings
from engine.data.dataset import Dataset
from engine.data.split import TRAIN
from engine.experiments.experiment import Experiment, Output
from engine.experiments.methods import Backpropagation
from engine.experiments.training import Training
from engine.generative.diffusion import Diffusion
from engine.generative.method import GenerativeMethod
from engine.networks.layers import Layer

_FALLING_RATE = {"schedule": "cosine", "schedule_by": "batch", "schedule_factor": 0.01}


def completed(experiment: Experiment, dataset: Dataset) -> Experiment:
    """The experiment with the method's usual value for each key that has not been set."""
    method, training = experiment.method, experiment.training
    if isinstance(method, Backpropagation) and dataset.targets.samples:
        method = Diffusion()
    if not isinstance(method, GenerativeMethod) or method.refusal(dataset):
        return experiment
    epochs = training.epochs if training.has("epochs") else _usual_epochs(method, dataset)
    space = method.space(dataset.targets)
    usual, course = method.usual(space, epochs), {"epochs": epochs, "schedule_epochs": epochs or 1}
    smoothing = {} if space.is_plane else {"smoothing": 0.0 if space.is_wide else 0.5}
    return experiment.changed(
        method=method.with_defaults(smoothing | usual.method),
        training=training.with_defaults(_FALLING_RATE | course | usual.training),
        layers=experiment.layers if experiment.has("layers") else usual.layers,
    )


def usual_layers(method: GenerativeMethod, dataset: Dataset) -> list[Layer]:
    return method.usual(method.space(dataset.targets), 1).layers


def _usual_epochs(method: GenerativeMethod, dataset: Dataset) -> int:
    """A small table is soon learnt by heart, so its rate must have fallen before then."""
    space = method.space(dataset.targets)
    if space.is_plane:
        return 100
    return min(max(len(dataset.rows(TRAIN)) // 40, 5), 40 if space.is_wide else 100)


def left_open(experiment: Experiment, method: MethodSettings) -> Experiment:
    """The experiment with this method, and without the network that was made for another."""
    kept = {key: value for key, value in experiment if experiment.has(key) and key != "layers"}
    return Experiment.parse(kept | {"method": method, "training": Training(), "output": Output()})


def with_junction(experiment: Experiment, dataset: Dataset) -> Experiment:
    """Layers that are given for only one of two networks serve, reversed, for the other too."""
    method, layers = experiment.method, experiment.layers
    if not isinstance(method, GenerativeMethod) or method.refusal(dataset) or not method.junction:
        return experiment
    if not experiment.has("layers") or any(e.ends_network for e in experiment.unrolled.layers):
        return experiment
    if not _is_chain(layers):
        return experiment
    junction = next(each for each in usual_layers(method, dataset) if each.ends_network)
    mirrored = (layer.changed(name=None) for layer in reversed(layers))
    return experiment.changed(layers=(*layers, junction, *mirrored))


def _is_chain(layers: Sequence[Layer]) -> bool:
    return not any(layer.inputs for layer in layers)
