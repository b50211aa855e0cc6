"""A preset's picture for the gallery: what it has learnt after a moment's training."""

import time

from engine.analysis.plane import Plane, make_plane
from engine.analysis.slices import run_surface
from engine.common.errors import InputError
from engine.comparing.summaries import Summary
from engine.comparing.trials import drawn_by
from engine.experiments.experiment import Experiment
from engine.training.fitting import fitted
from engine.training.run import Run
from engine.training.setup import Setup
from engine.training.trainer import Trainer

_SECONDS = 0.5


def preview(experiment: Experiment) -> tuple[Plane, Summary] | None:
    """A task for a worker. Images, series and worlds are shown as they are, with no training."""
    try:
        run = fitted(Run.start(Setup.load(experiment)))
    except InputError:
        return None
    plane = make_plane(run.dataset, None, experiment.data.extent)
    if run.dataset.is_shaped or run.dataset.problem.world:
        return plane, Summary()
    if run.fit:
        return plane, Summary(surface=run_surface(run, plane, 100))
    trainer, epochs = Trainer(run), experiment.training.epochs
    trainer.advance(1)  # Any compiling is done before the clock starts.
    end = time.monotonic() + _SECONDS
    for _ in trainer.slices(epochs):
        if time.monotonic() > end:
            break
    run = trainer.run().showing("last")
    if not run.setup.predicts:
        return plane, Summary(drawn=drawn_by(run, plane))
    return plane, Summary(surface=run_surface(run, plane, 100))
