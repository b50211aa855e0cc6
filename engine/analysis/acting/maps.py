"""An agent's values and policy over the states: every cell of a grid, or a slice along two axes."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.analysis.plane import Axes
from engine.common.numerics import Numbers
from engine.common.shapes import Indices
from engine.heads.acting import AgentEnds
from engine.kernels.memory import Array
from engine.networks.network import Network
from engine.networks.probe import outputs
from engine.worlds.grids import Grid
from engine.worlds.planning import action_values
from engine.worlds.world import World


@dataclass(frozen=True, eq=False)
class StateSlice:
    """States in reading order. A variable on neither axis is in the middle of its range."""

    world: World
    axes: Axes
    shape: tuple[int, int]
    inputs: Array

    def picture(self, values: NDArray[Any]) -> NDArray[Any]:
        """From [..., state] to [..., up, across]."""
        return values.reshape(*values.shape[:-1], *self.shape)[..., ::-1, :]


@functools.lru_cache(maxsize=8)
def state_slice(world: World, axes: Axes, resolution: int = 32) -> StateSlice:
    if isinstance(world, Grid):
        return StateSlice(world, axes, world.shape, np.eye(len(world.cells), dtype=np.float32))
    _, lows, highs = map(np.array, zip(*world.state, strict=True))
    shares, steps = (
        np.full((resolution**2, len(lows)), 0.5),
        np.arange(0.5, resolution) / resolution,
    )
    shares[:, list(axes)] = np.column_stack([v.ravel() for v in np.meshgrid(steps, steps[::-1])])
    inputs = world.inputs(world.observations(lows + shares * (highs - lows)))
    return StateSlice(world, axes, (resolution, resolution), inputs)


@dataclass(frozen=True, eq=False)
class PolicyMap:
    states: StateSlice
    values: Numbers
    scores: Numbers  # [action, state]: Q-values, or else probabilities

    @property
    def policy(self) -> Indices:
        """The best action in each state, or -1 where all are alike."""
        return np.where(np.ptp(self.scores, axis=0) > 0, self.scores.argmax(axis=0), -1)


def policy_map(ends: AgentEnds, states: StateSlice, y: Array) -> PolicyMap:
    """From the network's outputs there, as [output, state]."""
    scores = y[: len(ends.world.actions)].astype(float)
    if ends.method.has_critic:
        scores = np.exp(scores - scores.max(axis=0))
        scores /= scores.sum(axis=0)
    return PolicyMap(states, ends.method.values(ends.world, y.astype(float)), scores)


def map_of(ends: AgentEnds, network: Network, axes: Axes, resolution: int = 32) -> PolicyMap:
    states = state_slice(ends.world, axes, resolution)
    return policy_map(ends, states, outputs(network, states.inputs).T)


def exact_map(grid: Grid, discount: float) -> PolicyMap:
    scores = action_values(grid, discount).T
    return PolicyMap(state_slice(grid, grid.axes), scores.max(axis=0), scores)


def best_choices(grid: Grid, learnt: PolicyMap, exact: PolicyMap) -> tuple[int, int]:
    """In how many cells the agent's action is as good as any, and in how many it can stand."""
    is_open = np.array([not ground.effect for ground in grid.cells])
    taken = np.take_along_axis(exact.scores, learnt.scores.argmax(axis=0)[None], axis=0)[0]
    return int(np.sum(is_open & np.isclose(taken, exact.values))), int(is_open.sum())
