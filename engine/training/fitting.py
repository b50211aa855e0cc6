"""Fitting a method in one go: a classical model, an ensemble of networks, or a blend of those."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from engine.classical.algorithm import Algorithm
from engine.classical.method import FittedMethod
from engine.common.errors import InputError
from engine.common.progress import Progress, no_progress, within
from engine.data.dataset import Dataset
from engine.data.settings import MAX_SEED
from engine.data.split import VALIDATION
from engine.experiments.experiment import Experiment, Output
from engine.experiments.methods import Backpropagation, Blend, CountedBigram, Ensemble
from engine.models.classical import ClassicalModel
from engine.models.fit import Fit, Member
from engine.models.network import NetworkModel
from engine.training.planned import train_as_planned
from engine.training.run import Run
from engine.training.setup import Setup

FITTED = "fitted"  # in place of the reason why training stopped


def needs_fitting(run: Run) -> bool:
    method = run.experiment.method
    return isinstance(method, FittedMethod) and not (
        run.fit and (run.final_fit or not method.all_rows)
    )


def fitted(run: Run, progress: Progress = no_progress) -> Run:
    """The run with any fit that its method asks for and it lacks."""
    method, dataset = run.experiment.method, run.dataset
    if not (isinstance(method, FittedMethod) and needs_fitting(run)):
        return run
    middle = 0.0 if run.fit else 0.4 if method.all_rows else 1.0
    run = replace(run, fit=run.fit or fit(run.setup, dataset, within(progress, 0, middle)))
    if not method.all_rows:
        return run
    whole = Setup(run.experiment, dataset.with_all_rows_training())
    final = fit(whole, dataset, within(progress, middle, 1))
    return replace(run, final_fit=replace(final, origin=f"{final.origin}, fitted on all the rows"))


def fit(setup: Setup, pilot: Dataset, progress: Progress = no_progress) -> Fit:
    """Fit the setup's method to its training rows.

    A network first trains on `pilot`, whose validation rows choose the number of epochs.
    """
    experiment, dataset = setup.experiment, setup.dataset
    method = experiment.method
    parts = method.weighted_parts if isinstance(method, Blend) else [(1.0, method)]
    members, shares = list[Member](), list[float]()
    for index, (share, part) in enumerate(parts):
        progress(index / len(parts))
        own = experiment.changed(method=part)
        if isinstance(part, Ensemble):
            step = within(progress, index / len(parts), (index + 1) / len(parts))
            members += networks(_network_of(own, part), dataset, pilot, part.networks, step)
            shares += [share / part.networks] * part.networks
        elif isinstance(part, CountedBigram):
            members.append(_counted(own, dataset))
            shares.append(share)
        else:
            assert isinstance(part, Algorithm)
            learnt = part.learn(dataset, setup.objective.target_weights)
            members.append(ClassicalModel(own, dataset.signature, part.title, *learnt))
            shares.append(share)
    return Fit(experiment, dataset.signature, method.in_a_sentence, tuple(members), tuple(shares))


def networks(
    experiment: Experiment, dataset: Dataset, pilot: Dataset, count: int, progress: Progress
) -> Iterator[NetworkModel]:
    """Networks from successive seeds, each trained for as long as was best on `pilot`."""
    training, first = experiment.training, 0
    if len(pilot.rows(VALIDATION)) and (training.keep == "best" or training.patience):
        run = _trained(experiment, pilot, within(progress, 0, 1 / (count + 1)))
        epochs = run.best_in_use.epoch if run.best_in_use else run.state.counters.epoch
        training = training.changed(epochs=epochs, keep="last", patience=0)
        if first := int(pilot is dataset):
            yield run.network_model()
    for number in range(first, count):
        own = experiment.changed(
            training=training, seed=(experiment.seed + number) % (MAX_SEED + 1)
        )
        step = within(progress, (number + 1) / (count + 1), (number + 2) / (count + 1))
        yield _trained(own, dataset, step).network_model()


def _counted(experiment: Experiment, dataset: Dataset) -> NetworkModel:
    """A network with no hidden layer, whose weights are the logarithms of the bigram's table."""
    symbols = np.arange(len(dataset.bigram.prior))
    logs = np.log(dataset.bigram.chances(symbols, symbols[:, None])).astype(np.float32)
    plain = experiment.changed(layers=(), output=Output(), method=Backpropagation())
    weights = {"weight": logs, "bias": np.zeros(len(symbols), np.float32)}
    return NetworkModel(plain, dataset.signature, CountedBigram.title, (weights,))


def _network_of(experiment: Experiment, ensemble: Ensemble) -> Experiment:
    """The classes' weights are the experiment's, as they are for any other model."""
    if ensemble.layers is not None:
        experiment = experiment.changed(layers=ensemble.layers)
    if training := ensemble.training:
        training = training.changed(class_weights=experiment.training.class_weights)
        experiment = experiment.changed(training=training, output=Output())
    return experiment.changed(method=Backpropagation())


def _trained(experiment: Experiment, dataset: Dataset, progress: Progress) -> Run:
    run, stopped = train_as_planned(Run.start(Setup(experiment, dataset)), progress)
    if stopped == "diverged":
        raise InputError("Training diverged.")
    return run
