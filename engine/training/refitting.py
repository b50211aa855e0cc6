"""Carrying a run on to all its rows, for answers that go beyond them."""

import numpy as np

from engine.data.dataset import Dataset
from engine.data.split import TRAIN
from engine.training.run import Run
from engine.training.setup import Setup
from engine.training.state import State

_MULTIPLICATIONS = 4e9  # in forward passes, at most


def on_all_rows(run: Run) -> Run:
    """The weights in use, with every row to train on, ready for `training.epochs` more.

    That is as many as they have had, within a limit of work. The rate eases down to nothing, so
    that the last batches leave no noise in them.
    """
    experiment, known = run.experiment, run.dataset
    dataset = Dataset.prepare(
        known.source, run.setup.spelled_out().data, np.full_like(known.parts, TRAIN)
    )
    done = run.best_in_use.epoch if run.best_in_use else run.state.counters.epoch
    epochs = min(
        done, int(_MULTIPLICATIONS / (len(dataset.parts) * (run.setup.architecture.work + 200))) + 1
    )
    training = experiment.training.changed(
        epochs=epochs, schedule="cosine", schedule_epochs=max(epochs, 1), schedule_factor=0.0
    )
    return Run(Setup(experiment.changed(training=training), dataset), State(run.weights()))
