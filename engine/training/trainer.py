"""Plans a run into programs and moves it on. The window and the command line share it."""

import time
from dataclasses import replace

import numpy as np

from engine import penalties
from engine.analysis.scores import Scorer, Scoring
from engine.data.split import TRAIN, VALIDATION
from engine.kernels.compiler import Kernel, Step
from engine.kernels.memory import Array, allocate, scalars
from engine.kernels.program import Program
from engine.kernels.rows import Feed, Rows
from engine.network import Network
from engine.optimizers import OPTIMIZERS
from engine.training import loop
from engine.training.film import Still, next_still, with_still
from engine.training.run import Run
from engine.training.state import Best, Counters

CURVE_SAMPLE = 512  # training rows
FOREVER = 2**62

# A loss that has grown this many times over is not coming back, even if it is still finite.
_HOPELESS_GROWTH = 1e12


class Trainer:
    """It can stop after any batch, and where it stops never changes what it learns."""

    def __init__(self, run: Run) -> None:
        self._start, self._history, self._film = run, run.state.history, run.state.film
        setup, size = run.setup, run.setup.architecture.size
        self._optimizer = OPTIMIZERS[run.experiment.training.optimizer]
        # The weights, then each slot of the optimizer's memory.
        self._memory = allocate(1 + self._optimizer.slots, size)
        self._checkpoint, self._best = allocate(*self._memory.shape), allocate(size)
        self._clock = np.zeros(loop.CLOCK_SIZE, np.int64)
        self._gauges = np.zeros(loop.GAUGES_SIZE)
        self._log = np.empty((loop.LOG_LINES, loop.LOG_WIDTH))
        self._seconds_per_batch = np.inf

        network, gradients = Network(setup.architecture, self._memory[0]), allocate(size)
        rows, feed = setup.dataset.rows(TRAIN), Feed(setup.batch_size)
        self._scorings = self._plan_scoring(network, rows)
        record = loop.record_epoch(
            self._clock,
            self._gauges,
            self._log,
            self._memory,
            self._checkpoint,
            self._memory.size,
            self._best,
            size,
        )
        self._end_epoch = Program([*(each.step for each in self._scorings.values()), record])
        train = loop.train(
            Program(self._plan_learning(network, feed, gradients)),
            Program(self._plan_update(gradients)),
            self._end_epoch,
            rows,
            rows.copy(),
            len(rows),
            setup.batch_size,
            run.experiment.training.shuffle,
            feed.lanes,
            feed.cursor,
            self._clock,
        )
        self._program = Program([train])
        self._load_state()

    def kernels(self) -> set[Kernel]:
        return self._program.kernels()

    @property
    def epoch(self) -> int:
        return int(self._clock[loop.EPOCH])

    @property
    def step(self) -> int:
        return int(self._clock[loop.STEP])

    @property
    def batches_per_epoch(self) -> int:
        return -(-self._start.setup.training_rows // self._start.setup.batch_size)

    @property
    def diverged(self) -> bool:
        """Whether the last call blew up. The weights are then those of the last sound epoch."""
        return bool(self._clock[loop.DIVERGED])

    def advance(self, batches: int = FOREVER, *, last_epoch: int = FOREVER) -> None:
        """Train for so many batches, or until the end of that epoch if it comes sooner."""
        clock = self._clock
        clock[loop.BUDGET], clock[loop.DIVERGED] = batches, 0
        if not clock[loop.LOGGED] and not self._history:
            self._end_epoch.run()  # The curves begin with the starting weights.
            self._flush_log()
            self._set_loss_ceiling()
        if not self._film:
            self._take_still()
        while clock[loop.BUDGET] and self.epoch < last_epoch and not self.diverged:
            still_due = next_still(self.epoch)
            clock[loop.LAST_EPOCH] = min(last_epoch, still_due)
            self._program.run()
            if self.epoch == still_due and not self.diverged:
                self._take_still()
            if clock[loop.LOGGED] == loop.LOG_LINES:
                self._flush_log()
        if self.diverged or (clock[loop.POSITION] and not np.isfinite(self._memory).all()):
            self._memory[...] = self._checkpoint
            clock[: loop.COUNTERS] = clock[loop.CHECKPOINT :][: loop.COUNTERS]
            clock[loop.DIVERGED] = 1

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
        self._flush_log()
        architecture, clock = self._start.setup.architecture, self._clock
        weights, *slots = map(architecture.read, self._memory)
        best, best_loss = self._start.state.best, float(self._gauges[loop.BEST_LOSS])
        if np.isfinite(best_loss) and (best is None or best_loss < best.loss):
            best = Best(architecture.read(self._best), int(clock[loop.BEST_EPOCH]), best_loss)
        counters = Counters(**dict(zip(Counters.model_fields, clock.tolist(), strict=False)))
        state = replace(
            self._start.state,
            weights=weights,
            slots=tuple(slots),
            counters=counters,
            best=best,
            history=self._history,
            film=self._film,
        )
        self._start = replace(self._start, state=state)
        return self._start

    def _plan_learning(self, network: Network, feed: Feed, gradients: Array) -> list[Step]:
        """Forward, the loss's gradient, and backward."""
        objective = self._start.setup.objective
        passes = network.plan(objective.dataset.x, feed, gradients)
        y, (fetch, t, weights) = passes.tensors[-1], objective.plan_targets(feed)
        loss = objective.form.gradient(y.values, t, weights, y.gradient, *t.shape, feed.cursor)
        return [*fetch, *passes.forward, loss, *passes.backward]

    def _plan_update(self, gradients: Array) -> list[Step]:
        architecture, training = self._start.setup.architecture, self._start.experiment.training
        steps: list[Step] = []
        for layer, weights, slopes in zip(
            architecture.layers,
            architecture.blocks(self._memory[0]),
            architecture.blocks(gradients),
            strict=True,
        ):
            if weights.size:
                penalised = layer.penalised(weights)
                steps += penalties.penalise(
                    layer.penalised(slopes), penalised, training.l1, training.l2
                )
                steps += penalties.decay(penalised, training.rate, training.weight_decay)
                if not training.train_biases:
                    steps.append(penalties.hold_still(slopes[len(penalised) :]))
        settings, updates = scalars(training.rate, training.momentum), self._clock[loop.UPDATES :]
        return [
            *steps,
            self._optimizer.update(self._memory, gradients, gradients.size, settings, updates),
        ]

    def _plan_scoring(self, network: Network, rows: Rows) -> dict[str, Scoring]:
        setup = self._start.setup
        if len(rows) > CURVE_SAMPLE:
            random = np.random.default_rng([setup.experiment.data.seed, 2])
            rows = np.sort(random.choice(rows, CURVE_SAMPLE, replace=False))
        scorer, validation = Scorer(network, setup.objective), setup.dataset.rows(VALIDATION)
        scorings = {"train": scorer.plan(rows, self._gauges[loop.TRAIN_TALLY :])}
        if len(validation):
            scorings["validation"] = scorer.plan(validation, self._gauges[loop.VALIDATION_TALLY :])
        self._gauges[[loop.TRAIN_ROWS, loop.VALIDATION_ROWS]] = len(rows), max(len(validation), 1)
        return scorings

    def _take_still(self) -> None:
        weights = self._start.setup.architecture.read(self._memory[0])
        self._film = with_still(self._film, Still(self.epoch, weights))

    def _load_state(self) -> None:
        run, clock = self._start, self._clock
        for memory, values in zip(
            self._memory, (run.state.weights, *run.state.slots), strict=False
        ):
            run.setup.architecture.write(memory, values)
        self._checkpoint[...] = self._memory
        clock[: 2 * loop.COUNTERS] = 2 * [value for _, value in run.state.counters]
        clock[loop.SEED], clock[loop.SHUFFLED_FOR] = run.experiment.seed, -1
        best_loss = run.state.best.loss if run.state.best else np.inf
        self._gauges[loop.BEST_LOSS] = best_loss if "validation" in self._scorings else -np.inf
        self._set_loss_ceiling()

    def _set_loss_ceiling(self) -> None:
        first_loss = self._history.curves["train_loss"][0] if self._history else np.inf
        self._gauges[loop.LOSS_CEILING] = _HOPELESS_GROWTH * (1 + first_loss)

    def _flush_log(self) -> None:
        if not (count := self._clock[loop.LOGGED]):
            return
        self._clock[loop.LOGGED] = 0
        epochs, *means = self._log[:count].T
        curves = {}
        for place, (part, scoring) in enumerate(self._scorings.items()):
            curves[f"{part}_loss"] = means[2 * place]
            if scoring.metric:
                curves[f"{part}_{scoring.metric}"] = scoring.metric_value(means[2 * place + 1])
        self._history = self._history.extended(epochs.astype(np.int64), curves)
