"""The exact answer for a grid, by value iteration: Q(s, a) ← the mean of r + γ max Q(s′, ·)."""

import functools

import numpy as np

from engine.common.numerics import Numbers
from engine.worlds.grids import Grid

_MOST_SWEEPS = 3000  # With no discount, the values of a cell with no way out fall for ever.


@functools.lru_cache(maxsize=8)
def action_values(grid: Grid, discount: float, sweeps: int = _MOST_SWEEPS) -> Numbers:
    """[cell, action]: the return that is to be expected, acting as well as can be from then on."""
    reached, rewards, ends = grid.outcomes
    cells, kept, values = reached.astype(int), discount * (1 - ends), np.zeros(rewards.shape[:2])
    for _ in range(sweeps):
        last, values = values, (rewards + kept * values.max(axis=1)[cells]).mean(axis=2)
        if np.abs(values - last).max() < 1e-10:
            break
    return values


def best_return(grid: Grid) -> float:
    """The highest mean return that is possible within the time limit."""
    return float(action_values(grid, 1.0, grid.limit)[int(grid.starts[0][0])].max())
