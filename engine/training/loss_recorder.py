"""Recording a head's scores inside the compiled loop, where an epoch may last a microsecond."""

import numpy as np
from numpy.typing import NDArray

from engine.data.split import TRAIN, VALIDATION
from engine.heads.scores import Scorer
from engine.kernels.compiler import Step
from engine.kernels.memory import allocate
from engine.kernels.program import Program
from engine.networks.network import Network
from engine.training import loop, stopping
from engine.training.learning import plan_gradient
from engine.training.recorder import Recorder
from engine.training.setup import Setup
from engine.training.state import Best, State
from engine.training.update import measure_norm, plan_penalties
from engine.training.workspace import Workspace


class LossRecorder(Recorder):
    """Its `program` ends an epoch. The best weights have the lowest validation loss."""

    def __init__(self, setup: Setup, state: State, workspace: Workspace) -> None:
        super().__init__(setup, state, workspace)
        network, memory = workspace.network, workspace.memory
        self._best_memory = allocate(memory.shape[1])
        self._gauges = gauges = np.zeros(loop.GAUGES_SIZE)
        self._log = np.empty((loop.LOG_LINES, loop.LOG_WIDTH))

        self.scorer, validation = Scorer(network, setup.objective), setup.dataset.rows(VALIDATION)
        tallies = gauges[loop.TRAIN_TALLY :][: 2 * loop.TALLY_SIZE].reshape(2, -1)
        self._scorings = {"train": self.scorer.plan(setup.curve_rows, tallies[0])}
        gauges[[loop.TRAIN_ROWS, loop.VALIDATION_ROWS]] = (
            len(setup.curve_rows),
            max(len(validation), 1),
        )
        gauges[loop.BEST_LOSS], gauges[loop.LOSS_CEILING] = -np.inf, self._loss_ceiling
        if len(validation):
            self._scorings["validation"] = self.scorer.plan(validation, tallies[1])
            gauges[loop.BEST_LOSS] = state.best.loss if state.best else np.inf

        training, is_perceptron = setup.experiment.training, setup.head.stops_without_mistakes
        self.limits = stopping.thresholds(
            training, is_perceptron=is_perceptron, has_validation=len(validation) > 0
        )
        record = loop.record_epoch(
            self._clock,
            gauges,
            self._log,
            memory,
            self._checkpoint,
            memory.size,
            self._best_memory,
            memory.shape[1],
        )
        scoring = [each.step for each in self._scorings.values()]
        rules = self._plan_rules(network, stopping.recall(state.history, training))
        self.program = Program([*scoring, record, *rules])

    def end_epoch(self) -> None:
        self.program.run()

    def flush(self) -> None:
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
        self._gauges[loop.LOSS_CEILING] = self._loss_ceiling
        loss = float(self._gauges[loop.BEST_LOSS])
        if np.isfinite(loss) and (self._best is None or loss < self._best.loss):
            weights = self._setup.architecture.read(self._best_memory)
            self._best = Best(weights, int(self._clock[loop.BEST_EPOCH]), loss)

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
