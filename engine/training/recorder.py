"""What happens between epochs: scoring, the history, the best weights, checkpoints and rules."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from engine.data.split import TRAIN, VALIDATION
from engine.heads.scores import Scorer
from engine.kernels.compiler import Step
from engine.kernels.memory import Array, allocate
from engine.kernels.program import Program
from engine.networks.network import Network
from engine.training import loop, stopping
from engine.training.keyframes import Keyframe, with_keyframe
from engine.training.learning import plan_gradient
from engine.training.run import Run
from engine.training.state import Best, State
from engine.training.update import measure_norm, plan_penalties

# A loss that has grown this many times over is not coming back, even if it is still finite.
_HOPELESS_GROWTH = 1e12


class Recorder:
    def __init__(self, run: Run, network: Network, memory: Array, clock: NDArray[np.int64]) -> None:
        setup, state = run.setup, run.state
        self._setup, self._memory, self._clock = setup, memory, clock
        self._history, self._keyframes, self._best = state.history, state.keyframes, state.best
        self._checkpoint, self._best_memory = allocate(*memory.shape), allocate(memory.shape[1])
        self._checkpoint[...] = memory
        self._gauges = gauges = np.zeros(loop.GAUGES_SIZE)
        self._log = np.empty((loop.LOG_LINES, loop.LOG_WIDTH))

        self.scorer, validation = Scorer(network, setup.objective), setup.dataset.rows(VALIDATION)
        tallies = gauges[loop.TRAIN_TALLY :][: 2 * loop.TALLY_SIZE].reshape(2, -1)
        self._scorings = {"train": self.scorer.plan(setup.training_sample, tallies[0])}
        gauges[[loop.TRAIN_ROWS, loop.VALIDATION_ROWS]] = (
            len(setup.training_sample),
            max(len(validation), 1),
        )
        gauges[loop.BEST_LOSS] = -np.inf
        if len(validation):
            self._scorings["validation"] = self.scorer.plan(validation, tallies[1])
            gauges[loop.BEST_LOSS] = state.best.loss if state.best else np.inf
        clock[loop.BEST_EPOCH] = state.best.epoch if state.best else state.counters.epoch
        self._set_loss_ceiling()

        is_perceptron = setup.head.stops_without_mistakes
        self.limits = stopping.thresholds(
            run.experiment.training, is_perceptron=is_perceptron, has_validation=len(validation) > 0
        )
        record = loop.record_epoch(
            clock,
            gauges,
            self._log,
            memory,
            self._checkpoint,
            memory.size,
            self._best_memory,
            memory.shape[1],
        )
        scoring = [each.step for each in self._scorings.values()]
        self.end_epoch = Program(
            [*scoring, record, *self._plan_rules(network, stopping.recall(run))]
        )

    def begin(self) -> None:
        """Start the curves and the keyframes with the starting weights."""
        if not self._clock[loop.LOGGED] and not self._history:
            self.end_epoch.run()
            self.flush()
            self._set_loss_ceiling()
        if not self._keyframes:
            self.take_keyframe()

    def take_keyframe(self) -> None:
        weights = self._setup.architecture.read(self._memory[0])
        self._keyframes = with_keyframe(
            self._keyframes, Keyframe(int(self._clock[loop.EPOCH]), weights)
        )

    def roll_back(self) -> None:
        self._memory[...] = self._checkpoint
        self._clock[: loop.COUNTERS] = self._clock[loop.CHECKPOINT :][: loop.COUNTERS]
        self._clock[loop.STOPPED] = stopping.DIVERGED

    def flush(self) -> None:
        """Move the compiled loop's log into the history."""
        if not (count := self._clock[loop.LOGGED]):
            return
        self._clock[loop.LOGGED] = 0
        epochs, means = self._log[:count, 0], self._log[:count, 1:].T.reshape(2, -1, count)
        curves = {
            f"{part}_{name}": curve
            for (part, scoring), own in zip(self._scorings.items(), means, strict=False)
            for name, curve in scoring.scores(own).items()
        }
        self._history = self._history.extended(epochs.astype(np.int64), curves)

    def written_into(self, state: State) -> State:
        self.flush()
        loss = float(self._gauges[loop.BEST_LOSS])
        if np.isfinite(loss) and (self._best is None or loss < self._best.loss):
            weights = self._setup.architecture.read(self._best_memory)
            self._best = Best(weights, int(self._clock[loop.BEST_EPOCH]), loss)
        return replace(state, best=self._best, history=self._history, keyframes=self._keyframes)

    def _plan_rules(self, network: Network, watch: NDArray[np.float64]) -> list[Step]:
        steps = []
        if self.limits[[stopping.CONVERGED, stopping.GRADIENT]].max() > 0:
            rows, gradients = self._setup.dataset.rows(TRAIN), allocate(network.architecture.size)
            feed = network.architecture.feed(len(rows))
            whole_set = plan_gradient(self._setup, network, feed, gradients, is_learning=False)[0]
            steps = [
                feed.over(rows, whole_set),
                *plan_penalties(self._setup, network.memory, gradients),
            ]
            steps.append(measure_norm(watch[stopping.GRADIENT_NORM :], gradients, gradients.size))
        if self.limits.max() > 0:
            steps.append(stopping.check_rules(self._clock, self._log, self.limits, watch))
        return steps

    def _set_loss_ceiling(self) -> None:
        first_loss = self._history.curves["train_loss"][0] if self._history else np.inf
        self._gauges[loop.LOSS_CEILING] = _HOPELESS_GROWTH * (1 + abs(first_loss))
