"""Samples that follow training, written a few tokens at a time so that they do not slow it."""

import time
from collections.abc import Iterator

import numpy as np

from engine.analysis.samples import Sample, sampling_steps
from engine.analysis.writing import Writer
from engine.common.numerics import Numbers
from engine.kernels.memory import Array
from engine.kernels.vector import LANES
from engine.networks.network import Network
from engine.networks.probe import Runner
from engine.training.run import Run
from engine.training.setup import Setup

# Shares of the time while training goes on. The samples change most in a run's first tenth.
_SHARE, _EARLY_SHARE = 0.1, 0.4
_MOST_OWED = 0.015  # seconds
_LIGHT_WORK = 2e7  # multiplications for a whole line. Up to it, there are three times as many.


class Sampler:
    """Writes with a network of its own, which keeps one moment's weights until it has finished."""

    def __init__(self, setup: Setup) -> None:
        self._setup, self._network = setup, Network(setup.architecture)
        self._runner, self._work = Runner(self._network), setup.architecture.work
        self._count = LANES * (3 if self._work * setup.dataset.x.shape[1] < _LIGHT_WORK else 2)
        self._steps: Iterator[list[Sample] | None] = iter(())
        self._samples: list[Sample] = []
        self._written_by: object = None  # the weights or fit, if the samples are surely theirs
        self._owed = self._paid_at = 0.0

    def samples(self, run: Run, *, in_haste: bool) -> list[Sample]:
        """The run's own samples or, in haste, those of a moment ago."""
        if in_haste and self._samples:
            self._write_on(run)
        elif not self._is_by(run):
            self._steps = iter(())
            *_, samples = self._start(run)
            self._samples, self._written_by = samples or [], run.fit or run.weights()
        return self._samples

    def _is_by(self, run: Run) -> bool:
        if run.fit or not isinstance(known := self._written_by, tuple):
            return run.fit is not None and run.fit is self._written_by
        return all(
            np.array_equal(old[name], new[name])
            for old, new in zip(known, run.weights(), strict=True)
            for name in old
        )

    def _write_on(self, run: Run) -> None:
        now = time.perf_counter()
        share = _EARLY_SHARE if run.epochs_done < run.experiment.training.epochs / 10 else _SHARE
        self._owed = min(self._owed + share * (now - self._paid_at), _MOST_OWED)
        self._paid_at, self._written_by = now, None
        while time.perf_counter() - now < self._owed:
            if (found := next(self._steps, ())) == ():
                self._steps = self._start(run)
            elif found:
                self._samples = list(found)
                break
        self._owed -= time.perf_counter() - now

    def _start(self, run: Run) -> Iterator[list[Sample] | None]:
        self._network.load(run.weights())
        writer = Writer(run.model(), None if run.fit else self._answers)
        return sampling_steps(writer, run.dataset, self._count, self._work)

    def _answers(self, x: Array) -> Numbers:
        """In chunks of one size, so that the network is planned only once."""
        padded = np.pad(x, ((0, -len(x) % LANES), (0, 0)))
        outputs = [self._runner.outputs(each) for each in np.split(padded, len(padded) // LANES)]
        return self._setup.head.answers(np.vstack(outputs)[: len(x)])
