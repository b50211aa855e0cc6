"""Small pieces of NumPy that several parts need."""

import numpy as np
from numpy.typing import NDArray

from engine.common.shapes import Indices

Numbers = NDArray[np.float64]

_RIDGE = 1e-3


def softmax(logits: Numbers) -> Numbers:
    """The softmax of each row. SciPy has one, but importing it would slow the window's start."""
    weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def evenly(count: int, most: int) -> Indices:
    """At most `most` evenly spaced indices below `count`, including the first and the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)


def fit_linear(x: Numbers, y: Numbers) -> tuple[Numbers, Numbers]:
    """W and b for y ≈ x Wᵀ + b, by least squares with a slight ridge that keeps W small."""
    centred = x - x.mean(axis=0)
    is_tall = len(x) > x.shape[1]
    gram = centred.T @ centred if is_tall else centred @ centred.T
    gram += np.eye(len(gram)) * (_RIDGE * gram.diagonal().mean() + 1e-12)
    moves = y - y.mean(axis=0)
    if is_tall:
        weight = np.linalg.solve(gram, centred.T @ moves).T
    else:
        weight = np.linalg.solve(gram, moves).T @ centred
    return weight, y.mean(axis=0) - weight @ x.mean(axis=0)
