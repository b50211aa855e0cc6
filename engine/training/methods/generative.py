"""Training a generative method: for each of its phases, a batch drawn at random and an update."""

from collections.abc import Iterable, Iterator

import numpy as np

from engine.data.split import PART_NAMES, TRAIN
from engine.generative import fidelity
from engine.generative.method import EPOCH_BATCHES
from engine.heads.scores import Scores
from engine.kernels.compiler import Kernel, Step
from engine.kernels.memory import allocate
from engine.kernels.program import Program, run
from engine.kernels.rows import KEY, Feed, feed_rows
from engine.kernels.vector import Ints, mix
from engine.networks.network import Network
from engine.training import loop
from engine.training.generating import SampleScorer, plan_batch, scored_rows, yardstick
from engine.training.loop import BUDGET, EPOCH, POSITION, SEED, STEP, UPDATES
from engine.training.methods.base import ScoredMethod
from engine.training.recorder import ScoreRecorder
from engine.training.setup import Setup
from engine.training.state import State
from engine.training.update import plan_update
from engine.training.workspace import Workspace

_LEEWAY = 0.2  # over the root of the held-out rows: about the standard error of the quality


@Kernel
def _over_drawn(
    program: Ints,
    rows: Ints,
    count: int,
    drawn: Ints,
    size: int,
    lanes: int,
    cursor: Ints,
    clock: Ints,
    phase: int,
) -> None:
    cursor[KEY] = mix(mix(mix(clock[SEED], 2), clock[STEP]), phase)
    key = mix(cursor[KEY], -2)
    for i in range(size):
        drawn[i] = rows[((mix(key, i) & 0x7FFFFFFF) * count) >> 31]
    feed_rows(program, drawn, size, lanes, cursor)


@Kernel
def _train(phases: Ints, clock: Ints, age: Ints, batch_size: int) -> None:
    """Train until the budget is spent or the epoch is done.

    `age` is the clock as it would be had training begun when the optimizer's memory was last
    cleared. The schedule follows it, so that a new layer or newly painted points are learnt.
    """
    while clock[BUDGET] > 0 and clock[POSITION] < EPOCH_BATCHES * batch_size:
        age[EPOCH] = clock[UPDATES] // EPOCH_BATCHES
        age[POSITION] = clock[UPDATES] % EPOCH_BATCHES * batch_size
        clock[UPDATES] += 1
        age[STEP] = age[UPDATES] = clock[UPDATES]
        run(phases)
        clock[STEP] += 1
        clock[BUDGET] -= 1
        clock[POSITION] += batch_size


class Generative(ScoredMethod):
    @staticmethod
    def scores(
        setup: Setup, network: Network, state: State, parts: Iterable[int]
    ) -> dict[str, Scores | None]:
        scorer = SampleScorer(setup, network, np.array([state.counters.updates]))
        samples = scorer.drawing.encoded()
        return {PART_NAMES[part]: scorer.scores(part, samples) for part in parts}

    def __init__(self, setup: Setup, state: State, workspace: Workspace) -> None:
        self._setup, self._clock = setup, workspace.clock
        self._scorer = SampleScorer(setup, workspace.network, self._clock[UPDATES:])
        age = np.zeros(loop.COUNTERS, np.int64)
        phases = Program(self._plan_phases(workspace, age))
        self.program = Program([_train(phases, self._clock, age, setup.batch_size)])
        self._leeway = _LEEWAY / len(scored_rows(setup.dataset, setup.dataset.judged_part)) ** 0.5
        self.recorder = ScoreRecorder(setup, state, workspace, self._measure)

    def kernels(self) -> set[Kernel]:
        programs = self.program, *self._scorer.programs()
        return fidelity.KERNELS.union(*(program.kernels() for program in programs))

    def _plan_phases(self, workspace: Workspace, age: np.ndarray) -> Iterator[Step]:
        setup, generator, clock = self._setup, self._scorer.generator, self._clock
        architecture, size = setup.architecture, setup.batch_size
        feed = Feed(size) if architecture.needs_whole_batch else architecture.feed(size)
        fetch, batch = plan_batch(generator, setup.dataset, feed, age[UPDATES:], is_learning=True)
        rows, drawn = setup.dataset.whole_rows(TRAIN), np.zeros(size, np.int64)
        gradients, tally = allocate(architecture.size), np.zeros(len(generator.method.losses))
        phases = generator.method.plan_learning(workspace.network, batch, gradients, tally)
        for number, phase in enumerate(phases):
            chunk = Program([*fetch, *phase.forward, *phase.backward])
            picks = rows, len(rows), drawn, size
            yield _over_drawn(chunk, *picks, feed.lanes, feed.cursor, clock, number)
            yield from phase.finish
            yield from plan_update(
                setup, workspace.memory, gradients, age, phase.layers, phase.pace
            )

    def _measure(self) -> tuple[dict[str, float], float]:
        scorer, part = self._scorer, self._setup.dataset.judged_part
        curves = {f"train_{name}": value for name, value in scorer.losses(TRAIN).items()}
        scores = yardstick(self._setup.dataset, part).scores(scorer.drawing.encoded())
        scores |= {"loss": scorer.losses(part)["loss"]}
        curves |= {f"{PART_NAMES[part]}_{name}": value for name, value in scores.items()}
        return curves, self._leeway
