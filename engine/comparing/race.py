"""Variants of one experiment, trained side by side from the same starting weights."""

import math
import statistics
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from engine.analysis.plane import Axes, Plane, make_plane
from engine.common.errors import InputError
from engine.common.jobs import Each, Updates
from engine.common.progress import no_progress
from engine.common.words import spelled
from engine.comparing.summaries import Summary, summarise_run
from engine.comparing.text_networks import NETWORK_KIND, TITLES, as_kind
from engine.comparing.trials import Trial
from engine.data.settings import MAX_SEED
from engine.experiments.methods import METHODS
from engine.training.run import Run
from engine.training.setup import Setup
from engine.training.state import State
from engine.training.trainer import Trainer
from engine.training.warmup import compile_elsewhere

MAX_RUNNERS = 6

_FRAME_SECONDS = 0.06
_TRAINING_TO_DRAWING = 3  # Where scores and pictures are slow, frames are fewer.


@dataclass(frozen=True, eq=False)
class Runner:
    name: str
    run: Run
    plane: Plane
    summary: Summary  # with the mean score of its seeds
    stopped: str
    seeds: Sequence[Run] = ()  # its own run first, if there are several
    spread: float | None = None  # the standard deviation of their scores


class Race:
    def __init__(self, setup: Setup, key: str, values: Sequence[Any], axes: Axes | None) -> None:
        if not 2 <= len(values) <= MAX_RUNNERS:
            raise InputError(f"A race takes 2 to {MAX_RUNNERS} values, with commas between them.")
        titles = TITLES if key == NETWORK_KIND else {}
        self._names = [titles.get(name.lower(), name) for name in map(spelled, values)]
        if key == "method.kind":
            self._names = [METHODS[name].title if name in METHODS else name for name in self._names]
        # A rate that suits one optimizer would be unfair to the others.
        usual_rate = {"training.learning_rate": None} if key == "training.optimizer" else {}
        changes = [as_kind(setup, each) if titles else usual_rate | {key: each} for each in values]
        self._seeds = 1 if key == "seed" else setup.ends.seeds
        others = [
            {"seed": (setup.experiment.seed + n) % (MAX_SEED + 1)} for n in range(1, self._seeds)
        ]
        runs = [_start(setup, key, each | seed) for each in changes for seed in ({}, *others)]
        self._planes = [make_plane(run.dataset, axes, run.experiment.data.extent) for run in runs]
        self._trainers = [Trainer(run) for run in runs]
        self._last_epochs = [run.experiment.training.epochs for run in runs]
        self.length = max(*self._last_epochs, 1)

    def job(self, _: Each, seconds: float = 10.0) -> Updates:
        """The race as a job, slowed to last so long unless training is slower by itself."""
        compile_elsewhere({k for each in self._trainers for k in each.kernels()}, no_progress)
        began, epoch, drawing = time.monotonic(), -1, 0.0
        while epoch < self.length:
            frame_end = time.monotonic() + max(_FRAME_SECONDS, _TRAINING_TO_DRAWING * drawing)
            due = min(math.ceil(self.length * (time.monotonic() - began) / seconds), self.length)
            while self.epoch < due and time.monotonic() < frame_end:
                self._advance(due)
            stopped, runners = time.monotonic(), self._runners()
            drawing = time.monotonic() - stopped
            yield (epoch := self.epoch) / self.length, runners
            time.sleep(max(frame_end - time.monotonic(), _FRAME_SECONDS / 3))

    @property
    def epoch(self) -> int:
        """The epoch that every runner still in the race has reached."""
        running = zip(self._trainers, self._last_epochs, strict=True)
        epochs = (each.epoch for each, last in running if each.epoch < last and not each.stopped)
        return min(epochs, default=self.length)

    def _advance(self, epoch: int) -> None:
        """Train towards that epoch. No runner gets more than a tenth ahead of the slowest."""
        epoch = min(epoch, self.epoch + self.epoch // 10 + 1)
        for trainer, last in zip(self._trainers, self._last_epochs, strict=True):
            if not trainer.stopped:
                trainer.advance_for(
                    _FRAME_SECONDS / MAX_RUNNERS / self._seeds, last_epoch=min(epoch, last)
                )

    def _runners(self) -> list[Runner]:
        runs = [
            trainer.run().showing(None if trainer.stopped or trainer.epoch == last else "last")
            for trainer, last in zip(self._trainers, self._last_epochs, strict=True)
        ]
        runners = []
        for name, first in zip(self._names, range(0, len(runs), self._seeds), strict=True):
            seeds, plane = runs[first : first + self._seeds], self._planes[first]
            summary, *others = (summarise_run(run, plane) for run in seeds)
            runner = Runner(name, seeds[0], plane, summary, self._trainers[first].stopped)
            if others:
                scores = [each.score or 0.0 for each in (summary, *others)]
                summary = replace(summary, score=statistics.fmean(scores))
                runner = replace(
                    runner, summary=summary, seeds=seeds, spread=statistics.stdev(scores)
                )
            runners.append(runner)
        return runners


def _start(base: Setup, key: str, changes: dict[str, Any]) -> Run:
    trial = Trial.of(base, changes)
    has_same_data = trial.experiment.data == base.experiment.data
    setup = replace(base, experiment=trial.experiment) if has_same_data else trial.setup()
    # Each activation would draw its own weights, and then two things would differ.
    if not setup.is_live:
        raise InputError(f"{setup.experiment.method.title} is fitted in one go, and cannot race.")
    if key.endswith(".activation"):
        seeded = replace(base, experiment=base.experiment.changed(seed=setup.experiment.seed))
        return Run(setup, State(seeded.starting_weights()))
    return Run.start(setup)
