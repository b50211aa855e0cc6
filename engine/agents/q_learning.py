"""Q-learning (Watkins, 1989), in a table or in a network: DQN (Mnih and others, 2015).

Target:   r + γ max Q(s′, ·), or just r if the episode has ended. The time limit is no end.
Loss:     ½ (Q(s, a) − target)², through Q(s, a) alone. For DQN it is Huber's: straight far from 0

A table is a network with no hidden layer and no biases on the cell's one-hot. A step of plain
gradient descent on it is then the textbook's Q(s, a) ← Q(s, a) + α (target − Q(s, a)).
"""

import math
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from engine.agents.method import LOSS, LOSS_ROWS, AgentMethod, Kit, Transitions
from engine.common.numerics import Numbers
from engine.common.settings import stops
from engine.data.dataset import Dataset
from engine.kernels import functions as f
from engine.kernels.compiler import Kernel, Step
from engine.kernels.matrices import sum_each
from engine.kernels.memory import Array, allocate, scalars
from engine.kernels.noise import Noise
from engine.kernels.program import Program, run
from engine.kernels.rows import COUNT, KEY, TOTAL, Feed, feed_rows, real_lanes
from engine.kernels.vector import (
    LANES,
    Doubles,
    Floats,
    Ints,
    absolute,
    lane_sum,
    larger,
    load,
    mix,
    splat,
    store,
    where,
)
from engine.networks.network import Network
from engine.worlds.grids import Grid
from engine.worlds.world import ACTION, AFTER, BEFORE, ENDED, MOST_ACTIONS, REWARD, TRANSITION

# The note of the last update: a transition, then Q(s, ·) before it, Q(s′, ·), and 1 once written.
NOTED_HERE, NOTED_AHEAD = TRANSITION, TRANSITION + MOST_ACTIONS
NOTE_SIZE = NOTED_AHEAD + MOST_ACTIONS + 1

_STEPS = (0, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 0.7, 1)


@Kernel
def _sometimes_at_random(
    scores: Floats, draws: Floats, actions: int, lanes: int, course: Doubles, epochs: Doubles
) -> None:
    """`course` has the last chance, and the epochs over which it falls to that from 1.

    A trace of the draws also breaks ties at 0, or an empty table would always go one way.
    """
    chance = max(course[0], 1.0 - (1.0 - course[0]) * (epochs[0] + 1e-9) / (course[1] + 1e-30))
    for lane in range(0, lanes, LANES):
        is_random = load(draws, actions * lanes + lane) < chance
        for i in range(lane, actions * lanes, lanes):
            draw = load(draws, i)
            store(scores, i, where(is_random, draw, load(scores, i) + 1e-20 * draw))


@Kernel
def _temporal_difference(
    tally: Doubles,
    dy: Floats,
    y: Floats,
    ahead: Floats,
    rows: Floats,
    actions: int,
    lanes: int,
    settings: Floats,
    cursor: Ints,
) -> None:
    """`settings` has the discount, and the error beyond which the loss is straight, as Huber's."""
    share = 1.0 / splat(cursor[TOTAL])
    for lane in range(0, lanes, LANES):
        taken, best, value = load(rows, ACTION * lanes + lane), load(ahead, lane), splat(0.0)
        for action in range(actions):
            best = larger(best, load(ahead, action * lanes + lane))
            value = where(
                absolute(taken - float(action)) < 0.5, load(y, action * lanes + lane), value
            )
        future = where(load(rows, ENDED * lanes + lane) > 0.0, 0.0, settings[0] * best)
        error = real_lanes(value - (load(rows, REWARD * lanes + lane) + future), lane, cursor)
        slope = f.flush(share * f.clamp(error, settings[1]), 1e-15)
        for action in range(actions):
            store(
                dy, action * lanes + lane, where(absolute(taken - float(action)) < 0.5, slope, 0.0)
            )
        tally[LOSS] += lane_sum(error * error)
    tally[LOSS_ROWS] += cursor[COUNT]


@Kernel
def _note(note: Floats, rows: Floats, y: Floats, ahead: Floats, actions: int, lanes: int) -> None:
    for k in range(TRANSITION):
        note[k] = rows[k * lanes]
    for k in range(actions):
        note[NOTED_HERE + k], note[NOTED_AHEAD + k] = y[k * lanes], ahead[k * lanes]
    note[NOTE_SIZE - 1] = 1.0


@Kernel
def _replay(
    chunk: Ints,
    update: Ints,
    picked: Ints,
    size: int,
    stored: Ints,
    capacity: int,
    key: int,
    lanes: int,
    cursor: Ints,
) -> None:
    """Learn from a batch of remembered steps, once there are enough: all, or else a random few."""
    count = min(stored[0], capacity)
    if count >= size:
        cursor[KEY] = mix(key, stored[0])
        for i in range(size):
            picked[i] = (
                ((mix(cursor[KEY], -1 - i) & 0x7FFFFFFF) * count) >> 31 if capacity > size else i
            )
        feed_rows(chunk, picked, size, lanes, cursor)
        run(update)


@Kernel
def _now_and_then(program: Ints, updates: Ints, period: int) -> None:
    if updates[0] % period == 0:
        run(program)


class ValueMethod(AgentMethod):
    exploration: float = Field(
        0.1,
        ge=0,
        le=1,
        title="Exploration ε",
        description="The share of its actions that it takes at random while it trains, so as to "
        "find better ones. It is scored without them.",
        json_schema_extra=stops(*_STEPS),
    )
    exploring_epochs: int = Field(
        0,
        ge=0,
        le=10**6,
        title="Explore first",
        description="At first every action is random, and their share falls to ε over so many "
        "epochs. 0 is off.",
        json_schema_extra=stops(0, 1, 2, 3, 5, 10, 15, 20, 30, 50, 100, 200),
    )

    loss_title = "TD error²"
    loss_help = (
        "The mean squared gap between each Q-value and its target. The targets move as it learns, "
        "so this need not fall."
    )
    unlearnt = ("exploration", "exploring_epochs")
    largest_error: ClassVar[float] = math.inf  # that the gradient follows

    def plan_exploring(self, scores: Array, feed: Feed, epochs: Numbers) -> list[Step]:
        draws = allocate(len(scores) + 1, feed.lanes)
        course = np.array([self.exploration, self.exploring_epochs], float)
        disturb = _sometimes_at_random(scores, draws, *scores.shape, course, epochs)
        return [Noise(feed).uniform(draws), disturb]

    def plan_update(self, kit: Kit, memory: Transitions, size: int, judge: Network) -> Step:
        """One update from so many remembered steps, with the targets that `judge` gives."""
        feed, note = kit.network.architecture.feed(size), np.zeros(NOTE_SIZE, np.float32)
        rows, picked = allocate(TRANSITION, feed.lanes), np.zeros(size, np.int64)
        kit.experience.keep(update=note)
        there = kit.plan_pass(feed, rows[AFTER:], judge)
        here = kit.plan_pass(feed, rows[BEFORE:], learns=True)
        y, ahead = here.tensors[-1], there.tensors[-1].values
        settings = scalars(self.discount, self.largest_error)
        chunk = [
            feed.gather(rows, memory.table),
            *there.forward,
            *here.forward,
            _temporal_difference(
                kit.tally, y.gradient, y.values, ahead, rows, *ahead.shape, settings, feed.cursor
            ),
            _note(note, rows, y.values, ahead, *ahead.shape),
            *here.backward,
        ]
        source = memory.stored, len(memory.table), kit.key
        return _replay(Program(chunk), kit.update, picked, size, *source, feed.lanes, feed.cursor)


class QLearning(ValueMethod):
    kind: Literal["q_learning"] = "q_learning"
    title = "Q-learning"
    help = "Keeps a table of what each action is worth in each cell, and corrects it at every step."
    unused = ("batch_size",)
    layers_refusal = "Q-learning is a table, with no hidden layers. Choose DQN for those."
    tuning = {  # noqa: RUF012  (It is a ClassVar.)
        "": {
            "widths": (),
            "optimizer": "sgd",
            "learning_rate": 0.5,
            "batch_size": 1,
            "init": "zeros",
            "train_biases": False,
            "schedule": "constant",
            "epochs": 40,
        },
        "frozen_lake": {
            "epochs": 200,
            "learning_rate": 0.1,
            "schedule": "cosine",
            "exploration": 0.3,
            "exploring_epochs": 20,
        },
        "cliff_walking": {"discount": 1.0},
        "grid": {"discount": 0.95, "exploration": 0.2, "learning_rate": 0.1, "epochs": 600},
    }

    def refusal(self, dataset: Dataset) -> str:
        if (world := dataset.problem.world) and not isinstance(world, Grid):
            return "needs a world of cells, as no table can list every state of this one"
        return super().refusal(dataset)

    def plan_learning(self, kit: Kit) -> tuple[Transitions, list[Step]]:
        return (last := Transitions(1)), [self.plan_update(kit, last, 1, kit.network)]


class Dqn(ValueMethod):
    kind: Literal["dqn"] = "dqn"
    title = "DQN"
    help = "Q-learning with a network in place of the table, steadied by a memory and a slow copy."
    largest_error = 1.0
    tuning = {  # noqa: RUF012
        "": {
            "widths": (64, 64),
            "activation": "relu",
            "learning_rate": 0.002,
            "batch_size": 64,
            "epochs": 60,
            "exploration": 0.05,
            "exploring_epochs": 10,
        },
        "mountain_car": {
            "discount": 0.97,
            "learning_rate": 0.003,
            "epochs": 80,
            "exploring_epochs": 5,
            "replay": 100_000,
        },
        "cliff_walking": {"epochs": 100, "exploration": 0.1, "replay": 10_000},
        "grid": {
            "discount": 0.95,
            "learning_rate": 0.001,
            "schedule": "constant",
            "epochs": 200,
            "exploration": 0.2,
            "replay": 3000,
        },
    }

    replay: int = Field(
        30_000,
        ge=0,
        le=200_000,
        title="Replay memory",
        description="It learns from steps drawn at random from the last so many. Without that it "
        "sees only steps that are much alike, and forgets the rest. 0 is off.",
        json_schema_extra=stops(0, 100, 300, 1000, 3000, 10_000, 30_000, 100_000),
    )
    target_period: int = Field(
        200,
        ge=0,
        le=10**6,
        title="Target network",
        description="Targets come from a copy of the network that is renewed after so many "
        "updates. Without that they move with each update, and can run away. 0 is off.",
        json_schema_extra=stops(0, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000),
    )
    every: int = Field(2, ge=1, le=256, description="It makes an update after so many steps.")

    @property
    def turns(self) -> int:
        return self.every

    def plan_learning(self, kit: Kit) -> tuple[Transitions, list[Step]]:
        memory, judge, renew = Transitions(max(self.replay, self.every)), kit.network, []
        kit.experience.keep(transitions=memory.table, stored=memory.stored)
        if self.target_period:
            judge = Network(kit.network.architecture)
            judge.memory[:] = kit.network.memory
            kit.experience.keep(target=judge.memory)
            copy = Program(sum_each(judge.memory, [kit.network.memory]))
            renew = [_now_and_then(copy, kit.updates, self.target_period)]
        size = min(kit.batch_size, len(memory.table))
        return memory, [*renew, self.plan_update(kit, memory, size, judge)]
