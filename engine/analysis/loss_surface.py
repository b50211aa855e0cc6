"""The loss over two directions in weight space, with training's path across it."""

import math
from dataclasses import dataclass

import numpy as np

from engine.analysis.plane import padded_range, principal_directions
from engine.common.numerics import Numbers
from engine.experiments.editing import WeightAddress
from engine.heads.scores import LOSS, METRIC, Scorer
from engine.kernels.memory import allocate
from engine.kernels.program import Program
from engine.networks.network import Network, Weights
from engine.training.run import Run

_SURFACE_MULTIPLICATIONS = 1e9


@dataclass(frozen=True)
class LossSurface:
    extent: tuple[float, float, float, float]
    losses: Numbers  # [up, across]
    path: Numbers
    explained: float | None  # the share of the path's variance that its two directions hold


def loss_surface(
    run: Run, weights: Weights, pair: tuple[WeightAddress, WeightAddress] | None
) -> LossSurface:
    """The loss on a plane through `weights`: along two of them, or the path's main axes."""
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
    least = 0.25 * float(np.ptp(points, axis=0).max()) or 1.0
    spans = [
        padded_range(np.append(v, [o - least, o + least]), 0.2)
        for v, o in zip(points.T, origin, strict=True)
    ]

    affordable = max(int(_SURFACE_MULTIPLICATIONS / 49 / architecture.work), 32)
    rows, tally = run.setup.training_sample, np.zeros(METRIC + 1)
    rows = rows[:: -(-len(rows) // affordable)]
    program = Program([Scorer(network, run.setup.objective).plan(rows, tally).step])
    side = min(
        max(math.isqrt(int(_SURFACE_MULTIPLICATIONS / len(rows) / architecture.work)), 7), 33
    )
    across, up = (np.linspace(*span, side) - o for span, o in zip(spans, origin, strict=True))
    losses = np.empty((side, side))
    for row, column in np.ndindex(side, side):
        network.memory[:] = here + across[column] * directions[0] + up[row] * directions[1]
        tally[:] = 0
        program.run()
        losses[row, column] = tally[LOSS] / len(rows)
    return LossSurface(
        (*spans[0], *spans[1]), np.nan_to_num(losses, nan=1e30, posinf=1e30), points, explained
    )
