"""Copies of a world that are played side by side, one in each lane of a network."""

from collections.abc import Callable

import numpy as np

from engine.common.numerics import Numbers
from engine.kernels.compiler import Kernel, Step, inline
from engine.kernels.memory import Array, allocate
from engine.kernels.program import Program, run
from engine.kernels.rows import KEY, Feed
from engine.kernels.vector import Doubles, Floats, Ints, mix, offset
from engine.networks.network import Network
from engine.worlds.world import (
    ACTION,
    BEFORE,
    CHANCE,
    OVER,
    RECORD,
    RETURN,
    STATE,
    STEPS,
    World,
)

Explore = Callable[[Array, Feed], list[Step]]  # plans what disturbs the actions' scores


@inline
def _uniform(key: int, index: int) -> float:
    return float(mix(key, index) & (2**53 - 1)) * 2.0**-53


@Kernel
def _begin(
    records: Doubles, count: int, starts: Doubles, width: int, key: int, turn: Ints, cursor: Ints
) -> None:
    """Draw this turn's chances, and start a new episode wherever one is over."""
    cursor[KEY] = mix(key, turn[0])
    turn[0] += 1
    for at in range(0, count * RECORD, RECORD):
        record, own = offset(records, at), mix(cursor[KEY], -1 - at)
        record[CHANCE] = _uniform(own, width)
        if record[OVER]:
            record[OVER] = record[STEPS] = record[RETURN] = 0.0
            for k in range(width):
                low, high = starts[2 * k], starts[2 * k + 1]
                record[STATE + k] = low + (high - low) * _uniform(own, k)


@Kernel
def _into_lanes(seen: Floats, width: int, lanes: int, records: Doubles, count: int) -> None:
    for lane in range(count):
        for k in range(width):
            seen[k * lanes + lane] = records[lane * RECORD + BEFORE + k]


@Kernel
def _take_best(records: Doubles, count: int, scores: Floats, actions: int, lanes: int) -> None:
    for lane in range(count):
        best = 0
        for action in range(1, actions):
            if scores[action * lanes + lane] > scores[best * lanes + lane]:
                best = action
        records[lane * RECORD + ACTION] = best


@Kernel
def _play_out(results: Doubles, turn: Ints, records: Doubles, count: int) -> None:
    """Until each copy has finished an episode. `results` gets its return and its length."""
    left = count
    while left:
        run(turn)
        for copy in range(count):
            record = offset(records, copy * RECORD)
            if record[OVER] and not results[2 * copy + 1]:
                results[2 * copy], results[2 * copy + 1] = record[RETURN], record[STEPS]
                left -= 1


class Rollout:
    """A turn is to `begin`, `decide` and `move`. All chances follow from the key and the turn."""

    def __init__(
        self, world: World, network: Network, count: int, key: int, explore: Explore | None = None
    ) -> None:
        self.records, self.turn = np.zeros((count, RECORD)), np.zeros(1, np.int64)
        self.reset()
        records, feed = self.records, Feed(count)
        passes, seen = network.fused().plan(None, feed), allocate(len(world.observed), feed.lanes)
        scores, starts = (
            passes.tensors[-1].values[: len(world.actions)],
            np.array(world.starts, float),
        )
        self.begin = _begin(records, count, starts, len(starts), key, self.turn, feed.cursor)
        self.decide = [
            world.dynamics.look(records, count),
            _into_lanes(seen, *seen.shape, records, count),
            world.plan_inputs(passes.tensors[0].values, seen),
            *passes.forward,
            *(explore(scores, feed) if explore else ()),
            _take_best(records, count, scores, *scores.shape),
        ]
        self.move = world.dynamics.take_turns(records, count, world.table, world.limit)

    def reset(self) -> None:
        self.records[:], self.turn[0] = 0, 0
        self.records[:, OVER] = 1


class Episodes:
    """The same episodes, to be played again whenever the network's weights have changed."""

    def __init__(
        self, world: World, network: Network, count: int, key: int, explore: Explore | None = None
    ) -> None:
        self._rollout = rollout = Rollout(world, network, count, key, explore)
        self._results = np.zeros((count, 2))
        turn = Program([rollout.begin, *rollout.decide, rollout.move])
        self.program = Program([_play_out(self._results, turn, rollout.records, count)])

    def play(self) -> tuple[Numbers, Numbers]:
        """Each one's return and length."""
        self._rollout.reset()
        self._results[:] = 0
        self.program.run()
        returns, lengths = self._results.T.copy()
        return returns, lengths
