"""Training a run for the epochs that its experiment plans."""

from engine.common.progress import Progress
from engine.training.run import Run
from engine.training.trainer import Trainer


def train_as_planned(run: Run, progress: Progress) -> tuple[Run, str]:
    """The trained run, and why it stopped."""
    trainer = Trainer(run)
    for share in trainer.slices(run.experiment.training.epochs):
        progress(share)
    return trainer.run(), trainer.stopped or "epochs"
