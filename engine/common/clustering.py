"""Distances between points, and k-means."""

import numpy as np
from numpy.random import Generator

from engine.common.numerics import Numbers

_ROUNDS = 25


def squared_distances(points: Numbers, others: Numbers) -> Numbers:
    lengths = np.square(points).sum(axis=1)[:, None] + np.square(others).sum(axis=1)
    return np.asarray((lengths - 2 * points @ others.T).clip(min=0))


def k_means(points: Numbers, count: int, random: Generator) -> tuple[Numbers, Numbers]:
    """The centres, by Lloyd's method from a k-means++ start, and the points' distances to them."""
    chosen, nearest = [], np.ones(len(points))
    for _ in range(min(count, len(points))):
        chosen.append(random.choice(len(points), p=nearest / nearest.sum()))
        away = np.square(points - points[chosen[-1]]).sum(axis=1) + 1e-30
        nearest = np.minimum(nearest, away) if len(chosen) > 1 else away
    centres = points[chosen]
    for _ in range(_ROUNDS):
        members = (
            squared_distances(points, centres).argmin(axis=1) == np.arange(len(centres))[:, None]
        )
        sizes = members.sum(axis=1, keepdims=True)
        centres = np.where(sizes, members @ points / sizes.clip(min=1), centres)
    distances = np.sqrt(squared_distances(points, centres).min(axis=1))
    # With more centres than points, the spare ones are scattered among the points.
    spare = points.mean(axis=0) + points.std(axis=0) * random.normal(
        size=(count - len(centres), points.shape[1])
    )
    return np.vstack([centres, spare]), distances
