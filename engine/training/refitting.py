"""Carrying a run on to all its rows, for answers that go beyond them."""

from collections.abc import Generator

import numpy as np

from engine.data.dataset import Dataset
from engine.data.split import TRAIN
from engine.models.predictor import Predictor
from engine.training.fitting import fit
from engine.training.run import Run
from engine.training.setup import Setup
from engine.training.state import State
from engine.training.trainer import Trainer

_MULTIPLICATIONS = 4e9  # in forward passes, at most


def refit(run: Run) -> Generator[float, None, Predictor]:
    """Yield the share that is done, and return the model. The rows are encoded afresh."""
    known = run.dataset
    dataset = Dataset.prepare(
        known.source, run.setup.spelled_out().data, np.full_like(known.parts, TRAIN)
    )
    if run.fit:
        yield 0
        return fit(Setup(run.experiment, dataset), known)
    trainer = Trainer(start := _carried_on(run, dataset))
    yield from trainer.slices(start.experiment.training.epochs)
    return (start if trainer.diverged else trainer.run()).model()


def _carried_on(run: Run, dataset: Dataset) -> Run:
    """The weights in use, ready for `training.epochs` more on the dataset.

    That is as many as they have had, within a limit of work. The rate eases down to nothing, so
    that the last batches leave no noise in them.
    """
    experiment = run.experiment
    done = run.best_in_use.epoch if run.best_in_use else run.state.counters.epoch
    epochs = min(
        done, int(_MULTIPLICATIONS / (len(dataset.parts) * (run.setup.architecture.work + 200))) + 1
    )
    training = experiment.training.changed(
        epochs=epochs, schedule="cosine", schedule_epochs=max(epochs, 1), schedule_factor=0.0
    )
    return Run(Setup(experiment.changed(training=training), dataset), State(run.weights()))
