"""Plans a run into programs and moves it on. The window and the command line share it."""

import time
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from engine.kernels.compiler import Kernel
from engine.kernels.memory import allocate
from engine.kernels.team import ThreadTeam
from engine.networks.network import Network
from engine.networks.optimizers import OPTIMIZERS
from engine.training import loop, stopping
from engine.training.keyframes import next_keyframe
from engine.training.methods import method_of
from engine.training.run import Run
from engine.training.state import Counters
from engine.training.workspace import Workspace

FOREVER = 2**62

_SLICE_SECONDS = 0.05


class Trainer:
    """Runs a method. Neither pausing after a batch nor the number of cores changes the result."""

    def __init__(self, run: Run, cores: int = 1) -> None:
        self._start, setup, state = run, run.setup, run.state
        training, architecture = run.experiment.training, setup.architecture
        optimizer = OPTIMIZERS[training.optimizer]
        # The weights, then each slot of the optimizer's memory.
        self._memory = allocate(1 + optimizer.slots, architecture.size)
        for memory, values in zip(self._memory, (state.weights, *state.slots), strict=False):
            architecture.write(memory, values)
        self._clock = clock = np.zeros(loop.CLOCK_SIZE, np.int64)
        clock[: 2 * loop.COUNTERS] = 2 * [value for _, value in state.counters]
        clock[loop.SEED], clock[loop.SHUFFLED_FOR] = run.experiment.seed, -1
        self._seconds_per_batch = np.inf

        network, self._team = Network(architecture, self._memory[0]).fused(), ThreadTeam(cores)
        workspace = Workspace(network, self._memory, clock, self._team)
        self._method = method_of(run.experiment)(setup, state, workspace)
        self._recorder = self._method.recorder

    def kernels(self) -> set[Kernel]:
        return self._method.kernels() | self._team.kernels()

    @property
    def epoch(self) -> int:
        return int(self._clock[loop.EPOCH])

    @property
    def step(self) -> int:
        return int(self._clock[loop.STEP])

    @property
    def batches_per_epoch(self) -> int:
        return self._start.setup.batches_per_epoch

    @property
    def stopped(self) -> str:
        """Why the last call ended early, if it did: one of `stopping.REASONS`."""
        return stopping.REASONS[int(self._clock[loop.STOPPED])]

    @property
    def diverged(self) -> bool:
        """Whether training has diverged. The weights are then the last sound epoch's."""
        return self.stopped == "diverged"

    def waive_rule(self) -> None:
        """Go on past the rule that has just stopped training."""
        self._recorder.limits[self._clock[loop.STOPPED]] = stopping.OFF

    def advance(self, batches: int = FOREVER, *, last_epoch: int = FOREVER) -> None:
        """Train for so many batches, or until the end of that epoch if it comes sooner."""
        clock, recorder = self._clock, self._recorder
        clock[loop.BUDGET], clock[loop.STOPPED] = batches, 0
        recorder.begin()
        while clock[loop.BUDGET] and self.epoch < last_epoch and not self.stopped:
            keyframe_due = next_keyframe(self.epoch)
            if not self._method.train_towards(min(last_epoch, keyframe_due)) and not self.stopped:
                clock[loop.STOPPED] = stopping.CONVERGED
            if self.epoch == keyframe_due and not self.diverged:
                recorder.take_keyframe()
            if clock[loop.LOGGED] == loop.LOG_LINES:
                recorder.flush()
        if self.diverged or (clock[loop.POSITION] and not np.isfinite(self._memory).all()):
            recorder.roll_back()

    def advance_for(
        self, seconds: float, batches: int = FOREVER, *, last_epoch: int = FOREVER
    ) -> None:
        """Like `advance`, but come back after about this long."""
        first_step, began = self.step, time.perf_counter()
        affordable = max(1, int(seconds / self._seconds_per_batch))
        self.advance(min(batches, affordable), last_epoch=last_epoch)
        if self.step > first_step:
            self._seconds_per_batch = (time.perf_counter() - began) / (
                self.step - first_step
            ) + 1e-9

    def slices(self, last_epoch: int) -> Iterator[float]:
        """Train to the end of that epoch, giving the share done before each short slice.

        To interrupt training, stop iterating.
        """
        first_step, steps = self.step, (last_epoch - self.epoch) * self.batches_per_epoch
        self.advance(0)
        while self.epoch < last_epoch and not self.stopped:
            yield (self.step - first_step) / steps
            self.advance_for(_SLICE_SECONDS, last_epoch=last_epoch)

    def run(self) -> Run:
        """An immutable copy of where training stands."""
        setup, old = self._start.setup, self._start.state
        weights, *slots = map(setup.architecture.read, self._memory)
        counters = Counters(**dict(zip(Counters.model_fields, self._clock.tolist(), strict=False)))
        state = self._recorder.written_into(self._method.written_into(old))
        state = replace(state, weights=weights, slots=tuple(slots), counters=counters)
        self._start = replace(self._start, state=state)
        return self._start
