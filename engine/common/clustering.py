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


def principal_axes(x: Numbers, most: int) -> tuple[Numbers, Numbers, Numbers]:
    """The rows' mean, the directions in which they vary most, and the variance along each."""
    mean = x.mean(axis=0)
    size = max(float(np.abs(x - mean).max()), 1e-30)
    x = (x - mean) / size
    if len(x) < 100:  # Few rows span few directions, however wide they are.
        basis = np.linalg.qr(np.vstack([x, np.ones(x.shape[1])]).T)[0]
    else:  # Subspace iteration: a full decomposition of a wide table would take seconds.
        basis = np.random.default_rng(0).normal(size=(x.shape[1], most + 10))
        for _ in range(8 if x.shape[1] > most + 10 else 1):
            basis = np.linalg.qr(x.T @ (x @ basis))[0]
    squares, turn = np.linalg.eigh((x @ basis).T @ (x @ basis))
    axes = (basis @ turn[:, ::-1][:, :most]).T
    axes *= np.sign(axes[np.arange(len(axes)), np.abs(axes).argmax(axis=1)])[:, None]
    return mean, axes, squares[::-1][:most].clip(min=0) * size**2 / len(x)
