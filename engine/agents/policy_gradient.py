"""REINFORCE (Williams, 1992) and PPO (Schulman and others, 2017): do more of what went well.

Surprise:    δ = r + γ V(s′) − V(s), with V(s′) = 0 at an end. The time limit is no end.
Advantage:   A = δ + γ λ A′ within an episode. With λ = 1 it is the return from here on, less V(s).
Loss:        −min(ρ A, clip(ρ, 1 − c, 1 + c) A) − β entropy + ½ (V(s) − A − the old V(s))²

ρ is the action's probability over what it was when it was taken. REINFORCE makes one update from
whole episodes, so ρ is 1 and the gradient is −A ∇log π. The network gives the actions' logits and
then V, in units of the world's `value_scale`. A is divided by its spread over the batch.
"""

import math
from typing import Literal

import numpy as np
from pydantic import Field

from engine.agents.method import LOSS, LOSS_ROWS, AgentMethod, Kit, Transitions
from engine.common.numerics import Numbers
from engine.common.settings import stops
from engine.kernels import functions as f
from engine.kernels.compiler import Kernel, Step
from engine.kernels.memory import Array, allocate, scalars
from engine.kernels.noise import Noise
from engine.kernels.program import Program, run
from engine.kernels.rows import COUNT, KEY, START, TOTAL, Feed, feed_rows, real_lanes, shuffle
from engine.kernels.softmax import exponentials
from engine.kernels.vector import (
    LANES,
    Doubles,
    Floats,
    Ints,
    absolute,
    lane_sum,
    load,
    mix,
    offset,
    splat,
    store,
    where,
)
from engine.worlds.world import ACTION, AFTER, BEFORE, ENDED, OVER, REWARD, TRANSITION

# What is worked out for each transition before any update.
_LOG_CHANCE, _VALUE, _VALUE_AHEAD, _ADVANTAGE, _TARGET = range(_NOTES := 5)
# The settings of the advantages, and of the loss.
_DISCOUNT, _LAMBDA, _SCALE, _BASELINE, _CENTRED = range(5)
_CLIP, _ENTROPY, _VALUE_WEIGHT = range(3)

_BOLD = {"epochs": 200, "passes": 4, "learning_rate": 0.003}  # for PPO, where rewards are rare


@Kernel
def _add_gumbel(scores: Floats, draws: Floats, size: int) -> None:
    """The highest is then a draw from the softmax."""
    for i in range(0, size, LANES):
        wait = f.at_least(-f.log(1.0 - load(draws, i)), 1e-12)
        store(scores, i, load(scores, i) - f.log(wait))


@Kernel
def _take_notes(
    notes: Floats,
    work: Floats,
    y: Floats,
    ahead: Floats,
    rows: Floats,
    actions: int,
    lanes: int,
    cursor: Ints,
) -> None:
    """For rows that are fed in order."""
    for lane in range(0, lanes, LANES):
        largest, total = exponentials(offset(work, lane), offset(y, lane), actions, lanes, 1.0)
        store(work, lane, largest + f.log(total))
    for lane in range(cursor[COUNT]):
        note, taken = offset(notes, (cursor[START] + lane) * _NOTES), rows[ACTION * lanes + lane]
        note[_LOG_CHANCE] = y[min(max(int(taken), 0), actions - 1) * lanes + lane] - work[lane]
        note[_VALUE], note[_VALUE_AHEAD] = y[actions * lanes + lane], ahead[actions * lanes + lane]


@Kernel
def _advantages(notes: Floats, table: Floats, count: Ints, copies: int, settings: Doubles) -> None:
    """Each copy's next transition is `copies` rows on."""
    rows, discount, total, squares = count[0], settings[_DISCOUNT], 0.0, 0.0
    for i in range(rows - 1, -1, -1):
        note, row = offset(notes, i * _NOTES), offset(table, i * TRANSITION)
        target = row[REWARD] / settings[_SCALE] + (
            0.0 if row[ENDED] else discount * note[_VALUE_AHEAD]
        )
        if i + copies < rows and not row[OVER]:
            later = offset(note, copies * _NOTES)
            target += discount * settings[_LAMBDA] * (later[_TARGET] - later[_VALUE])
        note[_TARGET], note[_ADVANTAGE] = target, target - settings[_BASELINE] * note[_VALUE]
        total, squares = total + note[_ADVANTAGE], squares + note[_ADVANTAGE] ** 2
    centre = settings[_CENTRED] * total / rows
    spread = math.sqrt(max(squares / rows - centre * centre, 0.0)) + 1e-8
    for i in range(_ADVANTAGE, rows * _NOTES, _NOTES):
        notes[i] = (notes[i] - centre) / spread


@Kernel
def _policy_loss(
    tally: Doubles,
    dy: Floats,
    y: Floats,
    rows: Floats,
    notes: Floats,
    actions: int,
    lanes: int,
    settings: Floats,
    cursor: Ints,
) -> None:
    for lane in range(0, lanes, LANES):
        weight, taken = (
            real_lanes(1.0 / splat(cursor[TOTAL]), lane, cursor),
            load(rows, ACTION * lanes + lane),
        )
        largest, total = exponentials(offset(dy, lane), offset(y, lane), actions, lanes, 1.0)
        log_total, log_chance, entropy = largest + f.log(total), splat(0.0), splat(0.0)
        for action in range(actions):
            own = load(y, action * lanes + lane) - log_total
            log_chance = where(absolute(taken - float(action)) < 0.5, own, log_chance)
            entropy -= own * load(dy, action * lanes + lane) / total
        advantage = load(notes, _ADVANTAGE * lanes + lane)
        ratio = f.exp(f.clamp(log_chance - load(notes, _LOG_CHANCE * lanes + lane), 20.0))
        pull = where((ratio - 1.0) * f.sign(advantage) > settings[_CLIP], 0.0, ratio * advantage)
        for action in range(actions):
            at, is_taken = action * lanes + lane, absolute(taken - float(action)) < 0.5
            chance, surprise = load(dy, at) / total, load(y, at) - log_total + entropy
            slope = (
                pull * (chance - where(is_taken, 1.0, 0.0)) + settings[_ENTROPY] * chance * surprise
            )
            store(dy, at, f.flush(weight * slope, 1e-15))
        error = load(y, actions * lanes + lane) - load(notes, _TARGET * lanes + lane)
        store(dy, actions * lanes + lane, f.flush(weight * settings[_VALUE_WEIGHT] * error, 1e-15))
        tally[LOSS] += lane_sum(real_lanes(error * error, lane, cursor))
    tally[LOSS_ROWS] += cursor[COUNT]


@Kernel
def _in_order(chunk: Ints, rows: Ints, count: Ints, lanes: int, cursor: Ints) -> None:
    feed_rows(chunk, rows, count[0], lanes, cursor)


@Kernel
def _passes(
    chunk: Ints,
    update: Ints,
    rows: Ints,
    order: Ints,
    count: Ints,
    passes: int,
    size: int,
    key: int,
    turn: Ints,
    lanes: int,
    cursor: Ints,
) -> None:
    """Go over the transitions so many times, in batches, and then forget them."""
    for done in range(passes):
        own = mix(mix(key, turn[0]), done)
        shuffle(order, rows, count[0], own)
        for first in range(0, count[0], size):
            cursor[KEY] = mix(own, -1 - first)
            feed_rows(chunk, offset(order, first), min(size, count[0] - first), lanes, cursor)
            run(update)
    count[0] = 0


@Kernel
def _after_episodes(
    learn: Ints, finished: Ints, wanted: int, record: Doubles, stored: Ints, capacity: int
) -> None:
    finished[0] += int(record[OVER] > 0)
    if finished[0] >= wanted or stored[0] >= capacity:
        finished[0], stored[0] = 0, min(stored[0], capacity)
        run(learn)


class PolicyMethod(AgentMethod):
    exploration: float = Field(
        0.0,
        ge=0,
        le=10,
        title="Exploration",
        description="While it trains, it draws its actions from its own probabilities. This bonus "
        "for their entropy keeps it from making up its mind too soon.",
        json_schema_extra=stops(0, 0.001, 0.003, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1),
    )
    value_weight: float = Field(
        1.0, ge=0, le=1000, description="How much the value's error counts beside the policy's."
    )

    has_critic, loss_title = True, "value error²"
    loss_help = (
        "The mean squared error of the value output, in units of the world's usual return. The "
        "policy's own loss says nothing of progress."
    )

    def plan_exploring(self, scores: Array, feed: Feed, epochs: Numbers) -> list[Step]:
        draws = allocate(*scores.shape)
        return [Noise(feed).uniform(draws), _add_gumbel(scores, draws, scores.size)]

    def plan_notes(
        self, kit: Kit, memory: Transitions, foresight: float, *, baseline: bool, is_centred: bool
    ) -> tuple[Array, list[Step]]:
        """What is worked out before any update, and the steps that do it."""
        count, actions = len(memory.table), len(kit.world.actions)
        feed, notes = kit.network.architecture.feed(count), allocate(count, _NOTES)
        rows, work = allocate(TRANSITION, feed.lanes), allocate(actions, feed.lanes)
        here, there = (kit.plan_pass(feed, rows[at:]) for at in (BEFORE, AFTER))
        y, ahead = here.tensors[-1].values, there.tensors[-1].values
        chunk = [feed.gather(rows, memory.table), *here.forward, *there.forward]
        chunk.append(_take_notes(notes, work, y, ahead, rows, *work.shape, feed.cursor))
        settings = np.array([self.discount, foresight, kit.world.value_scale, baseline, is_centred])
        return notes, [
            _in_order(Program(chunk), np.arange(count), memory.stored, feed.lanes, feed.cursor),
            _advantages(notes, memory.table, memory.stored, self.copies, settings),
        ]

    def plan_passes(
        self, kit: Kit, memory: Transitions, notes: Array, passes: int, size: int, clip: float
    ) -> Step:
        feed, every = kit.network.architecture.feed(size), np.arange(len(notes))
        rows, noted = allocate(TRANSITION, feed.lanes), allocate(_NOTES, feed.lanes)
        through, sizes = (
            kit.plan_pass(feed, rows[BEFORE:], learns=True),
            (len(kit.world.actions), feed.lanes),
        )
        y, settings = through.tensors[-1], scalars(clip, self.exploration, self.value_weight)
        chunk = [
            feed.gather(rows, memory.table),
            feed.gather(noted, notes),
            *through.forward,
            _policy_loss(
                kit.tally, y.gradient, y.values, rows, noted, *sizes, settings, feed.cursor
            ),
            *through.backward,
        ]
        batches = every, every.copy(), memory.stored, passes, size, kit.key, kit.rollout.turn
        return _passes(Program(chunk), kit.update, *batches, feed.lanes, feed.cursor)


class Reinforce(PolicyMethod):
    kind: Literal["reinforce"] = "reinforce"
    title = "REINFORCE"
    help = "Plays whole episodes, and makes each action likelier by the return that followed it."
    unused = ("batch_size",)
    tuning = {  # noqa: RUF012  (It is a ClassVar.)
        "": {"widths": (32, 32), "activation": "tanh", "learning_rate": 0.005, "epochs": 150},
        "mountain_car": {"epochs": 300, "episodes": 1, "exploration": 0.01},
        "frozen_lake": {"epochs": 400, "episodes": 4, "exploration": 0.05},
        "cliff_walking": {
            "widths": (),
            "learning_rate": 0.02,
            "epochs": 400,
            "episodes": 1,
            "exploration": 0.05,
        },
        "grid": {"epochs": 400, "episodes": 4, "exploration": 0.05},
    }

    episodes: int = Field(
        2,
        ge=1,
        le=100,
        title="Episodes an update",
        description="More give a steadier gradient, and fewer updates.",
        json_schema_extra=stops(1, 2, 3, 4, 6, 8, 12, 16, 32, 64),
    )
    baseline: bool = Field(
        True,
        title="Baseline",
        description="Whether each return is compared with what was expected there. That leaves "
        "the gradient's mean as it is, and takes away much of its noise.",
    )

    def plan_learning(self, kit: Kit) -> tuple[Transitions, list[Step]]:
        memory, finished = (
            Transitions(count := self.episodes * kit.world.limit),
            np.zeros(1, np.int64),
        )
        kit.experience.keep(transitions=memory.table, stored=memory.stored, finished=finished)
        notes, steps = self.plan_notes(kit, memory, 1.0, baseline=self.baseline, is_centred=False)
        learn = Program([*steps, self.plan_passes(kit, memory, notes, 1, count, math.inf)])
        watched = kit.rollout.records, memory.stored, count
        return memory, [_after_episodes(learn, finished, self.episodes, *watched)]


class Ppo(PolicyMethod):
    kind: Literal["ppo"] = "ppo"
    title = "PPO"
    help = "Like REINFORCE, but learns many times from each stretch of play, and never too much."
    tuning = {  # noqa: RUF012
        "": {
            "widths": (64, 64),
            "activation": "tanh",
            "learning_rate": 0.001,
            "batch_size": 256,
            "clip": 0.5,
            "epochs": 50,
        },
        "cart_pole": {"foresight": 0.98, "stretch": 128},
        "mountain_car": _BOLD
        | {"passes": 6, "foresight": 0.98, "stretch": 64, "exploration": 0.01},
        "frozen_lake": _BOLD | {"exploration": 0.1},
        "cliff_walking": _BOLD | {"exploration": 0.05, "widths": (), "learning_rate": 0.02},
        "grid": _BOLD | {"exploration": 0.1},
    }

    clip_range: float = Field(
        0.2,
        ge=0,
        le=100,
        title="Clip range",
        description="An action is pushed no further once its probability has changed by this "
        "share. 0 is off.",
        json_schema_extra=stops(0, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 1),
    )
    passes: int = Field(
        10,
        ge=1,
        le=100,
        title="Passes",
        description="How many times it goes over each stretch of play.",
        json_schema_extra=stops(1, 2, 3, 4, 6, 8, 10, 15, 20, 30, 50),
    )
    foresight: float = Field(
        0.9,
        ge=0,
        le=1,
        title="Foresight λ",
        description="At 1 an action is judged by all the rewards that followed, which is noisy. At "
        "0 it is judged by the next reward and the next state's value, which may be wrong.",
        json_schema_extra=stops(0, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.98, 1),
    )
    worlds: int = Field(16, ge=1, le=64, description="It plays in so many copies of the world.")
    stretch: int = Field(32, ge=1, le=2048, description="The steps in each before it learns.")

    @property
    def copies(self) -> int:
        return self.worlds

    @property
    def turns(self) -> int:
        return self.stretch

    def plan_learning(self, kit: Kit) -> tuple[Transitions, list[Step]]:
        memory = Transitions(self.worlds * self.stretch)
        notes, steps = self.plan_notes(kit, memory, self.foresight, baseline=True, is_centred=True)
        size, clip = min(kit.batch_size, len(notes)), self.clip_range or math.inf
        return memory, [*steps, self.plan_passes(kit, memory, notes, self.passes, size, clip)]
