"""One copy of a world, played a step at a time by an agent or by hand, for watching."""

import numpy as np

from engine.common.numerics import Numbers
from engine.kernels.compiler import Kernel
from engine.kernels.program import Program
from engine.networks.architecture import Architecture
from engine.networks.network import Network
from engine.worlds.rollout import Rollout
from engine.worlds.world import ACTION, ENDED, OVER, RETURN, STATE, STEPS, World

_KEY = 6 << 32  # No other episodes have it.


class Player:
    """Load weights into its `network` at any time. The agent takes its best action."""

    def __init__(self, world: World, architecture: Architecture) -> None:
        self.world, self.network = world, Network(architecture)
        self._rollout = rollout = Rollout(world, self.network, 1, _KEY)
        self._record = rollout.records[0]
        self._begin, self._move = Program([rollout.begin]), Program([rollout.move])
        self._decide = Program(rollout.decide)

    def kernels(self) -> set[Kernel]:
        return self._begin.kernels() | self._decide.kernels() | self._move.kernels()

    @property
    def state(self) -> Numbers:
        return np.array(self._record[STATE:][: len(self.world.state)])

    @property
    def action(self) -> int | None:
        """The last one."""
        return int(self._record[ACTION]) if self.steps else None

    @property
    def steps(self) -> int:
        return int(self._record[STEPS])

    @property
    def total(self) -> float:
        """The episode's return so far."""
        return float(self._record[RETURN])

    @property
    def is_over(self) -> bool:
        return bool(self._record[OVER])

    @property
    def has_ended(self) -> bool:
        """Rather than been cut off by the time limit."""
        return bool(self._record[ENDED])

    def start_episode(self) -> None:
        self._record[OVER] = 1
        self._begin.run()

    def carry_on_from(self, other: "Player") -> None:
        self._record[:], self._rollout.turn[:] = other._record, other._rollout.turn

    def step(self, action: int | None = None) -> None:
        """Take this action, or else the agent's."""
        self._begin.run()
        self._decide.run()
        if action is not None:
            self._record[ACTION] = np.clip(action, 0, len(self.world.actions) - 1)
        self._move.run()

    def push(self, direction: int) -> None:
        """A shove from outside: -1 to the left, or 1 to the right."""
        if self.world.nudge and not self.is_over:
            self._record[STATE + self.world.nudge[0]] += direction * self.world.nudge[1]
