"""Dealing rows into the training, validation and test parts."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Parts = NDArray[np.uint8]

TRAIN, VALIDATION, TEST = range(3)
PART_NAMES = ("train", "validation", "test")


def split_rows(
    groups: NDArray[np.int64],
    shares: Sequence[float],
    seed: int,
    sizes: NDArray[np.int64] | None = None,
) -> Parts:
    """Shuffle and split so that each group (class) has the same share of every part.

    With `sizes`, each item stands for so many rows.
    """
    order = fair_order(groups, seed)
    sizes = np.ones(len(groups), np.int64) if sizes is None else sizes[order]
    cuts = np.round(np.cumsum(shares)[:-1] / sum(shares) * sizes.sum())
    parts = np.empty(len(groups), np.uint8)
    parts[order] = np.digitize(np.cumsum(sizes) - sizes / 2, cuts)
    for rows in _members(groups, np.random.default_rng([seed, 1])):  # as `fair_order` shuffled them
        _reach_every_part(parts, rows, shares)
    return parts


def fair_order(groups: NDArray[np.int64], seed: int) -> NDArray[np.int64]:
    """The rows shuffled so that any stretch of them takes its fair share of each group."""
    random, position = np.random.default_rng([seed, 1]), np.empty(len(groups))
    for rows in _members(groups, random):
        position[rows] = (np.arange(len(rows)) + random.random()) / len(rows)
    return np.argsort(position, kind="stable")


def deal_evenly(groups: NDArray[np.int64], count: int, seed: int) -> NDArray[np.int64]:
    """Each row's fold. Every group is dealt out evenly, like cards."""
    folds = np.empty(len(groups), np.int64)
    order = np.concatenate(_members(groups, np.random.default_rng([seed, 3])))
    folds[order] = np.arange(len(groups)) % count
    return folds


def _members(groups: NDArray[np.int64], random: np.random.Generator) -> list[NDArray[np.int64]]:
    shuffled = random.permutation(len(groups))
    return [shuffled[groups[shuffled] == group] for group in np.unique(groups)]


def _reach_every_part(parts: Parts, rows: NDArray[np.int64], shares: Sequence[float]) -> None:
    """Give even a rare class a row in each part, training first, as far as its rows go."""
    wanted = [part for part, share in enumerate(shares) if share > 0]
    if len(rows) <= len(wanted):
        parts[rows] = wanted[: len(rows)]
        return
    for part in wanted:
        counts = np.bincount(parts[rows], minlength=len(shares))
        if not counts[part]:
            parts[rows[parts[rows] == counts.argmax()][-1]] = part


def split_in_order(count: int, shares: Sequence[float]) -> Parts:
    """Split unshuffled: first rows train and last test, as the future cannot be learnt from."""
    cuts = np.round(np.cumsum(shares)[:-1] / sum(shares) * count).clip(min=1)
    return np.digitize(np.arange(count), cuts).astype(np.uint8)
