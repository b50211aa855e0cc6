"""Training a run for the epochs that its experiment plans."""

from engine.common.progress import Progress
from engine.training.run import Run
from engine.training.trainer import Trainer

_SLICE_SECONDS = 0.05


def train_as_planned(run: Run, progress: Progress) -> tuple[Run, str]:
    """The trained run, and why it stopped."""
    trainer, epochs = Trainer(run), run.experiment.training.epochs
    trainer.advance(0)
    while trainer.epoch < epochs and not trainer.stopped:
        trainer.advance_for(_SLICE_SECONDS, last_epoch=epochs)
        progress(trainer.epoch / epochs)
    return trainer.run(), trainer.stopped or "epochs"
