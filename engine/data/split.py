"""Dealing rows into the training, validation and test parts."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Parts = NDArray[np.uint8]

TRAIN, VALIDATION, TEST = range(3)
PART_NAMES = ("train", "validation", "test")


def split_rows(groups: NDArray[np.int64], shares: Sequence[float], seed: int) -> Parts:
    """Shuffle and split so that each group (class) has the same share of every part."""
    random = np.random.default_rng([seed, 1])
    shuffled = random.permutation(len(groups))
    members = [shuffled[groups[shuffled] == group] for group in np.unique(groups)]
    # Each group is spread evenly from 0 to 1, so any cut takes its fair share of them all.
    place = np.empty(len(groups))
    for rows in members:
        place[rows] = (np.arange(len(rows)) + random.random()) / len(rows)
    cuts = np.round(np.cumsum(shares)[:-1] / sum(shares) * len(groups))
    parts = np.empty(len(groups), np.uint8)
    parts[np.argsort(place, kind="stable")] = np.digitize(np.arange(len(groups)), cuts)
    for rows in members:
        _reach_every_part(parts, rows, shares)
    return parts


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
    """The first rows train and the last are the test, as the future cannot be learnt from."""
    cuts = np.round(np.cumsum(shares)[:-1] / sum(shares) * count).clip(min=1)
    return np.digitize(np.arange(count), cuts).astype(np.uint8)
