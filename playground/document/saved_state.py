"""What was last opened or saved, to tell whether the work has moved on since."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from engine.common.atomic import Stamp
from engine.experiments.experiment import Experiment
from engine.files.saved_run import Work
from engine.training.run import Run


@dataclass(frozen=True)
class SavedState:
    settings: Experiment
    progress: object = None
    path: Path | None = None
    source: object = None  # the data that the run at `path` is about
    pins: tuple[Run, ...] = ()
    stamp: Stamp | None = None
    step: int = 0  # that the saved run has trained to
    attempt: object = None  # The document's own changes whenever training starts again.

    @classmethod
    def of(cls, work: Work, path: Path | None, attempt: object) -> Self:
        run, step = work.run, work.run.state.counters.step
        progress, source = progress_of(run), source_of(run)
        return cls(run.experiment, progress, path, source, work.pins, work.stamp, step, attempt)


def source_of(run: Run) -> object:
    return run.experiment.data.subject


def progress_of(run: Run) -> object:
    """A key that is equal for two runs that have been trained alike."""
    return run.experiment, run.state.counters, run.state.marks, run.which
