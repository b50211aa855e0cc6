"""How good samples are, by their distances to real rows. Every method gets the same scores.

Each held-out row has a ball round it that reaches its fifth nearest fellow.

realism     the share of samples inside some ball (the precision of Kynkäänniemi and others, 2019)
coverage    the share of balls with a sample inside, were there as many samples as balls (Naeem and
            others, 2020)
copying     2 p − 1 less its standard error, where p is the chance that a sample is nearer to the
            training rows than a held-out row is (Meehan and others, 2020). That is about the share
            of samples that are copies. Blurred samples are near to all rows, so it is also worked
            out for the ratio to the nearest held-out row's distance, and the lesser is taken.
quality     the harmonic mean of realism and coverage, times the share that is not copied
"""

import numpy as np

from engine.common.clustering import squared_distances
from engine.common.numerics import Numbers
from engine.kernels.compiler import Kernel, inline
from engine.kernels.memory import Array, allocate
from engine.kernels.program import Program
from engine.kernels.vector import (
    LANES,
    Floats,
    Vector,
    lane_sum,
    load,
    offset,
    splat,
    store,
    where,
)

SCORES = {
    "quality": "Realism and coverage together, less what is copied.",
    "realism": "The share of samples that lie among the held-out rows.",
    "coverage": "The share of held-out rows that have a sample nearby.",
    "copying": "About what share of the samples only repeat training rows.",
}

_NEIGHBOURS = 5
_BLOCK = 4 * LANES  # points that are compared with a row at once
_FAR = 1e15  # where spare lanes are


@inline
def _note(margins: Floats, at: int, margin: Vector) -> Vector:
    """Keep the smaller margins. Gives 1 for each that is inside the ball."""
    store(margins, at, where(margin < load(margins, at), margin, load(margins, at)))
    return where(margin < 0.0, 1.0, 0.0)


@Kernel
def _compare(
    margins: Floats,
    counts: Floats,
    points: Floats,
    blocks: int,
    rows: Floats,
    radii: Floats,
    count: int,
    width: int,
) -> None:
    """For each point, its least squared distance to a row less that row's squared radius; and for
    each row, how many points are within its radius. `points` is [block, value, lane]."""
    for block in range(blocks):
        own, nearest = offset(points, block * width * _BLOCK), offset(margins, block * _BLOCK)
        for row in range(count):
            a = b = c = d = splat(-radii[row])
            for k in range(width):
                value, at = splat(rows[row * width + k]), k * _BLOCK
                da, db = load(own, at) - value, load(own, at + LANES) - value
                dc, dd = load(own, at + 2 * LANES) - value, load(own, at + 3 * LANES) - value
                a, b, c, d = a + da * da, b + db * db, c + dc * dc, d + dd * dd
            inside = _note(nearest, 0, a) + _note(nearest, LANES, b)
            inside += _note(nearest, 2 * LANES, c) + _note(nearest, 3 * LANES, d)
            counts[row] += lane_sum(inside)


KERNELS = {_compare}


def _against(points: Array | Numbers, rows: Array, radii: Array) -> tuple[Array, Array]:
    blocks, width = -(-len(points) // _BLOCK), rows.shape[1]
    padded = np.full((blocks * _BLOCK, width), _FAR, np.float32)
    padded[: len(points)] = np.clip(points, -_FAR, _FAR)
    laid_out = allocate(blocks, width, _BLOCK)
    laid_out[...] = padded.reshape(blocks, _BLOCK, width).swapaxes(1, 2)
    margins, counts = allocate(len(padded)), allocate(len(rows))
    margins[:] = np.inf
    Program([_compare(margins, counts, laid_out, blocks, rows, radii, *rows.shape)]).run()
    return margins[: len(points)], counts


def nearest_distances(points: Array | Numbers, rows: Array) -> Numbers:
    """Each point's distance to the nearest of the rows."""
    return np.sqrt(_against(points, rows, allocate(len(rows)))[0], dtype=float)


def _excess(own: Numbers, usual: Numbers) -> float:
    """By how much one's values are smaller than the usual ones, from 0 to 1."""
    ranks = [np.searchsorted(np.sort(usual), own, side) for side in ("left", "right")]
    error = min(np.sqrt((1 / len(own) + 1 / len(usual)) / 3), 0.9)
    return float(max((1 - 2 * np.mean(ranks) / len(usual) - error) / (1 - error), 0.0))


def _ratio(to_training: Numbers, to_held_out: Numbers) -> Numbers:
    return (to_training + 1e-9) / (to_held_out + 1e-9)


class Yardstick:
    """Scores samples against some real rows. Without `training` rows, copying is not looked for."""

    def __init__(self, real: Array, training: Array | None) -> None:
        self._real, self._training = real, training
        centred = real - real.mean(axis=0, dtype=float)
        ranks = [min(rank, len(real) - 1) for rank in (1, _NEIGHBOURS)]
        nearest, radii = np.sort(squared_distances(centred, centred), axis=1)[:, ranks].T
        self._radii = (radii * (1 + 1e-5) + 1e-10).astype(np.float32)  # An exact twin is inside.
        if training is not None:
            self._usual = nearest_distances(real, training)
            self._usual_ratios = _ratio(self._usual, np.sqrt(nearest * (nearest > 1e-12)))

    def scores(self, samples: Array | Numbers) -> dict[str, float]:
        margins, counts = _against(samples, self._real, self._radii)
        realism, kept = float(np.mean(margins < 0)), min(len(self._real) / len(samples), 1.0)
        coverage = float(np.mean(1 - (1 - kept) ** counts.astype(float)))
        quality = 2 * realism * coverage / max(realism + coverage, 1e-30)
        if self._training is None:
            return {"quality": quality, "realism": realism, "coverage": coverage}
        own, to_real = (nearest_distances(samples, rows) for rows in (self._training, self._real))
        copying = min(_excess(own, self._usual), _excess(_ratio(own, to_real), self._usual_ratios))
        scores = {"realism": realism, "coverage": coverage, "copying": copying}
        return {"quality": quality * (1 - copying), **scores}
