"""Plans a run into programs and moves it on. The window and the command line share it."""

import time
from dataclasses import replace

import numpy as np

from engine.data.split import TRAIN
from engine.kernels.compiler import Kernel, Step
from engine.kernels.memory import Array, allocate
from engine.kernels.program import Program
from engine.kernels.rows import PICKED, Feed
from engine.kernels.team import ThreadTeam
from engine.networks.network import Network
from engine.networks.optimizers import OPTIMIZERS
from engine.training import loop, one_row, shards, stopping
from engine.training.keyframes import next_keyframe
from engine.training.learning import plan_gradient
from engine.training.levenberg_marquardt import FIRST_DAMPING, LevenbergMarquardt
from engine.training.recorder import Recorder
from engine.training.run import Run, Setup
from engine.training.state import Counters
from engine.training.update import plan_update

FOREVER = 2**62


class Trainer:
    """It can stop after any batch. Neither that nor the number of cores changes what it learns."""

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
        self._seconds_per_batch, self._damping = np.inf, state.damping or FIRST_DAMPING

        network, self._team = Network(architecture, self._memory[0]).fused(), ThreadTeam(cores)
        self._recorder = Recorder(run, network, self._memory, clock)
        self._rows = setup.dataset.rows(TRAIN)
        self._order = (self._rows if state.order is None else state.order).copy()
        self._row_losses = (
            self._recorder.scorer.prepare_row_losses(self._rows) if training.hardest_first else None
        )
        self._whole_set_method = None if optimizer.update else LevenbergMarquardt(setup, network)
        if self._whole_set_method:
            self._program, self._feed = self._whole_set_method.program, Feed(1)
            return
        gradients = allocate(architecture.size)
        self._feed, learning = _plan_batch(setup, network, gradients)
        train = loop.train(
            self._team.program(learning),
            Program(plan_update(setup, self._memory, gradients, clock)),
            self._recorder.end_epoch,
            self._rows,
            self._order,
            len(self._rows),
            setup.batch_size,
            architecture.needs_whole_batch,
            training.shuffle and not training.hardest_first,
            self._feed.lanes,
            self._feed.cursor,
            clock,
        )
        self._program = Program([train])

    def kernels(self) -> set[Kernel]:
        return self._program.kernels() | self._recorder.end_epoch.kernels() | self._team.kernels()

    @property
    def epoch(self) -> int:
        return int(self._clock[loop.EPOCH])

    @property
    def step(self) -> int:
        return int(self._clock[loop.STEP])

    @property
    def batches_per_epoch(self) -> int:
        return -(-len(self._rows) // self._start.setup.batch_size)

    @property
    def stopped(self) -> str:
        """Why the last call ended early, if it did: one of `stopping.REASONS`."""
        return stopping.REASONS[int(self._clock[loop.STOPPED])]

    @property
    def diverged(self) -> bool:
        """The weights are then those of the last sound epoch."""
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
            self._train_until(min(last_epoch, keyframe_due))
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

    def run(self) -> Run:
        """An immutable copy of where training stands."""
        setup, old = self._start.setup, self._start.state
        weights, *slots = map(setup.architecture.read, self._memory)
        counters = Counters(**dict(zip(Counters.model_fields, self._clock.tolist(), strict=False)))
        has_moved = counters.step > old.counters.step and setup.batch_size == 1
        state = replace(
            self._recorder.written_into(old),
            weights=weights,
            slots=tuple(slots),
            counters=counters,
            damping=self._damping if self._whole_set_method else None,
            order=self._order.copy() if self._row_losses and counters.position else None,
            last_row=int(self._feed.cursor[PICKED]) if has_moved else old.last_row,
        )
        self._start = replace(self._start, state=state)
        return self._start

    def _train_until(self, epoch: int) -> None:
        clock = self._clock
        if self._whole_set_method:
            damping = self._whole_set_method.step(self._damping)
            self._damping = damping or FIRST_DAMPING
            clock[[loop.EPOCH, loop.STEP]] += 1
            clock[loop.POSITION], clock[loop.BUDGET] = 0, clock[loop.BUDGET] - 1
            self._recorder.end_epoch.run()
            if damping is None and not self.stopped:
                clock[loop.STOPPED] = stopping.CONVERGED
            return
        if self._row_losses:
            epoch = self.epoch + 1
            if not clock[loop.POSITION]:
                self._order[:] = self._rows[np.argsort(-self._row_losses(), kind="stable")]
        clock[loop.LAST_EPOCH] = epoch
        self._team.run(self._program)


def _plan_batch(setup: Setup, network: Network, gradients: Array) -> tuple[Feed, list[Step]]:
    """The fastest way from a batch to its gradient, and the feed that the batch goes into."""
    architecture, rows = network.architecture, setup.batch_size
    if one_row.suits(setup):
        return (feed := Feed(1)), one_row.plan_gradient(setup, network, feed, gradients)
    if shards.count(setup) > 1:
        return (feed := Feed(rows)), shards.plan_sharded(setup, network, feed, gradients)
    feed = Feed(rows + 1) if architecture.needs_whole_batch else architecture.feed(rows)
    return feed, plan_gradient(setup, network, feed, gradients)[0]
