"""A VAE's plane of codes: each row's Gaussian, what each point decodes to, and a walk across it."""

from dataclasses import dataclass

import numpy as np

from engine.analysis.generating.halves import (
    grid_lines,
    grid_points,
    lifted,
    rows_of_class,
    with_class,
)
from engine.common.numerics import Numbers
from engine.data.dataset import Dataset
from engine.generative.method import halves
from engine.kernels.memory import Array
from engine.kernels.rows import Rows
from engine.models.generator import Generator
from engine.networks.probe import outputs

_MOST_ROWS, _PICTURED_STEPS, _DRAWN_STEPS = 250, 9, 200


@dataclass(frozen=True, eq=False)
class Codes:
    """Of the code's numbers, the two that vary most from row to row are shown."""

    rows: Rows
    means: Numbers  # [row, across or up]
    spreads: Numbers
    axes: tuple[int, ...]
    width: int
    decoded: Array  # [row, column, value] for pictures, or else [line of a grid, point, value]
    ends: tuple[int, int]  # of the walk, as indices into `rows`
    walk: Array  # [step, value]


def codes(generator: Generator, dataset: Dataset, chosen: int, ends: tuple[int, int]) -> Codes:
    """`ends` are the rows to walk between. Any that is not shown gives way to one that is."""
    (encoder, decoder), space = halves(generator.network), generator.space
    rows = rows_of_class(generator, dataset, dataset.judged_part, chosen)[:_MOST_ROWS]
    given = outputs(encoder, with_class(generator, dataset.x[rows], chosen)).astype(float)
    means, logs = np.split(given, 2, axis=1)
    width, axes = means.shape[1], tuple(sorted(np.argsort(-means.var(axis=0))[:2].tolist()))

    def decode(codes: Array | Numbers) -> Array:
        return outputs(decoder, with_class(generator, codes, chosen))[:, : space.width]

    def flattened(values: Numbers) -> Numbers:
        return np.pad(values[:, list(axes)], ((0, 0), (0, 2 - len(axes))))

    points = grid_points() if space.is_picture else grid_lines()
    decoded = decode(lifted(points.reshape(-1, 2), width, axes)).reshape(*points.shape[:2], -1)
    usual = int(means[:, axes[0]].argmin()), int(means[:, axes[0]].argmax())
    first, last = (
        int(np.argmax(rows == row)) if row in rows else other
        for row, other in zip(ends, usual, strict=True)
    )
    steps = _PICTURED_STEPS if space.is_picture else _DRAWN_STEPS
    walk = decode(np.linspace(means[first], means[last], steps))
    spreads = flattened(np.exp(logs.clip(max=5)))
    return Codes(rows, flattened(means), spreads, axes, width, decoded, (first, last), walk)
