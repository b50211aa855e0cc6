"""What every world declares, and the record in which a copy of one is played."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from engine.common.numerics import Numbers
from engine.common.onnx_builder import OnnxGraph
from engine.kernels.compiler import Kernel, Step, inline, kernel_variant
from engine.kernels.memory import Array, allocate, padded, scalars
from engine.kernels.program import Program
from engine.kernels.vector import LANES, Doubles, Floats, load, offset, store

MOST_OBSERVED, MOST_VARIABLES, MOST_ACTIONS = 6, 4, 4

# A record starts with a transition: what was seen before and after an action, and what came of it.
# An episode is OVER if it has ENDED, or else if the time limit has cut it off.
BEFORE, AFTER = 0, MOST_OBSERVED
ACTION, REWARD, ENDED, OVER = range(2 * MOST_OBSERVED, 2 * MOST_OBSERVED + 4)
TRANSITION = OVER + 1
CHANCE, STEPS, RETURN, STATE = range(TRANSITION, TRANSITION + 4)
RECORD = STATE + MOST_VARIABLES

# From the state, the action, a uniform number and the world's table, to the reward and whether the
# episode has ended. It changes the state.
Move = Callable[[Doubles, int, float, Doubles], tuple[float, bool]]
Observe = Callable[[Doubles, Doubles], None]  # writes what is seen of a state


class Variable(NamedTuple):
    name: str
    low: float  # of its usual range
    high: float


class Dynamics(NamedTuple):
    look: Kernel
    take_turns: Kernel


def _see_all(seen: Doubles, state: Doubles) -> None:
    for i in range(MOST_VARIABLES):
        seen[i] = state[i]


def compile_dynamics(name: str, move: Move, observe: Observe = _see_all) -> Dynamics:
    moved, observed = inline(move), inline(observe)

    @kernel_variant(name)
    def look(records: Doubles, count: int) -> None:
        for at in range(0, count * RECORD, RECORD):
            observed(offset(records, at + BEFORE), offset(records, at + STATE))

    @kernel_variant(name)
    def take_turns(records: Doubles, count: int, table: Doubles, limit: int) -> None:
        for at in range(0, count * RECORD, RECORD):
            record, state = offset(records, at), offset(records, at + STATE)
            reward, has_ended = moved(state, int(record[ACTION]), record[CHANCE], table)
            observed(offset(record, AFTER), state)
            record[STEPS] += 1.0
            record[RETURN] += reward
            record[REWARD], record[ENDED] = reward, has_ended
            record[OVER] = has_ended or record[STEPS] >= limit

    return Dynamics(look, take_turns)


@inline
def bounded(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@Kernel
def _scale(out: Floats, seen: Floats, width: int, lanes: int, ranges: Floats) -> None:
    """`ranges` has the middle and half the length of each."""
    for k in range(width):
        for i in range(k * lanes, (k + 1) * lanes, LANES):
            store(out, i, (load(seen, i) - ranges[2 * k]) / ranges[2 * k + 1])


@dataclass(frozen=True, eq=False, kw_only=True)
class World:
    name: str
    title: str
    help: str
    dynamics: Dynamics
    actions: tuple[str, ...]
    state: tuple[Variable, ...]
    observed: tuple[Variable, ...]
    starts: tuple[tuple[float, float], ...]  # for each of the state: it starts between these
    limit: int  # steps in an episode
    returns: tuple[float, float]  # the range that charts show
    aim: float | None = None  # the mean return at which it counts as solved
    value_scale: float = 50.0  # about the size of a discounted return
    epoch_steps: int = 2048
    pace: float  # steps a second, for watching
    axes: tuple[int, ...] = (0, 1)  # the variables that say most
    idle: int | None = None  # the action that does nothing
    nudge: tuple[int, float] | None = None  # a push by hand adds so much to this variable
    table: Numbers = field(default_factory=lambda: np.zeros(1))

    @property
    def input_names(self) -> Sequence[str]:
        return [each.name for each in self.observed]

    def plan_inputs(self, out: Array, seen: Array) -> Step:
        """From observations to a network's inputs, both as [value, lane]."""
        return _scale(out, seen, *out.shape, scalars(*self._ranges.ravel()))

    def inputs_in_onnx(self, graph: OnnxGraph, seen: str) -> str:
        middles, halves = self._ranges.T
        return graph.add("Div", graph.add("Sub", seen, middles), halves)

    def inputs(self, seen: Numbers | Array) -> Array:
        """A network's inputs for each row of observations."""
        given, out = (
            allocate(n, padded(len(seen))) for n in (seen.shape[1], len(self.input_names))
        )
        given[:, : len(seen)] = seen.T
        Program([self.plan_inputs(out, given)]).run()
        return np.ascontiguousarray(out.T[: len(seen)])

    def observations(self, states: Numbers | Array) -> Numbers:
        records = np.zeros((len(states), RECORD))
        records[:, STATE:][:, : len(self.state)] = states
        Program([self.dynamics.look(records, len(records))]).run()
        return records[:, BEFORE:][:, : len(self.observed)]

    def typical_states(self, count: int) -> Numbers:
        _, lows, highs = zip(*self.state, strict=True)
        return np.random.default_rng(0).uniform(lows, highs, (count, len(lows)))

    @property
    def _ranges(self) -> Numbers:
        return np.array([((high + low) / 2, (high - low) / 2) for _, low, high in self.observed])


def around_zero(name: str, reach: float = math.pi) -> Variable:
    return Variable(name, -reach, reach)
