"""Training an agent: a batch is some turns in its world, and what it then learns from them."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from engine.agents.diary import AGE, Diary
from engine.agents.experience import Experience
from engine.agents.method import Kit
from engine.heads.scores import Scores
from engine.kernels.compiler import Kernel
from engine.kernels.memory import allocate
from engine.kernels.program import Program, run
from engine.kernels.vector import Doubles, Ints
from engine.networks.network import Network
from engine.training import loop
from engine.training.acting import CHOOSING, agent_ends, agent_scores, episodes_of
from engine.training.loop import BUDGET, EPOCH, POSITION, STEP, UPDATES
from engine.training.methods.base import ScoredMethod
from engine.training.recorder import ScoreRecorder
from engine.training.setup import Setup
from engine.training.state import State
from engine.training.update import plan_update
from engine.training.workspace import Workspace
from engine.worlds.rollout import Rollout

_ACTING, _LEARNING = 4 << 32, 5 << 32  # added to the seed. The parts' episodes have the lower ones.


@Kernel
def _count_update(clock: Ints, age: Ints, counts: Ints, epoch_steps: int) -> None:
    clock[UPDATES] += 1
    age[EPOCH], age[POSITION] = counts[AGE] // epoch_steps, counts[AGE] % epoch_steps
    age[STEP] = age[UPDATES] = clock[UPDATES]


@Kernel
def _train(
    turn: Ints, turns: int, learn: Ints, clock: Ints, epochs: Doubles, steps: int, epoch_steps: int
) -> None:
    """Train until the budget is spent or the epoch is done. A batch takes `steps`."""
    while clock[BUDGET] > 0 and clock[POSITION] < epoch_steps:
        for done in range(turns):
            epochs[0] = clock[EPOCH] + (clock[POSITION] + steps * done / turns) / epoch_steps
            run(turn)
        run(learn)
        clock[STEP] += 1
        clock[BUDGET] -= 1
        clock[POSITION] += steps


class Acting(ScoredMethod):
    @staticmethod
    def scores(
        setup: Setup, network: Network, state: State, parts: Iterable[int]
    ) -> dict[str, Scores | None]:
        return agent_scores(setup, network, state, parts)

    def __init__(self, setup: Setup, state: State, workspace: Workspace) -> None:
        self._setup, self._clock = setup, (clock := workspace.clock)
        ends, network, seed = agent_ends(setup), workspace.network, setup.experiment.seed
        method, epochs, diary = ends.method, np.zeros(1), Diary()
        rollout = Rollout(
            ends.world,
            network,
            method.copies,
            _ACTING + seed,
            lambda scores, feed: method.plan_exploring(scores, feed, epochs),
        )
        # The loss, then the return: this epoch's sum and count, and the last mean and its count.
        self._tallies, self._experience = np.zeros((2, 4)), Experience(state.experience)
        self._experience.keep(turn=rollout.turn, tallies=self._tallies)
        self._experience.keep(records=rollout.records)
        diary.keep_in(self._experience)
        if state.counters.step and not (state.counters.updates or state.slots):
            diary.counts[AGE] = 0

        age, gradients = np.zeros(loop.COUNTERS, np.int64), allocate(network.architecture.size)
        count = _count_update(clock, age, diary.counts, setup.epoch_rows)
        kit = Kit(
            ends.world,
            network,
            rollout,
            self._experience,
            setup.batch_size,
            gradients,
            Program([count, *plan_update(setup, workspace.memory, gradients, age)]),
            clock[UPDATES:],
            _LEARNING + seed,
            self._tallies[0],
        )
        memory, learn = method.plan_learning(kit)
        turn = [rollout.begin, diary.note_visits(rollout.records), *rollout.decide, rollout.move]
        turn.append(memory.remember(rollout.records))
        turn.append(diary.note_returns(rollout.records, self._tallies[1], epochs))
        sizes = method.copies * method.turns, setup.epoch_rows
        self.program = Program(
            [_train(Program(turn), method.turns, Program(learn), clock, epochs, *sizes)]
        )
        self._choosing = episodes_of(setup, network, CHOOSING)
        self.recorder = ScoreRecorder(setup, state, workspace, self._measure)

    def kernels(self) -> set[Kernel]:
        return self.program.kernels() | self._choosing.program.kernels()

    def written_into(self, state: State) -> State:
        return replace(state, experience=self._experience.copies())

    def _measure(self) -> tuple[dict[str, float], float]:
        for tally in self._tallies:
            if tally[1] > 0:
                tally[:] = 0, 0, tally[0] / tally[1], tally[1]
        (loss, _), (mean, episodes) = self._tallies[:, 2:].tolist()
        returns = self._choosing.play()[0]
        curves = {"train_loss": loss, "validation_return": float(returns.mean())}
        leeway = float(returns.std()) / len(returns) ** 0.5
        return curves | ({"train_return": mean} if episodes else {}), leeway
