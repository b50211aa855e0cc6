"""Filling in what an experiment leaves open, where its method brings a network of its own."""

from collections.abc import Sequence

from engine.agents.policy_gradient import Ppo
from engine.classical.method import MethodSettings, SelfContainedMethod
from engine.data.dataset import Dataset
from engine.experiments.experiment import Experiment, Output
from engine.experiments.methods import Backpropagation
from engine.experiments.training import Training
from engine.generative.diffusion import Diffusion
from engine.generative.method import GenerativeMethod
from engine.grouping.k_means import KMeans
from engine.networks.layers import Layer

_FALLING_RATE = {"schedule": "cosine", "schedule_by": "batch", "schedule_factor": 0.01}
_FOR_TASKS = {method.task: method for method in (Diffusion(), Ppo(), KMeans())}


def completed(experiment: Experiment, dataset: Dataset) -> Experiment:
    """The experiment with the method's usual value for each key that has not been set."""
    method, training = experiment.method, experiment.training
    if isinstance(method, Backpropagation):
        method = _FOR_TASKS.get(dataset.task.name, method)
    if not isinstance(method, SelfContainedMethod) or method.refusal(dataset):
        return experiment
    usual = method.usual_for(dataset, training.epochs if training.has("epochs") else None)
    return experiment.changed(
        method=method.with_defaults(usual.method),
        training=training.with_defaults(_FALLING_RATE | usual.training),
        layers=experiment.layers if experiment.has("layers") else usual.layers,
    )


def has_own_methods(dataset: Dataset) -> bool:
    """Whether every method for this task brings its own network."""
    return dataset.task.name in _FOR_TASKS


def usual_layers(method: SelfContainedMethod, dataset: Dataset) -> list[Layer]:
    return method.usual_for(dataset, None).layers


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
