"""The loss over two directions in weight space, with training's path across it."""

import math
from dataclasses import dataclass

import numpy as np

from engine.analysis.plane import principal_directions
from engine.common.numerics import Numbers
from engine.experiments.editing import WeightAddress
from engine.heads.scores import LOSS, METRIC, Scorer
from engine.kernels.memory import allocate
from engine.kernels.program import Program
from engine.networks.architecture import Weights
from engine.networks.network import Network
from engine.training.run import Run

_SURFACE_MULTIPLICATIONS, _MOST_SIDE = 1e9, 41
_LEAST_REACH, _WIDENINGS, _SEARCHED_SIDE = 0.5, 3, 5


@dataclass(frozen=True)
class LossSurface:
    extent: tuple[float, float, float, float]
    losses: Numbers  # [up, across]
    path: Numbers
    explained: float | None  # the share of the path's variance that its two directions hold


def loss_surface(
    run: Run, weights: Weights, pair: tuple[WeightAddress, WeightAddress] | None, aspect: float = 1
) -> LossSurface:
    """The loss on a plane through `weights`: along two of them, or the path's main axes.

    The plane is `aspect` times as wide as it is high. Along two weights, it reaches to a valley.
    """
    architecture, network = run.setup.architecture, Network(run.setup.architecture)
    earlier = [
        keyframe.weights for keyframe in run.state.keyframes if keyframe.epoch < run.epochs_done
    ]
    visited = allocate(len(earlier) + 2, architecture.size)
    for memory, each in zip(visited, [*earlier, run.state.weights, weights], strict=True):
        architecture.write(memory, each)
    path, here, explained = visited[:-1].astype(float), visited[-1].astype(float), None
    directions = allocate(2, architecture.size)
    if pair:
        for direction, address in zip(directions, pair, strict=True):
            architecture.views(direction)[address.layer][address.name][address.index] = 1
        origin = directions @ here
    else:
        # Running averages move with the weights, but they are no direction to search in.
        moves = path - here
        for move in moves:
            for layer, views in zip(architecture.layers, architecture.views(move), strict=True):
                for name in views.keys() & {*layer.buffers, *layer.spreads}:
                    views[name][...] = 0
        _, directions[...], shares = principal_directions(moves)
        origin, explained = np.zeros(2), float(shares.sum())
    points = (path - here) @ directions.T + origin

    affordable = max(int(_SURFACE_MULTIPLICATIONS / 49 / architecture.work), 32)
    rows, tally = run.setup.training_sample, np.zeros(METRIC + 1)
    rows = rows[:: -(-len(rows) // affordable)]
    program = Program([Scorer(network, run.setup.objective).plan(rows, tally).step])
    side = math.isqrt(int(_SURFACE_MULTIPLICATIONS / len(rows) / architecture.work))

    def losses_over(low: Numbers, high: Numbers, side: int) -> Numbers:
        across, up = np.linspace(low - origin, high - origin, side).T
        losses = np.empty((side, side))
        for row, column in np.ndindex(side, side):
            network.memory[:] = here + across[column] * directions[0] + up[row] * directions[1]
            tally[:] = 0
            program.run()
            losses[row, column] = tally[LOSS] / len(rows)
        return np.nan_to_num(losses, nan=1e30, posinf=1e30)

    def frame(held: Numbers) -> tuple[Numbers, Numbers]:
        proportions = np.array([aspect, 1]) / min(aspect, 1)
        reach = max(0.62 * float((np.ptp(held, axis=0) / proportions).max()), _LEAST_REACH)
        middle = (held.min(axis=0) + held.max(axis=0)) / 2
        return middle - reach * proportions, middle + reach * proportions

    held = np.vstack([points, origin])
    is_sought = (pair or not run.has_trained) and side > 2 * _SEARCHED_SIDE
    for _ in range(_WIDENINGS if is_sought else 0):
        low, high = frame(held)
        coarse = losses_over(low, high, _SEARCHED_SIDE)
        share = np.array(divmod(int(coarse.argmin()), _SEARCHED_SIDE))[::-1] / (_SEARCHED_SIDE - 1)
        if np.all((share > 0) & (share < 1)) or not np.ptp(coarse):
            break
        held = np.vstack([held, low + (1.5 * share - 0.25) * (high - low)])
    low, high = frame(held)
    losses = losses_over(low, high, min(max(side, 7), _MOST_SIDE))
    return LossSurface((low[0], high[0], low[1], high[1]), losses, points, explained)
